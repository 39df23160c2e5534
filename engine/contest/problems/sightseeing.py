"""Sightseeing Cows (Luogu P2868): the cycle with the best Σfun/Σtime.

At a guess λ, a path is worth the fun at its end − λ·time. Finding the cycle of the greatest worth
is NP-hard, but the search needs only some cycle of positive worth, and Bellman-Ford finds that.
"""

from __future__ import annotations

from collections import deque

from nlplab.engine.contest import T_
from nlplab.engine.contest.problem import gaps, lines, lowered, merged, sized, thinned
from nlplab.engine.contest.ratio import Items, RatioProblem
from nlplab.engine.contest.reader import Numbers
from nlplab.engine.messages import N_, _

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from random import Random
    from typing import Self

    from nlplab.engine.contest.problem import Row

MAX_LANDMARKS, MAX_PATHS, MAX_VALUE = 1000, 5000, 1000


class Sightseeing(RatioProblem, Items):
    NAME, GAIN, COST = "sightseeing", T_("fun"), T_("time")
    DECIMALS, DIRECTED = 2, True
    GREEDY = N_("always leave by the path with the best ratio")
    SHAPES = ("random", "no cycle", "one long cycle", "two-way", "out of reach", "dense")

    def __init__(self, fun: Sequence[int], paths: Sequence[Row]) -> None:
        super().__init__([fun[path[1] - 1] for path in paths], [path[2] for path in paths])
        self.fun, self.paths, self.cases = fun, paths, [self]
        self.size, self.links = len(fun), [(path[0], path[1]) for path in paths]

    @classmethod
    def read(cls, text: str, name: object) -> Self:
        numbers = Numbers(text, name)
        size, count = numbers.take("L", 1, MAX_LANDMARKS), numbers.take("P", 0, MAX_PATHS)
        (fun,) = numbers.columns(size, T_("fun values"), (T_("a fun value"), 1, MAX_VALUE))
        ends = (T_("a path's start"), 1, size), (T_("a path's end"), 1, size)
        paths = numbers.rows(count, T_("paths"), *ends, (T_("a path's time"), 1, MAX_VALUE))
        numbers.end()
        return cls(fun, paths)

    def text(self) -> str:
        return lines([(self.size, len(self.paths)), *zip(self.fun), *self.paths])

    def statement(self) -> str:
        return _("Find the round trip along one-way paths with the best Σfun / Σtime.")

    def best(self, worths: list[int]) -> list[int] | None:
        """Longest paths to everywhere. They settle unless a positive cycle keeps raising them."""
        nodes = range(self.size + 1)
        leaving: list[list[tuple[int, int, int]]] = [[] for _ in nodes]
        for path, (tail, head) in enumerate(self.links):
            leaving[tail].append((head, worths[path], path))
        reach, came_by = [0] * len(nodes), dict[int, int]()
        waiting, queued = deque(nodes), [True] * len(nodes)
        patience = self.size
        while waiting:
            node = waiting.popleft()
            queued[node] = False
            for head, worth, path in leaving[node]:
                if reach[node] + worth > reach[head]:
                    reach[head], came_by[head] = reach[node] + worth, path
                    if not queued[head]:
                        queued[head] = True
                        waiting.append(head)
            if (patience := patience - 1) < 0:  # a cycle among the last paths taken is positive
                if cycles := self._cycles(came_by, end=0):
                    return max(cycles, key=lambda cycle: sum(worths[p] for p in cycle))[::-1]
                patience = self.size
        return None

    def _cycles(self, next_path: dict[int, int], end: int) -> list[list[int]]:
        """Those made by going from each node to this end (0 tail, 1 head) of its one path."""
        walked_from, cycles = dict[int, int](), []
        for first in next_path:
            node, trail = first, []
            while node in next_path and node not in walked_from:
                walked_from[node] = first
                trail.append(node)
                node = self.links[next_path[node]][end]
            if trail and walked_from.get(node) == first:
                cycles.append([next_path[each] for each in trail[trail.index(node) :]])
        return cycles

    def greedy(self) -> list[int] | None:
        favourite = {self.links[path][0]: path for path in reversed(self.by_own_ratio())}
        choices = filter(None, map(self.choice, self._cycles(favourite, end=1)))
        best = max(choices, key=lambda choice: choice.ratio, default=None)
        return best.items if best else None

    def witness(self, case: Items, items: list[int]) -> dict[str, object]:
        return {"cycle": [self.links[path][0] for path in items]}

    def accepts(self, output: str, answer: str) -> bool:
        return super().accepts(output, answer) or (answer, output.split()) == ("0", ["0.00"])

    @classmethod
    def generate(cls, random: Random, shape: str, scale: float) -> Self:
        from nlplab.engine.contest.shapes import pairs, tree

        count, top = sized(random, scale, 8, MAX_PATHS), sized(random, scale, 12, MAX_VALUE)
        size = sized(random, scale, 5, 75 if shape == "dense" else MAX_LANDMARKS)
        chain = tree(random, "path", size)
        place = {node: index for index, (_, node) in enumerate(chain, 1)}
        links = pairs(random, size, count)
        if shape in ("no cycle", "one long cycle"):
            links = [(u, v) if place.get(u, 0) < place.get(v, 0) else (v, u) for u, v in links]
        if shape == "one long cycle":
            links = [(chain[-1][1], chain[0][0]), *chain, *links][: max(size, count)]
        elif shape == "two-way":
            links = chain + [(v, u) for u, v in chain]
        elif shape == "out of reach":  # of a search that starts at landmark 1
            links = [(u, v) if u != 1 else (v, u) for u, v in links]
        paths = [(u, v, random.randint(1, top)) for u, v in random.sample(links, len(links))]
        return cls([random.randint(1, top) for _ in range(size)], paths)

    def is_fair(self) -> bool:
        return self.size > 1 and len(self.paths) > 1 and super().is_fair()

    def smaller(self) -> Iterator[Self]:
        kind, fun, paths = type(self), self.fun, self.paths
        yield from (kind(fun, fewer) for fewer in thinned(paths))
        for start, end in gaps(self.size):
            if end - start < self.size:
                yield kind([*fun[:start], *fun[end:]], merged(paths, start, end))
        yield from (kind(fun, lower) for lower in lowered(paths, [2]))
        yield from (kind([f for (f,) in lower], paths) for lower in lowered(list(zip(fun)), [0]))
