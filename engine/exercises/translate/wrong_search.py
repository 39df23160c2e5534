"""Beam search with any one of its steps done wrongly."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field

from nlplab.engine.decoding.beam import Prefix

Hypothesis = tuple[Prefix, float]


@dataclass
class Searching:
    """A search that is under way."""

    rules: "Search"
    end: int
    width: int
    penalty: float
    beam: list[Hypothesis]
    kept: list[Hypothesis] = field(default_factory=list)  # at the last step, best first
    finished: list[Hypothesis] = field(default_factory=list)

    def score(self, hypothesis: Hypothesis) -> float:
        return self.rules.score(self, *hypothesis)

    def ended(self) -> list[Hypothesis]:
        """Those that were not cut off by the limit."""
        return [each for each in self.finished if each[0][-1] == self.end]


@dataclass(frozen=True)
class Search:
    """Each default is right. `stops` is asked once something has finished."""

    add: Callable[[float, float], float] = operator.add
    keep: Callable[[Searching, list[Hypothesis]], list[Hypothesis]] = lambda now, ranked: ranked[
        : now.width
    ]
    ends: Callable[[Searching, Prefix], bool] = lambda now, tokens: tokens[-1] == now.end
    goes_on: Callable[[Searching, Prefix], bool] = lambda now, tokens: tokens[-1] != now.end
    stops: Callable[[Searching], bool] = lambda now: False
    score: Callable[[Searching, Prefix, float], float] = lambda now, tokens, total: (
        total / len(tokens) ** now.penalty
    )
    winner: Callable[[Searching], Hypothesis] = lambda now: max(now.finished, key=now.score)

    def __call__(
        self,
        model: Callable[[Prefix], list[float]],
        end: int,
        width: int,
        limit: int,
        penalty: float,
    ) -> Hypothesis:
        now = Searching(self, end, width, penalty, beam=[((), 0.0)])
        for length in range(1, limit + 1):
            candidates = [
                ((*prefix, token), self.add(total, log_probability))
                for prefix, total in now.beam
                for token, log_probability in enumerate(model(prefix))
            ]
            now.kept = self.keep(now, sorted(candidates, key=lambda each: -each[1]))
            now.finished += [h for h in now.kept if length == limit or self.ends(now, h[0])]
            now.beam = [each for each in now.kept if self.goes_on(now, each[0])]
            if not now.beam or (now.finished and self.stops(now)):
                break
        return self.winner(now)
