"""Talent Show (Luogu P4377): the best Σtalent/Σweight for a team that weighs at least W.

At a guess λ, take every cow of positive worth, and make up any missing weight as cheaply as
possible with a knapsack.
"""

from __future__ import annotations

from nlplab.engine.contest import T_
from nlplab.engine.contest.problem import halvings, lines, lowered, sized, thinned
from nlplab.engine.contest.ratio import Choice, Items, RatioProblem
from nlplab.engine.contest.reader import Numbers
from nlplab.engine.messages import N_, _

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from random import Random
    from typing import Self

    from nlplab.engine.contest.problem import Row

MAX_COWS, MAX_NEEDED, MAX_WEIGHT, MAX_TALENT = 250, 1000, 10**6, 1000


class Talent(RatioProblem, Items):
    NAME, GAIN, COST = "talent", T_("talent"), T_("weight")
    SCALE = 1000
    GREEDY = N_("take the cows with the best ratios until the team is heavy enough")
    SHAPES = ("light", "mixed", "heavy", "all needed", "alike")

    def __init__(self, cows: Sequence[Row], needed: int) -> None:
        super().__init__([talent for _, talent in cows], [weight for weight, _ in cows])
        self.cows, self.needed, self.cases = cows, needed, [self]

    @classmethod
    def read(cls, text: str, name: object) -> Self:
        numbers = Numbers(text, name)
        count, needed = numbers.take("n", 1, MAX_COWS), numbers.take("W", 1, MAX_NEEDED)
        fields = (T_("a weight"), 1, MAX_WEIGHT), (T_("a talent"), 0, MAX_TALENT)
        herd = cls(numbers.rows(count, T_("cows"), *fields), needed)
        numbers.end()
        if sum(herd.costs) < needed:
            message = _("W is {needed}, and all the cows weigh only {total}.")
            raise numbers.error(message.format(needed=needed, total=sum(herd.costs)), 1)
        return herd

    def text(self) -> str:
        return lines([(len(self.cows), self.needed), *self.cows])

    def statement(self) -> str:
        return _(
            "Pick cows that weigh at least {needed:,} in all, for the best Σtalent / Σweight.",
            needed=self.needed,
        )

    def best(self, worths: list[int]) -> list[int]:
        team = [cow for cow, worth in enumerate(worths) if worth >= 0]
        others = [cow for cow, worth in enumerate(worths) if worth < 0]
        missing = max(0, self.needed - sum(self.costs[cow] for cow in team))
        # tables[i][w]: the most worth that the first i others have, at a weight of w or more.
        tables = [[0] + [sum(worths[cow] for cow in others) - 1] * missing]
        for cow in others:
            last, worth = tables[-1], worths[cow]
            without = [0] * min(self.costs[cow], missing + 1) + last
            pairs = zip(last, without, strict=False)
            tables.append([old if old >= rest + worth else rest + worth for old, rest in pairs])
        for index in reversed(range(len(others))):
            if tables[index + 1][missing] != tables[index][missing]:
                team.append(others[index])
                missing = max(0, missing - self.costs[others[index]])
        return sorted(team)

    def greedy(self) -> list[int]:
        order, team, weight = iter(self.by_own_ratio()), [], 0
        while weight < self.needed:
            team.append(next(order))
            weight += self.costs[team[-1]]
        return team

    def format(self, best: Choice | None) -> str:
        return str(int(best.ratio * self.SCALE) if best else 0)

    def is_fair(self) -> bool:
        return True  # rounding down has no ties

    @classmethod
    def generate(cls, random: Random, shape: str, scale: float) -> Self:
        count, top = sized(random, scale, 5, MAX_COWS), sized(random, scale, 30, MAX_TALENT)

        def cow() -> Row:
            heaviest = {"heavy": MAX_WEIGHT, "mixed": 10 ** random.randint(1, 6)}.get(shape, 12)
            weight = random.randint(1, heaviest)
            alike = weight * (top // 13) + random.randint(0, 1)
            return weight, alike if shape == "alike" else random.randint(1, top)

        cows = [cow() for _ in range(count)]
        most = min(MAX_NEEDED, sum(weight for weight, _ in cows))
        return cls(cows, most if shape == "all needed" or scale >= 1 else random.randint(1, most))

    def smaller(self) -> Iterator[Self]:
        kind = type(self)
        yield from (kind(fewer, self.needed) for fewer in thinned(self.cows))
        yield from (kind(self.cows, self.needed - by) for by in halvings(self.needed - 1))
        yield from (kind(lower, self.needed) for lower in lowered(self.cows, (0, 1)))
