"""A search kept as arrays, so that any moment of it can be shown at once.

Time counts the search's steps. Instead of a picture of each moment, every node keeps the times at
which it was pushed and popped. Recording pauses often: it yields, and the caller goes on when it
has nothing better to do.
"""

from bisect import bisect_right
from collections.abc import Callable, Generator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.contest.bfs import (
    FAR,
    POP,
    PUSH_BACK,
    PUSH_FRONT,
    STALE,
    Graph,
    Paths,
    zero_one_bfs,
)
from nlplab.engine.contest.rivals import COMPARE, dijkstra, plain_bfs
from nlplab.engine.contest.searching import SearchProblem
from nlplab.engine.messages import N_

if TYPE_CHECKING:
    from nlplab.engine.contest.bfs import Step, Steps

T = TypeVar("T")
Ints = NDArray[np.int32]
Pausing = Generator[int, None, T]  # yields how many steps it has taken
SLICE = 2000  # steps between pauses: a few milliseconds


@dataclass(frozen=True)
class Entry:
    node: int
    distance: int
    on_front: bool
    new: bool  # pushed since the last pop
    stale: bool


@dataclass(frozen=True)
class Moment:
    """The deque of 0-1 BFS after a pop and its pushes. Of a long one, only the two ends."""

    popped: Entry | None
    front: list[Entry]
    hidden: int
    back: list[Entry]
    pushed_front: int
    pushed_back: int


def in_slices(steps: "Steps[T]", keep: Callable[[list["Step"]], object] = len) -> Pausing[T]:
    result: list[T] = []

    def whole() -> "Steps[None]":
        result.append((yield from steps))

    remaining, taken = whole(), 0
    while some := list(islice(remaining, SLICE)):
        keep(some)
        yield (taken := taken + len(some))
    return result[0]


