"""The answers of 0-1 BFS for millions of cells or edges, a whole layer at a time in NumPy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.contest.searching import Board

Ints = NDArray[np.integer[Any]]
WIDE = 48  # waiting nodes that are worth a round of NumPy calls


def _ranges(starts: Ints, ends: Ints) -> Ints:
    """All of range(start, end) for each pair, joined."""
    lengths = ends - starts
    totals = lengths.cumsum()
    joined: Ints = np.repeat(ends - totals, lengths)
    joined += np.arange(len(joined))
    return joined


def _distinct(values: Ints, scratch: Ints) -> Ints:
    """Without sorting: of the places that hold a value, only the last to write it finds itself."""
    places = np.arange(len(values), dtype=scratch.dtype)
    scratch[values] = places
    return values.compress(scratch[values] == places)


def _components(size: int, us: Ints, vs: Ints) -> Ints:
    """Union-find on all edges at once: each node gets the lowest node that it is joined to."""
    root = np.arange(size, dtype=np.int32)
    while len(us):
        root[np.maximum(us, vs)] = np.minimum(us, vs)
        hooked = np.flatnonzero(root != np.arange(size, dtype=np.int32))
        while len(hooked):
            root[hooked] = above = root[root[hooked]]
            hooked = hooked[root[above] != above]
        us, vs = root[us], root[vs]
        apart = us != vs
        us, vs = us[apart], vs[apart]
    return root


class _Rooms:
    """Free cells that touch make one room. A room is kept as its runs along the rows."""

    def __init__(self, free: NDArray[np.bool_], width: int) -> None:
        bounds = np.flatnonzero(free[1:] != free[:-1]) + 1
        self.starts, self.ends = bounds[::2].copy(), bounds[1::2].copy()
        count = len(self.starts)
        lengths = np.diff(self.starts[1:], prepend=0, append=len(free))
        self.run_of = np.repeat(np.arange(count, dtype=np.int32), lengths)
        stacked = free[:-width] & free[width:]
        contacts = np.flatnonzero(stacked[1:] > stacked[:-1]) + 1
        self.room_of = _components(count, self.run_of[contacts], self.run_of[contacts + width])
        self.by_room = np.sort(self.room_of.astype(np.int64) << 32 | np.arange(count)).astype(
            np.int32
        )
        self.first = np.concatenate([[0], np.bincount(self.room_of, minlength=count).cumsum()])
        self.scratch = np.empty(count, np.int32)

    def holding(self, cells: Ints) -> Ints:
        return _distinct(self.room_of.take(self.run_of.take(cells)), self.scratch)

    def cells(self, rooms: Ints) -> Ints:
        runs = self.by_room.take(_ranges(self.first.take(rooms), self.first.take(rooms + 1)))
        return _ranges(self.starts.take(runs), self.ends.take(runs))


def walls_between(board: Board) -> int:
    """Each round breaks all walls in reach and floods all rooms behind them, however winding."""
    walls = np.frombuffer(board.walls, bool).reshape(board.height, board.width)
    ends = [divmod(cell, board.width) for cell in board.marks]
    if np.count_nonzero(walls[:, 1:] > walls[:, :-1]) > 2 * np.count_nonzero(
        walls[1:] > walls[:-1]
    ):
        walls, ends = walls.T.copy(), [(x, y) for y, x in ends]  # fewer and longer runs
    width = walls.shape[1] + 1  # a spare column keeps the rows apart
    unseen, free = (np.pad(a, ((1, 1), (0, 1))).ravel() for a in (np.ones_like(walls), ~walls))
    near, goal = (np.array([(y + 1) * width + x]) for y, x in ends)
    steps = (-width, -1, 1, width)
    roomy = free & np.logical_or.reduce([np.roll(free, step) for step in steps])
    roomy[goal] = True
    rooms = _Rooms(roomy, width)  # a free cell by itself is not worth a room's bookkeeping
    last_room = rooms.holding(goal)[0]

    def new_neighbours(cells: Ints) -> list[Ints]:
        found = []
        for step in steps:
            beside = cells + step
            found.append(beside.compress(unseen.take(beside)))
            unseen[found[-1]] = False
        return found

    broken = 0
    while True:
        if len(cells := near.compress(is_free := free.take(near))):
            if (doors := roomy.take(cells)).any():
                if last_room in (entered := rooms.holding(cells.compress(doors))):
                    return broken
                cells = np.concatenate([cells.compress(~doors), rooms.cells(entered)])
            unseen[cells] = False
            near = np.concatenate([near.compress(~is_free), *new_neighbours(cells)])
        near, broken = np.concatenate(new_neighbours(near)), broken + 1


def read_graph(
    text: str, max_nodes: int, max_edges: int, max_weight: int
) -> tuple[int, int, int, list[Sequence[int]]] | None:
    """A faultless graph01 input. For any other it gives None, and the usual reader says why."""
    if text.encode().translate(None, b"0123456789 \t\n"):
        return None
    values = np.fromstring(text, np.int64, sep=" ")
    if len(values) < 7 or len(values) != 4 + 3 * int(values[1]):
        return None
    size, count, start, goal = values[:4].tolist()
    tails, heads, weights = (values[first::3] for first in (4, 5, 6))
    nodes = [start, goal, tails.min(), tails.max(), heads.min(), heads.max()]
    weight = weights.max()
    if not (1 <= min(nodes) <= max(nodes) <= size <= max_nodes and count <= max_edges):
        return None
    if weight > max_weight or ((weights != 0) & (weights != weight)).any():
        return None
    return size, start, goal, [tails.data, heads.data, weights.data]


class Adjacency:
    """The edges sorted by tail: those of node n are first[n] up to first[n + 1]."""

    def __init__(self, size: int, columns: Sequence[Sequence[int]]) -> None:
        tails, heads, weights = map(np.asarray, columns)
        # Sorting the edges as single numbers is several times as fast as an argsort.
        packed = np.sort(tails << 32 | (heads - 1) << 1 | (weights > 0))
        self.links = packed.astype(np.int32)  # twice the head, plus the cost
        self.first = np.bincount(tails, minlength=size + 1).cumsum(dtype=np.int32)

    def edges(self, node: int) -> list[tuple[int, int]]:
        start, end = self.first.data[node : node + 2]
        return [(link >> 1, link & 1) for link in self.links.data[start:end]]

    def paid_edges(self, start: int, goal: int) -> int:
        """The fewest on a path, or -1. A few waiting nodes go one by one, and many all at once."""
        seen = bytearray(len(self.first))
        seen_array, scratch = np.frombuffer(seen, bool), np.empty(len(seen), np.int32)
        first, links = self.first.data, self.links.data
        layer, paid = [start], 0
        later: list[int] = []
        while layer:
            node = layer.pop()
            if not seen[node]:
                seen[node] = True
                edge, end = first[node], first[node + 1]
                while edge < end:
                    link = links[edge]
                    if link & 1:
                        later.append(link >> 1)
                    else:
                        layer.append(link >> 1)
                    edge += 1
                if len(layer) > WIDE:
                    nodes = np.array(layer)
                    while len(nodes := _distinct(nodes[~seen_array[nodes]], scratch)) > WIDE // 3:
                        seen_array[nodes] = True
                        out = self.links[_ranges(self.first[nodes], self.first[nodes + 1])]
                        out = out[~seen_array[out >> 1]]
                        later += (out[out & 1 == 1] >> 1).tolist()
                        nodes = out[out & 1 == 0] >> 1
                    layer = nodes.tolist()
                if seen[goal]:
                    return paid
            if not layer:
                layer, later, paid = later, layer, paid + 1
        return -1
