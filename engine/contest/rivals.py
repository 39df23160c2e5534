"""The two searches that 0-1 BFS is raced against. They yield the same steps as it does."""

from collections import deque
from heapq import heappop, heappush
from typing import TYPE_CHECKING

from nlplab.engine.contest.bfs import FAR, POP, PUSH_BACK, STALE, Graph, Paths

if TYPE_CHECKING:
    from nlplab.engine.contest.bfs import Steps

COMPARE = 4  # a step whose last number is how many comparisons the heap made


def plain_bfs(graph: Graph) -> "Steps[Paths]":
    """Wrong on purpose: it keeps the first route that it finds, which has the fewest edges."""
    distance, parent = [FAR] * graph.size, [-1] * graph.size
    waiting = deque(graph.starts)
    for start in waiting:
        distance[start] = 0
        yield PUSH_BACK, start, 0
    while waiting:
        node = waiting.popleft()
        yield POP, node, distance[node]
        if node in graph.goals:
            return Paths(distance, parent, node)
        for neighbour, cost in graph.edges(node):
            if distance[neighbour] == FAR:
                distance[neighbour], parent[neighbour] = distance[node] + cost, node
                waiting.append(neighbour)
                yield PUSH_BACK, neighbour, distance[neighbour]
    return Paths(distance, parent, None)


def dijkstra(graph: Graph) -> "Steps[Paths]":
    """Right for any costs, and pays for that with a heap."""
    comparisons = 0

    class Entry(int):
        """distance * size + node, which counts how often it is compared."""

        __slots__ = ()

        def __lt__(self, other: int) -> bool:
            nonlocal comparisons
            comparisons += 1
            return int.__lt__(self, other)

    distance, parent = [FAR] * graph.size, [-1] * graph.size
    waiting: list[Entry] = []
    for start in graph.starts:
        distance[start] = 0
        heappush(waiting, Entry(start))
        yield PUSH_BACK, start, 0
    while waiting:
        so_far, node = divmod(heappop(waiting), graph.size)
        yield COMPARE, node, comparisons
        comparisons = 0
        if so_far > distance[node]:
            yield STALE, node, so_far
            continue
        yield POP, node, so_far
        if node in graph.goals:
            return Paths(distance, parent, node)
        for neighbour, cost in graph.edges(node):
            if so_far + cost < distance[neighbour]:
                distance[neighbour], parent[neighbour] = so_far + cost, node
                heappush(waiting, Entry(distance[neighbour] * graph.size + neighbour))
                yield PUSH_BACK, neighbour, so_far + cost
    return Paths(distance, parent, None)
