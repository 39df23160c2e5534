"""0-1 BFS as a contest answer has it. `bfs.py` is the same search, made to be watched."""

import math
from collections import deque

from nlplab.engine.versions import Replaceable

Edges = list[list[tuple[int, int]]]  # for each node, its (neighbour, weight)


@Replaceable
def distances(edges: Edges, start: int) -> list[float]:
    distance = [math.inf] * len(edges)
    distance[start] = 0
    waiting = deque([start])
    while waiting:
        node = waiting.popleft()
        for neighbour, weight in edges[node]:
            # Not "if unseen": a node first seen over a paid edge may have a free one too.
            if distance[node] + weight < distance[neighbour]:
                distance[neighbour] = distance[node] + weight
                if weight == 0:
                    waiting.appendleft(neighbour)
                else:
                    waiting.append(neighbour)
    return distance
