"""Earthquake (Luogu P4951): the spanning tree with the best (f − Σcost) / Σtime.

At a guess λ, a road is worth −cost − λ·time, and Kruskal's algorithm finds the best tree.
"""

from __future__ import annotations

from nlplab.engine.contest import T_
from nlplab.engine.contest.forest import spanning_forest
from nlplab.engine.contest.problem import gaps, halvings, lines, lowered, merged, sized, thinned
from nlplab.engine.contest.ratio import Choice, Items, RatioProblem
from nlplab.engine.contest.reader import Numbers
from nlplab.engine.messages import N_, _

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from random import Random
    from typing import Self

    from nlplab.engine.contest.problem import Row

MAX_FARMS, MAX_ROADS, MAX_VALUE = 400, 10_000, 2 * 10**9


class Earthquake(RatioProblem, Items):
    NAME, GAIN, COST = "earthquake", T_("profit"), T_("time")
    DECIMALS = 4
    GREEDY = N_("build the cheapest tree")
    SHAPES = ("random", "path", "star", "parallel", "huge", "no profit", "trade-off")

    def __init__(self, size: int, roads: Sequence[Row], fee: int) -> None:
        super().__init__([-road[2] for road in roads], [road[3] for road in roads])
        self.size, self.roads, self.bonus, self.cases = size, roads, fee, [self]
        self.links = [(road[0], road[1]) for road in roads]

    @classmethod
    def read(cls, text: str, name: object) -> Self:
        numbers = Numbers(text, name)
        size = numbers.take("n", 1, MAX_FARMS)
        count = numbers.take("m", 1 if size > 1 else 0, MAX_ROADS)
        fee = numbers.take("f", 0, MAX_VALUE)
        ends = (T_("a road's u"), 1, size), (T_("a road's v"), 1, size)
        roads = numbers.rows(count, T_("roads"), *ends, ("c", 0, MAX_VALUE), ("t", 1, MAX_VALUE))
        numbers.end()
        problem = cls(size, roads, fee)
        if (parts := size - len(spanning_forest(size, problem.links, range(count)))) > 1:
            message = _("the roads cannot join all {size} farms: {parts} parts stay apart.")
            raise numbers.error(message.format(size=size, parts=parts))
        return problem

    def text(self) -> str:
        return lines([(self.size, len(self.roads), self.bonus), *self.roads])

    def notes(self) -> list[str]:
        return (
            [] if self.size > 1 else [_("One farm needs no road: with no work, the answer is 0.")]
        )

    def format(self, best: Choice | None) -> str:
        return super().format(best) if best else "0.0000"

    def is_fair(self) -> bool:
        return self.size > 1 and super().is_fair()  # programs differ over a fee for no time at all

    def statement(self) -> str:
        return _(
            "Pick roads that join all farms, for the best ({fee:,} − Σcost) / Σtime.",
            fee=self.bonus,
        )

    def best(self, worths: list[int]) -> list[int] | None:
        order = sorted(range(len(worths)), key=worths.__getitem__, reverse=True)
        return sorted(spanning_forest(self.size, self.links, order)) or None

    def greedy(self) -> list[int] | None:
        return self.best(list(self.gains))

    def witness(self, case: Items, items: list[int]) -> dict[str, object]:
        return {"tree": [self.links[road] for road in items]}

    @classmethod
    def generate(cls, random: Random, shape: str, scale: float) -> Self:
        from nlplab.engine.contest.shapes import pairs, tree

        size = sized(random, scale, 4, MAX_FARMS)
        links = tree(random, shape, size)
        extra = max(0, sized(random, scale, 7, MAX_ROADS) - len(links))
        links += (
            random.choices(links, k=extra) if shape == "parallel" else pairs(random, size, extra)
        )
        top = MAX_VALUE if shape == "huge" else sized(random, scale, 20, MAX_VALUE // MAX_FARMS)
        dearest = top // size if shape == "huge" else top

        def road(link: Row) -> Row:
            cost = random.randint(1, dearest)
            return *link, cost, top + 1 - cost if shape == "trade-off" else random.randint(1, top)

        fee = random.randint(1, top) if shape == "no profit" else dearest * size
        return cls(size, [road(link) for link in random.sample(links, len(links))], fee)

    def smaller(self) -> Iterator[Self]:
        kind, size, roads, fee = type(self), self.size, self.roads, self.bonus
        yield from (kind(size, fewer, fee) for fewer in thinned(roads))
        yield from (kind(size - b + a, merged(roads, a, b), fee) for a, b in gaps(size))
        yield from (kind(size, lower, fee) for lower in lowered(roads, (2, 3)))
        yield from (kind(size, roads, fee - by) for by in halvings(fee - 1))
