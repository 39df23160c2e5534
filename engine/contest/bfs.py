"""0-1 BFS: shortest paths where every edge costs 0 or 1, in O(nodes + edges).

Dijkstra's algorithm always takes the nearest node that is waiting. With these costs the waiting
nodes have only two distances, d and d + 1, so a deque keeps them sorted for nothing: a free edge
pushes on the front, and a paid edge on the back.
"""

from __future__ import annotations

from collections import deque

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Generator, Iterable, Sequence
    from typing import TypeVar

    T = TypeVar("T")
    Step = tuple[int, int, int]  # what happened, to which node, at what distance
    Steps = Generator[Step, None, T]

POP, STALE, PUSH_FRONT, PUSH_BACK = range(4)
FAR = 1 << 30


class Graph:
    """Nodes are 0 to size - 1, and `edges(node)` gives (neighbour, cost) pairs."""

    def __init__(
        self,
        size: int,
        edges: Callable[[int], Iterable[tuple[int, int]]],
        starts: Sequence[int],
        goals: Collection[int] = (),
    ) -> None:
        self.size, self.edges, self.starts, self.goals = size, edges, starts, goals


class Paths:
    """What a search knows when it stops."""

    def __init__(self, distance: list[int], parent: list[int], goal: int | None) -> None:
        self.distance, self.parent, self.goal = distance, parent, goal

    def route_to(self, node: int) -> list[int]:
        route = [node]
        while (node := self.parent[node]) >= 0:
            route.append(node)
        return route[::-1]


def zero_one_bfs(graph: Graph) -> Steps[Paths]:
    """Yields every push and pop. Stops at the first goal, or when all is reached."""
    distance, parent = [FAR] * graph.size, [-1] * graph.size
    waiting: deque[tuple[int, int]] = deque()
    for start in graph.starts:
        distance[start] = 0
        waiting.append((start, 0))
        yield PUSH_BACK, start, 0
    while waiting:
        node, so_far = waiting.popleft()
        if so_far > distance[node]:  # a free edge reached this node while the entry waited
            yield STALE, node, so_far
            continue
        yield POP, node, so_far
        if node in graph.goals:
            return Paths(distance, parent, node)
        for neighbour, cost in graph.edges(node):
            # Not "if unseen": a node first seen over a paid edge may have a free one too.
            if so_far + cost < distance[neighbour]:
                distance[neighbour], parent[neighbour] = so_far + cost, node
                if cost:
                    waiting.append((neighbour, so_far + 1))
                    yield PUSH_BACK, neighbour, so_far + 1
                else:
                    waiting.appendleft((neighbour, so_far))
                    yield PUSH_FRONT, neighbour, so_far
    return Paths(distance, parent, None)


def tidy_paths(graph: Graph) -> Steps[Paths]:
    """The cheapest paths that take the fewest steps.

    Pushing on the front makes the search wander like a depth-first one, and its own routes
    snake. So search again, counting steps, over only the edges that cheapest paths use.
    """
    cheapest = yield from zero_one_bfs(graph)
    distance = cheapest.distance
    # Nodes that the search never got to are at least as far as its goal.
    ceiling = FAR if cheapest.goal is None else distance[cheapest.goal]
    level = {FAR: ceiling, ceiling + 1: ceiling}.get

    def tight_edges(node: int) -> list[tuple[int, int]]:
        here = level(distance[node], distance[node])
        edges = graph.edges(node)
        return [(to, 1) for to, cost in edges if here + cost == level(distance[to], distance[to])]

    shortest = yield from zero_one_bfs(Graph(graph.size, tight_edges, graph.starts, graph.goals))
    if shortest.goal is not None:
        distance[shortest.goal] = ceiling
    return Paths(distance, shortest.parent, shortest.goal)


def drain(steps: Generator[object, None, T]) -> T:
    """Run to the end without watching."""
    result: list[T] = []

    def whole() -> Generator[object, None, None]:
        result.append((yield from steps))

    deque(whole(), maxlen=0)
    return result[0]