class Recording:
    def __init__(self, size: int) -> None:
        # For each node. FAR is never.
        self.seen_at, self.front_at, self.settled_at, self.distance = (
            np.full(size, FAR, np.int32) for _ in range(4)
        )
        self.length = self.deepest = 0
        self.cost = -1  # this search's answer
        self.route: list[int] = []  # and its own way there
        self.times: dict[int, Ints] = {}  # for each kind of step: when, to which node, how far
        self.nodes: dict[int, Ints] = {}
        self.distances: dict[int, Ints] = {}
        self.fronts_leave = self.settled_at[:0]  # when each push on the front is popped
        self._slices: list[list[Ints]] = [[] for _ in range(COMPARE + 1)]

    @classmethod
    def of(
        cls, problem: SearchProblem, graph: Graph, search: Callable[[Graph], "Steps[Paths]"]
    ) -> Pausing["Recording"]:
        self = cls(graph.size)
        paths = yield from in_slices(search(graph), self._keep)
        self.cost = problem.cost_of(paths)
        self.route = [] if paths.goal is None else paths.route_to(paths.goal)
        for kind, slices in enumerate(self._slices):
            joined = np.concatenate(slices, axis=1)
            self.times[kind], self.nodes[kind], self.distances[kind] = joined
            slices.clear()
            yield self.length
        self.deepest = int(self.distances[POP].max())
        self.fronts_leave = self.settled_at[self.nodes[PUSH_FRONT]]
        return self

    def _keep(self, some: list["Step"]) -> None:
        steps = np.fromiter(chain.from_iterable(some), np.int32).reshape(-1, 3).T
        kinds = steps[0].copy()
        # A comparison takes a tick like any push or pop, so that time counts operations.
        ends = self.length + np.where(kinds == COMPARE, steps[2], 1).cumsum()
        steps[0], self.length = ends - 1, int(ends[-1])
        for kind, slices in enumerate(self._slices):
            slices.append(steps[:, kinds == kind])
            times, nodes, distances = slices[-1]
            if kind in (PUSH_FRONT, PUSH_BACK):
                np.minimum.at(self.seen_at, nodes, times)
                np.minimum.at(self.distance, nodes, distances)
            if kind in (PUSH_FRONT, POP):
                (self.settled_at if kind == POP else self.front_at)[nodes] = times

    def count(self, time: int, *kinds: int) -> int:
        """How many steps of these kinds came before this time."""
        return sum(int(self.times[kind].searchsorted(np.int32(time))) for kind in kinds)

    def comparisons(self, time: int) -> int:
        return min(time, self.length) - self.count(time, POP, STALE, PUSH_FRONT, PUSH_BACK)

    @property
    def pops(self) -> int:
        return len(self.times[POP]) + len(self.times[STALE])

    def time_after(self, pops: int) -> int:
        """When this many pops and their pushes are over."""
        return (
            bisect_right(range(self.length + 1), pops, key=lambda t: self.count(t, POP, STALE)) - 1
        )

    def layers(self, time: int) -> list[int]:
        """How many nodes are settled at each distance. 0-1 BFS settles them in order."""
        settled = self.distances[POP][: self.count(time, POP)]
        bounds = settled.searchsorted(np.arange(self.deepest + 2, dtype=np.int32))
        sizes: list[int] = np.diff(bounds).tolist()
        return sizes

    def _last_pop(self, time: int) -> tuple[int, int, int]:
        """Its time, its kind, and its place among that kind."""
        lasts = [(kind, self.count(time, kind) - 1) for kind in (POP, STALE)]
        return max(((int(self.times[k][i]), k, i) for k, i in lasts if i >= 0), default=(-1, 0, 0))

    def _entry(self, kind: int, index: int, time: int, since: int) -> Entry:
        node, distance = int(self.nodes[kind][index]), int(self.distances[kind][index])
        stale = kind in (PUSH_BACK, STALE) and bool(self.front_at[node] < time)
        return Entry(node, distance, kind == PUSH_FRONT, self.times[kind][index] > since, stale)

    def last_popped(self, time: int) -> Entry | None:
        since, kind, index = self._last_pop(time)
        return self._entry(kind, index, time, since) if since >= 0 else None

    def pushes_since_pop(self, time: int) -> list[int]:
        """On the front, and on the back."""
        since = self._last_pop(time)[0]
        return [self.count(time, k) - self.count(since, k) for k in (PUSH_FRONT, PUSH_BACK)]

    def moment(self, time: int, shown: int) -> Moment:
        """What was pushed on the front is a stack, and behind it the rest is a queue."""
        fronts, backs = self.count(time, PUSH_FRONT), self.count(time, PUSH_BACK)
        stack = np.flatnonzero(self.fronts_leave[:fronts] >= time)[::-1]
        queue = range(self.count(time, POP, STALE) - (fronts - len(stack)), backs)
        since = self._last_pop(time)[0]

        def at(place: int) -> Entry:
            if place < len(stack):
                return self._entry(PUSH_FRONT, stack[place], time, since)
            return self._entry(PUSH_BACK, queue[place - len(stack)], time, since)

        size = len(stack) + len(queue)
        hidden = size - shown + 1 if size > shown else 0
        first = (size - hidden + 1) // 2
        ends = [list(map(at, places)) for places in (range(first), range(first + hidden, size))]
        return Moment(self.last_popped(time), ends[0], hidden, ends[1], fronts, backs)


@dataclass(frozen=True)
class Race:
    runners: dict[str, Recording]
    truth: Ints  # every node's true distance


def race(problem: SearchProblem, graph: Graph, deque: Recording) -> Pausing[Race]:
    plain = yield from Recording.of(problem, graph, plain_bfs)
    heap = yield from Recording.of(problem, graph, dijkstra)
    everywhere = Graph(graph.size, graph.edges, graph.starts)
    whole = yield from Recording.of(problem, everywhere, zero_one_bfs)
    return Race({"0-1 BFS": deque, N_("plain BFS"): plain, "Dijkstra": heap}, whole.distance)
