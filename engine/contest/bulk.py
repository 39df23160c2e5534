"""The answers of 0-1 BFS for millions of cells or edges, a whole layer at a time in NumPy."""

from collections.abc import Iterator, Sequence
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


def walls_between(board: Board) -> int:
    """Free cells that touch make one room, so a corridor of any length is crossed in one move."""
    width = board.width + 1  # a spare column keeps the rows apart
    inside = np.frombuffer(board.walls, bool).reshape(board.height, board.width)
    standing = np.pad(inside, ((1, 1), (0, 1))).ravel()  # walls not yet reached
    free = np.pad(~inside, ((1, 1), (0, 1))).ravel()
    start, goal = (width + cell + cell // board.width for cell in board.marks)

    bounds = np.flatnonzero(free[1:] != free[:-1]) + 1
    run_starts, run_ends = bounds[::2], bounds[1::2]
    run_of = np.zeros(len(free), np.int32)
    run_of[run_starts[1:]] = 1
    run_of.cumsum(out=run_of)
    stacked = free[:-width] & free[width:]
    contacts = np.flatnonzero(stacked[1:] & ~stacked[:-1]) + 1
    room_of = _components(len(run_starts), run_of[contacts], run_of[contacts + width])
    by_room = np.argsort(room_of, kind="stable")
    first_run = np.concatenate([[0], np.bincount(room_of, minlength=len(room_of)).cumsum()])

    around, scratch = np.array([[-1], [1], [-width], [width]]), np.empty(len(free), np.int32)
    near, broken = np.array([start]), 0
    while True:
        walls = [near[standing[near]]]
        if len(doors := near[free[near]]):
            rooms = _distinct(room_of[run_of[doors]], scratch)
            runs = by_room[_ranges(first_run[rooms], first_run[rooms + 1])]
            cells = _ranges(run_starts[runs], run_ends[runs])
            free[cells] = False
            if not free[goal]:
                return broken
            beside = (cells + around).ravel()
            walls.append(beside[standing[beside]])
        reached = _distinct(np.concatenate(walls), scratch)
        standing[reached] = False
        near, broken = (reached + around).ravel(), broken + 1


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
        self.heads, self.costs = packed.astype(np.int32) >> 1, (packed & 1).astype(np.uint8)
        self.first = np.bincount(tails, minlength=size + 1).cumsum()

    def edges(self, node: int) -> Iterator[tuple[int, int]]:
        start, end = self.first.data[node : node + 2]
        return zip(self.heads.data[start:end], self.costs.data[start:end], strict=True)

    def paid_edges(self, start: int, goal: int) -> int:
        """The fewest on a path, or -1. A few waiting nodes go one by one, and many all at once."""
        seen = bytearray(len(self.first))
        seen_array, scratch = np.frombuffer(seen, bool), np.empty(len(seen), np.int32)
        first, heads, costs = self.first.data, self.heads.data, self.costs.data
        layer, paid = [start], 0
        later: list[int] = []
        while layer:
            node = layer.pop()
            if not seen[node]:
                seen[node] = True
                for edge in range(first[node], first[node + 1]):
                    (later if costs[edge] else layer).append(heads[edge])
                if len(layer) > WIDE:
                    nodes = np.array(layer)
                    while len(nodes := _distinct(nodes[~seen_array[nodes]], scratch)) > WIDE // 3:
                        seen_array[nodes] = True
                        edges = _ranges(self.first[nodes], self.first[nodes + 1])
                        edges = edges[~seen_array[self.heads[edges]]]
                        later += self.heads[edges[self.costs[edges] == 1]].tolist()
                        nodes = self.heads[edges[self.costs[edges] == 0]]
                    layer = nodes.tolist()
                if seen[goal]:
                    return paid
            if not layer:
                layer, later, paid = later, layer, paid + 1
        return -1
