"""A toy model to search, and the beams of a search, seen from what it asks that model."""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from nlplab.engine.decoding.beam import Prefix
from nlplab.engine.exercises.comparing import shown
from nlplab.engine.exercises.exercise import Arguments, Function, WrongError
from nlplab.engine.exercises.findings import Difference, Steps
from nlplab.engine.messages import _

MOST_SHOWN = 12  # of the model's prefixes


@dataclass(frozen=True)
class ToyModel:
    """Its log-probabilities are random, but always the same for one prefix."""

    seed: int
    vocabulary: int
    sharpness: float
    described: tuple[Prefix, ...] = ()

    def __call__(self, prefix: Iterable[int]) -> list[float]:
        return list(_row(self.seed, self.vocabulary, self.sharpness, tuple(map(int, prefix))))

    def total(self, tokens: Prefix) -> float:
        return sum(self(tokens[:n])[token] for n, token in enumerate(tokens))

    def __deepcopy__(self, _: object) -> "ToyModel":
        return self

    def __str__(self) -> str:
        rows = (
            f"{prefix} -> [{', '.join(f'{each:.2f}' for each in self(prefix))}]"
            for prefix in self.described[:MOST_SHOWN]
        )
        return "\n".join([*rows, "..."] if len(self.described) > MOST_SHOWN else rows)


@lru_cache(maxsize=1 << 16)
def _row(seed: int, vocabulary: int, sharpness: float, prefix: Prefix) -> tuple[float, ...]:
    draws = random.Random(hash((seed, prefix)))
    logits = [sharpness * draws.gauss(0, 1) for _ in range(vocabulary)]
    normaliser = math.log(sum(map(math.exp, logits)))
    return tuple(logit - normaliser for logit in logits)


@dataclass(frozen=True)
class Searched:
    tokens: Prefix
    log_probability: float
    asked: list[Prefix]
    model: ToyModel

    def beams(self) -> list[str]:
        """The hypotheses that were extended, a line for each length, best first."""
        beams: dict[int, list[str]] = {}
        legal = (each for each in self.asked if set(each) <= set(range(self.model.vocabulary)))
        for prefix in sorted(set(legal), key=self.model.total, reverse=True):
            beams.setdefault(len(prefix), []).append(f"{prefix} {self.model.total(prefix):.2f}")
        return ["\n".join(beams[length][:MOST_SHOWN]) for length in sorted(beams)]

    def __str__(self) -> str:
        return f"{self.tokens}, {self.log_probability:.3f}"


def watch(search: Function, arguments: Arguments) -> Searched:
    model, *others = arguments.values()
    asked: list[Prefix] = []

    def next_log_probabilities(prefix: Iterable[int]) -> Any:
        asked.append(tuple(map(int, prefix)))
        return model(asked[-1])

    result = search(next_log_probabilities, *others)
    try:
        tokens, log_probability = result
        return Searched(tuple(map(int, tokens)), float(log_probability), asked, model)
    except (TypeError, ValueError):
        message = _(
            "The result is {result}, and should be (tokens, log-probability).", result=shown(result)
        )
        raise WrongError(message) from None


def compare(yours: Searched, right: Searched) -> Difference | None:
    """Only the results count. The beams show where the searches went apart."""
    close = math.isclose(yours.log_probability, right.log_probability, abs_tol=1e-3)
    if close and yours.tokens == right.tokens:
        return None
    your_beams, right_beams = yours.beams(), right.beams()
    if your_beams[: len(right_beams)] == right_beams:  # to search on for longer is no fault
        your_beams = your_beams[: max(len(right_beams), len(yours.tokens))]
    lines = (
        [*your_beams, _("returns {result}", result=yours)],
        [*right_beams, _("returns {result}", result=right)],
    )
    message = _("It returns {yours}, and should return {right}.", yours=yours, right=right)
    return Difference(message, Steps(*lines, _("the beam at each length")))
