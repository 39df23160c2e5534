"""The shortest path in a directed graph whose edges cost 0 or one positive weight.

Unlike on a grid, a node can be reached over a paid edge first and a free one later. It is then
pushed twice, and its first entry goes stale.
"""

from __future__ import annotations

from nlplab.engine.contest import T_
from nlplab.engine.contest.bfs import Graph
from nlplab.engine.contest.problem import gaps, halvings, lines, melted, merged, sized, thinned
from nlplab.engine.contest.reader import Numbers
from nlplab.engine.contest.searching import Board, SearchProblem, Solution
from nlplab.engine.messages import N_, _

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from random import Random
    from typing import Self

    from nlplab.engine.contest.problem import Row

MAX_NODES = MAX_EDGES = 4_000_000
MAX_WEIGHT = 10**18
STRESS_EDGES = 100_000  # what a plain Python solution manages within a judge's time
BULK_BYTES = 1_200_000  # from here NumPy earns back its import


class Graph01(SearchProblem):
    NAME = "graph01"
    STATEMENT = N_("Each edge is free or has one fixed cost. How cheap is the way from s to t?")
    SHAPES = ("sparse", "shortcuts", "dense", "chain", "apart", "all free", "all paid")
    MAX_BYTES = 128 << 20

    def __init__(self, size: int, start: int, goal: int, columns: Sequence[Sequence[int]]) -> None:
        """Nodes count from 1. The columns are the edges' tails, heads and weights."""
        self.size, self.start, self.goal, self.columns = size, start, goal, columns
        self.weight = int(next(filter(None, columns[2]), 1))
        self.is_bulk = not isinstance(columns[0], list)

    @classmethod
    def of(cls, size: int, start: int, goal: int, edges: Sequence[Row]) -> Self:
        return cls(size, start, goal, [[edge[i] for edge in edges] for i in range(3)])

    @classmethod
    def read(cls, text: str, name: object) -> Self:
        if len(text) > BULK_BYTES:
            from nlplab.engine.contest.bulk import read_graph

            if found := read_graph(text, MAX_NODES, MAX_EDGES, MAX_WEIGHT):
                return cls(*found)
        numbers = Numbers(text, name)
        size, count = numbers.take("n", 1, MAX_NODES), numbers.take("m", 0, MAX_EDGES)
        start, goal = numbers.take("s", 1, size), numbers.take("t", 1, size)
        fields = (
            (T_("an edge's u"), 1, size),
            (T_("an edge's v"), 1, size),
            (T_("a weight"), 0, MAX_WEIGHT),
        )
        problem = cls(size, start, goal, numbers.columns(count, T_("edges"), *fields))
        numbers.end()
        if len(set(weights := problem.columns[2]) - {0}) > 1:
            index = next(i for i, weight in enumerate(weights) if weight not in (0, problem.weight))
            message = _(
                "the weight {found} is neither 0 nor {weight}. With two positive weights a deque "
                "does not stay sorted: that needs Dijkstra's algorithm."
            )
            raise numbers.error(
                message.format(found=weights[index], weight=problem.weight), 4 + 3 * index + 2
            )
        return problem

    def edges(self) -> Iterator[Row]:
        return zip(*self.columns, strict=True)

    def text(self) -> str:
        return lines([(self.size, len(self.columns[0]), self.start, self.goal), *self.edges()])

    def graph(self) -> Graph:
        if self.is_bulk:
            from nlplab.engine.contest.bulk import Adjacency

            edges = Adjacency(self.size, self.columns).edges
            return Graph(self.size, edges, [self.start - 1], {self.goal - 1})
        leaving: dict[int, list[tuple[int, int]]] = {}
        for tail, head, weight in self.edges():
            leaving.setdefault(tail - 1, []).append((head - 1, weight > 0))
        return Graph(self.size, lambda n: leaving.get(n, ()), [self.start - 1], {self.goal - 1})

    def cost(self) -> int:
        if not self.is_bulk:
            return super().cost()
        from nlplab.engine.contest.bulk import Adjacency

        return Adjacency(self.size, self.columns).paid_edges(self.start - 1, self.goal - 1)

    def board(self) -> Board:
        """The nodes in rows, for a graph too large to draw."""
        width = int(self.size**0.5 * 1.4) + 1
        height = -(-self.size // width)
        walls = bytes(self.size).ljust(width * height, b"\1")
        return Board(width, height, walls, {self.start - 1: "s", self.goal - 1: "t"})

    def label(self, node: int) -> str:
        return _("node {node}", node=node + 1)

    def cost_in_words(self, cost: int) -> str:
        return _("distance {distance:,}", distance=cost * self.weight)

    def witness(self, solution: Solution) -> dict[str, object]:
        return {"route": [node + 1 for route in solution.routes for node in route]}

    @classmethod
    def generate(cls, random: Random, shape: str, scale: float) -> Self:
        from nlplab.engine.contest.shapes import pairs

        count = sized(random, scale, 8, STRESS_EDGES)
        size = {"dense": int(count**0.5) + 1, "chain": count, "apart": count}.get(shape)
        size = size or count // 3 + 2
        weight = random.choice((1, 1, 2, 7, 10**9))
        share = {"all free": 0, "all paid": 1}.get(shape, random.choice((0.3, 0.6, 0.85)))
        order = random.sample(range(1, size + 1), size)
        spine = [(order[i - 1], order[i]) for i in range(1, size)]
        ends = pairs(random, size, count) if shape != "chain" else spine
        if shape == "shortcuts":  # a paid edge gets there first, and two free ones later
            ends = (spine + [(order[i - 2], order[i]) for i in range(2, size)] * 2)[:count]
        edges = [(u, v, weight * (random.random() < share)) for u, v in ends]
        random.shuffle(edges)
        return cls.of(size, order[0], order[0 if random.random() < 0.03 else -1], edges)

    def smaller(self) -> Iterator[Self]:
        edges = list(self.edges())
        yield from (self.of(self.size, self.start, self.goal, each) for each in thinned(edges))
        for first, end in gaps(self.size):
            start, goal = melted(self.start, first, end), melted(self.goal, first, end)
            yield self.of(self.size - (end - first), start, goal, merged(edges, first, end))
        for by in halvings(self.weight - 1):
            lighter = [(u, v, weight and weight - by) for u, v, weight in edges]
            yield self.of(self.size, self.start, self.goal, lighter)
