"""All that the Ratio pane shows about one case: both searches, greedy, and the shape of F."""

from collections.abc import Generator
from dataclasses import dataclass
from fractions import Fraction

from nlplab.engine.contest.ratio import SEARCHES, Attempt, Choice, Items, RatioProblem, best_found

SAMPLES = 16


@dataclass(frozen=True)
class Study:
    problem: RatioProblem
    case: Items
    probes: dict[str, list[Attempt]]  # by search
    best: Choice | None
    greedy: Choice | None
    ceiling: Fraction
    reach: Fraction  # how far λ is worth plotting
    lines: list[Choice]  # each is a line in λ, and F is the highest of them

    @property
    def answer(self) -> Fraction:
        return max(self.best.ratio, Fraction(0)) if self.best else Fraction(0)


def study(problem: RatioProblem, case: Items) -> Generator[int, None, Study]:
    """Pauses after each call of the inner optimiser, yielding how many there have been."""
    probes: dict[str, list[Attempt]] = {name: [] for name in SEARCHES}
    choices: list[Choice | None] = []
    for name, search in SEARCHES.items():
        for probe in search(case):
            probes[name].append(probe)
            choices.append(probe.choice)
            yield len(choices)
    best, ceiling = best_found(probes["dinkelbach"]), case.ceiling()
    reach = best.ratio * 3 / 2 if best and best.ratio > 0 else ceiling
    furthest = max(probe.guess for probe in probes["bisection"])
    for guess in [reach * n / SAMPLES for n in range(1, SAMPLES + 1)] + [furthest]:
        choices.append(case.choose(guess))
        yield len(choices)
    lines = list({(c.gain, c.cost): c for c in choices if c}.values())
    return Study(problem, case, probes, best, case.choice(case.greedy()), ceiling, reach, lines)
