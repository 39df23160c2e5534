"""Kruskal's algorithm, with union-find."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence


def spanning_forest(size: int, links: Sequence[tuple[int, int]], order: Iterable[int]) -> list[int]:
    """The links, tried in this order, that join two parts. Nodes count from 1."""
    leader, taken = list(range(size + 1)), list[int]()
    for index in order:
        u, v = links[index]
        while leader[u] != u:
            leader[u] = u = leader[leader[u]]
        while leader[v] != v:
            leader[v] = v = leader[leader[v]]
        if u != v:
            leader[u] = v
            taken.append(index)
            if len(taken) == size - 1:
                break
    return taken
