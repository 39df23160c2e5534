"""Plan (Luogu P1642): close M factories of a tree, keep the rest connected, and get the best
Σoutput/Σpollution.

At a guess λ, a knapsack on the tree finds the connected set of N − M with the greatest worth.
"""

from __future__ import annotations

from nlplab.engine.contest import T_
from nlplab.engine.contest.forest import spanning_forest
from nlplab.engine.contest.problem import gaps, halvings, lines, lowered, merged, sized
from nlplab.engine.contest.ratio import Items, RatioProblem
from nlplab.engine.contest.reader import Numbers
from nlplab.engine.messages import N_, _

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from random import Random
    from typing import Self

    from nlplab.engine.contest.problem import Row

MAX_FACTORIES, MAX_VALUE = 100, 10_000


class Plan(RatioProblem, Items):
    NAME, GAIN, COST = "plan", T_("output"), T_("pollution")
    DECIMALS, NODES_ARE_ITEMS = 1, True
    GREEDY = N_("start at the best ratio, and keep adding the neighbour with the best ratio")
    SHAPES = ("random", "path", "star", "keep one", "close one")

    def __init__(self, factories: Sequence[Row], links: Sequence[Row], closed: int) -> None:
        super().__init__([row[0] for row in factories], [row[1] for row in factories])
        self.factories, self.closed, self.cases = factories, closed, [self]
        self.size, self.links = len(factories), [(u, v) for u, v in links]

    @classmethod
    def read(cls, text: str, name: object) -> Self:
        numbers = Numbers(text, name)
        size = numbers.take("N", 2, MAX_FACTORIES)
        closed = numbers.take("M", 1, size - 1)
        (outputs,) = numbers.columns(size, T_("outputs"), (T_("an output"), 1, MAX_VALUE))
        (pollutions,) = numbers.columns(size, T_("pollutions"), (T_("a pollution"), 1, MAX_VALUE))
        links = numbers.rows(size - 1, T_("edges"), *[(T_("an edge's end"), 1, size)] * 2)
        numbers.end()
        plan = cls(list(zip(outputs, pollutions, strict=True)), links, closed)
        if loops := set(range(size - 1)) - set(spanning_forest(size, plan.links, range(size - 1))):
            cause = _("this edge closes a cycle, and the factories should form a tree.")
            raise numbers.error(cause, 2 + 2 * size + 2 * min(loops))
        return plan

    def text(self) -> str:
        return lines([(self.size, self.closed), self.gains, self.costs, *self.links])

    def _neighbours(self) -> list[list[int]]:
        neighbours: list[list[int]] = [[] for _ in range(self.size)]
        for u, v in self.links:
            neighbours[u - 1].append(v - 1)
            neighbours[v - 1].append(u - 1)
        return neighbours

    def statement(self) -> str:
        kept = self.size - self.closed
        return _("Keep {kept} connected factories for the best Σoutput / Σpollution.", kept=kept)

    def best(self, worths: list[int]) -> list[int]:
        kept, neighbours = self.size - self.closed, self._neighbours()
        complete = []

        def hanging_from(node: int, parent: int) -> dict[int, tuple[int, int]]:
            """By size: the best connected set whose top is `node`, as its worth and its bits."""
            table = {1: (worths[node], 1 << node)}
            for child in neighbours[node]:
                if child != parent:
                    below = hanging_from(child, node).items()
                    for count, (worth, bits) in list(table.items()):
                        for more, (extra, extra_bits) in below:
                            if count + more <= kept:
                                joined = worth + extra, bits | extra_bits
                                table[count + more] = max(table.get(count + more, joined), joined)
            if kept in table:
                complete.append(table[kept])
            return table

        hanging_from(0, -1)
        bits = max(complete)[1]
        return [node for node in range(self.size) if bits >> node & 1]

    def greedy(self) -> list[int]:
        order, neighbours = self.by_own_ratio(), self._neighbours()
        kept = order[:1]
        while len(kept) < self.size - self.closed:
            beside = {near for node in kept for near in neighbours[node]} - set(kept)
            kept.append(min(beside, key=order.index))
        return kept

    def witness(self, case: Items, items: list[int]) -> dict[str, object]:
        return {"removed": [node + 1 for node in range(self.size) if node not in items]}

    @classmethod
    def generate(cls, random: Random, shape: str, scale: float) -> Self:
        from nlplab.engine.contest.shapes import tree

        size, top = sized(random, scale, 6, MAX_FACTORIES - 1), sized(random, scale, 30, MAX_VALUE)
        dirtiest = random.choice((top, top, max(2, top // 30)))
        factories = [(random.randint(1, top), random.randint(1, dirtiest)) for _ in range(size)]
        closed = {"keep one": size - 1, "close one": 1}.get(shape, random.randrange(1, size))
        return cls(factories, tree(random, shape, size), closed)

    def smaller(self) -> Iterator[Self]:
        kind, factories = type(self), self.factories
        for start, end in gaps(self.size):
            fewer, links = [*factories[:start], *factories[end:]], merged(self.links, start, end)
            if len(fewer) > 1:
                pairs = [(u, v) for u, v in links]
                links = [pairs[i] for i in spanning_forest(len(fewer), pairs, range(len(pairs)))]
                yield kind(fewer, links, self.closed)
                yield kind(fewer, links, max(1, self.closed - end + start))
        yield from (
            kind(factories, self.links, self.closed - by) for by in halvings(self.closed - 1)
        )
        yield from (kind(lower, self.links, self.closed) for lower in lowered(factories, (0, 1)))
