"""Dropping Tests (POJ 2976): drop k of n tests for the best 100·Σa/Σb.

At a guess λ, keep the n − k tests of the greatest worth.
"""

from __future__ import annotations

from fractions import Fraction

from nlplab.engine.contest import T_
from nlplab.engine.contest.problem import lines, lowered, sized, thinned
from nlplab.engine.contest.ratio import Items, RatioProblem
from nlplab.engine.contest.reader import Numbers
from nlplab.engine.messages import N_, _

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from random import Random
    from typing import Self

    from nlplab.engine.contest.problem import Row

MAX_TESTS, MAX_SCORE = 1000, 10**9
STRESS_CASES = 20


class Tests(Items):
    GREEDY = N_("drop the tests with the lowest ratios")

    def __init__(self, right: Sequence[int], asked: Sequence[int], dropped: int) -> None:
        super().__init__(right, asked)
        self.dropped = dropped
        self._order = list(range(len(right)))

    @classmethod
    def of(cls, scores: Sequence[Row], dropped: int) -> Self:
        return cls([a for a, _ in scores], [b for _, b in scores], dropped)

    def statement(self) -> str:
        count, kept = len(self.gains), len(self.gains) - self.dropped
        message = _("Each test scored a out of b. Keep {kept} of {count} for the best Σa / Σb.")
        return message.format(kept=kept, count=count)

    def best(self, worths: list[int]) -> list[int]:
        self._order.sort(key=worths.__getitem__)  # quick, for the last guess left it nearly sorted
        return self._order[self.dropped :]

    def ceiling(self) -> Fraction:
        return Fraction(1)

    def greedy(self) -> list[int]:
        return self.by_own_ratio()[: len(self.gains) - self.dropped]

    def smaller(self) -> Iterator[Self]:
        scores, dropped = list(zip(self.gains, self.costs, strict=True)), self.dropped
        for fewer in thinned(scores):
            yield self.of(fewer, dropped)
            yield self.of(fewer, max(0, dropped - len(scores) + len(fewer)))
        if dropped:
            yield self.of(scores, dropped - 1)
        for by in (10**6, 1000, 10, 2):
            if max(self.costs) >= by:
                yield self.of([(a // by, max(1, b // by)) for a, b in scores], dropped)
        yield from (self.of(lower, dropped) for lower in lowered(scores, (0, 1), floor=0))


class DroppingTests(RatioProblem):
    NAME, GAIN, COST = "dropping-tests", T_("right"), T_("asked")
    SCALE, MANY_CASES = 100, True
    SHAPES = ("small scores", "mixed sizes", "huge scores", "extremes", "keep one", "keep all")
    MAX_BYTES = 64 << 20
    cases: Sequence[Tests]

    def __init__(self, cases: Sequence[Tests]) -> None:
        self.cases = cases

    @classmethod
    def read(cls, text: str, name: object) -> Self:
        numbers, cases = Numbers(text, name), list[Tests]()
        while count := numbers.take(T_("n (or the closing 0 0)"), 0 if cases else 1, MAX_TESTS):
            dropped = numbers.take("k", 0, count - 1)
            (right,) = numbers.columns(count, T_("scores a"), (T_("a score a"), 0, MAX_SCORE))
            (asked,) = numbers.columns(count, T_("totals b"), (T_("a total b"), 1, MAX_SCORE))
            if any(over := list(map(int.__gt__, right, asked))):
                index = over.index(True)
                message = _("test {test} has a = {a}, more than b = {b}.")
                cause = message.format(test=index + 1, a=right[index], b=asked[index])
                raise numbers.error(cause, numbers.position - count + index)
            cases.append(Tests(right, asked, dropped))
            if not numbers.left:  # only the closing 0 0 is missing
                return cls(cases)
        numbers.take(T_("the second 0 of the closing 0 0"), 0, 0)
        if numbers.left:
            raise numbers.error(_("this comes after the closing 0 0."), numbers.position)
        return cls(cases)

    def text(self) -> str:
        cases = ([(len(c.gains), c.dropped), c.gains, c.costs] for c in self.cases)
        return "".join(map(lines, cases)) + "0 0\n"

    def witness(self, case: Items, items: list[int]) -> dict[str, object]:
        return {"dropped": [i + 1 for i in sorted(set(range(len(case.gains))) - set(items))]}

    @classmethod
    def generate(cls, random: Random, shape: str, scale: float) -> Self:
        def score() -> Row:
            top = {"small scores": 10, "huge scores": MAX_SCORE}.get(shape)
            asked = random.randint(1, top or 10 ** random.randint(0, 2 + round(7 * scale)))
            extreme = shape == "extremes"
            return random.choice((0, asked)) if extreme else random.randint(0, asked), asked

        def case() -> Tests:
            count = sized(random, scale, 5, MAX_TESTS)
            dropped = {"keep one": count - 1, "keep all": 0}.get(shape, random.randrange(count))
            return Tests.of([score() for _ in range(count)], dropped)

        return cls([case() for _ in range(sized(random, scale, 2, STRESS_CASES))])

    def smaller(self) -> Iterator[Self]:
        yield from map(type(self), thinned(self.cases))
        for index, case in enumerate(self.cases):
            for simpler in case.smaller():
                yield type(self)([*self.cases[:index], simpler, *self.cases[index + 1 :]])
