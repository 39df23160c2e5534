"""0-1 BFS: shortest paths with a deque

Every edge of a directed graph costs 0 or 1. Find the cheapest way from
`start` to each node, in time proportional to the nodes and edges.

Nodes are numbered from 0. `edges[u]` is a list of `(v, weight)`: an edge from
u to v. Edges may repeat, form cycles, or lead from a node to itself. Return a
list with a distance for each node, and `math.inf` where there is no way.

The check's graphs are small, and only the distances count. The puzzles that
your function can then solve can have a million nodes.
"""

import math
import sys
from collections import deque
from dataclasses import replace
from functools import partial

from nlplab.engine.contest.distances import Edges, distances
from nlplab.engine.exercises.comparing import difference
from nlplab.engine.exercises.contest.watching import Watched, deque_lines, watch
from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise, Function
from nlplab.engine.exercises.findings import Difference, Steps
from nlplab.engine.messages import _

SKELETON = '''
import math
from collections import deque


def distances(edges, start):
    """A distance for each node."""
    raise NotImplementedError
'''
HINTS = [
    "Dijkstra's algorithm takes the nearest waiting node. How many different distances can the "
    "waiting nodes have here?",
    "Only d and d + 1. A deque stays sorted if each new node goes on the right end for its edge.",
    "Pop from the front. Whenever an edge improves a neighbour's distance, even one that was seen "
    "before, push that neighbour: on the front for weight 0, on the back for weight 1.",
]


def generate(dice: Dice) -> Arguments:
    nodes = dice.size(1, 14)
    edges: Edges = [[] for _ in range(nodes)]
    for _edge in range(dice.size(0, 4 * nodes)):
        tail, head, weight = dice.random.integers([nodes, nodes, 2]).tolist()
        edges[tail].append((head, weight))
    return {"edges": edges, "start": dice.size(0, nodes - 1)}


def run(search: Function, arguments: Arguments) -> Watched:
    return watch(search, **arguments)


def compare(yours: Watched, right: Watched) -> Difference | None:
    """Only the distances count. The deques show where the searches went apart."""
    found = difference(yours.distances, right.distances)
    if found and found.picture and yours.steps and yours.steps != right.steps:
        lines = deque_lines(yours.steps[:200]), deque_lines(right.steps[:200])
        return replace(found, picture=Steps(*lines, _("the deque")))
    return found


EXERCISE = Exercise(
    distances,
    generate,
    ready_made=("dijkstra", "shortest_path", "single_source_dijkstra_path_length"),
    run=run,
    compare=compare,
    tries=200,
    patience=30,
)


def _once_each(
    edges: Edges, start: int, front: tuple[int, ...], mark: str, lowered: bool, back: bool = False
) -> list[float]:
    """A search with these weights in `front`, which marks a node when it is "seen" or "popped".

    A marked node never waits again, though its distance may still be `lowered`.
    """
    distance = [math.inf] * len(edges)
    distance[start] = 0
    waiting, marked = deque([start]), {start} if mark == "seen" else set()
    while waiting:
        node = waiting.pop() if back else waiting.popleft()
        if mark == "popped" and node in marked:
            continue
        marked.add(node)
        for neighbour, weight in edges[node]:
            if distance[node] + weight >= distance[neighbour]:
                continue
            if lowered or neighbour not in marked:
                distance[neighbour] = distance[node] + weight
            if neighbour not in marked:
                (waiting.appendleft if weight in front else waiting.append)(neighbour)
            if mark == "seen":
                marked.add(neighbour)
    return distance


def _first_pop_counts(
    edges: Edges, start: int, front: tuple[int, ...], back: bool = False
) -> list[float]:
    """The same, with the distances kept in the deque."""
    distance = [math.inf] * len(edges)
    waiting = deque([(start, 0)])
    while waiting:
        node, so_far = waiting.pop() if back else waiting.popleft()
        if distance[node] == math.inf:
            distance[node] = so_far
            for head, weight in edges[node]:
                (waiting.appendleft if weight in front else waiting.append)((head, so_far + weight))
    return distance


def _out_of_order(front: tuple[int, ...], back: bool = False) -> list[Function]:
    """Every way to search with a deque that is used so."""
    marking = [
        partial(_once_each, front=front, back=back, mark=mark, lowered=lowered)
        for mark in ("seen", "popped")
        for lowered in (False, True)
    ]
    return [*marking, partial(_first_pop_counts, front=front, back=back)]


def _both_ways(edges: Edges, start: int) -> list[float]:
    doubled = [list(own) for own in edges]
    for tail, own in enumerate(edges):
        for head, weight in own:
            doubled[head].append((tail, weight))
    return distances(doubled, start)


def _unreachable_as(other: int | None, edges: Edges, start: int) -> list[float | None]:
    return [other if each == math.inf else each for each in distances(edges, start)]


EXERCISE.mistakes_named(
    "marked-when-first-seen",
    "A node is done with when it is first seen, as in ordinary BFS. "
    "Here a node that waits at the back can still be reached for less, and so can those beyond it.",
    *(partial(_once_each, front=(0,), mark="seen", lowered=each) for each in (False, True)),
)
EXERCISE.mistakes_named(
    "plain-queue",
    "Every node waits its turn at the back, so some are finished before a free way to them is "
    "found. The nearest waiting node has to come out first.",
    *_out_of_order(front=()),
)
EXERCISE.mistakes_named(
    "ends-swapped",
    "The farther nodes come out of your deque before the nearer ones. "
    "Which kind of edge leaves the distance as it is, and from which end do you pop?",
    *_out_of_order(front=(1,)),
    *_out_of_order(front=(0,), back=True),
)
EXERCISE.mistakes_named(
    "weights-ignored",
    "Your distances count the edges on the way, whatever they cost. Some edges are free.",
    lambda edges, start: distances([[(head, 1) for head, _ in own] for own in edges], start),
)
EXERCISE.mistakes_named(
    "undirected",
    "Your search also walks edges backwards. Each edge here leads one way only.",
    _both_ways,
)
EXERCISE.mistakes_named(
    "repeated-edge-lost",
    "Of several edges between two nodes you keep only the last. An earlier one may be free.",
    lambda edges, start: distances([list(dict(own).items()) for own in edges], start),
)
EXERCISE.mistakes_named(
    "unreachable-not-infinite",
    "The nodes that can be reached are right, but the others have a stand-in of your own. "
    "The statement says what they should have.",
    *(
        partial(_unreachable_as, other)
        for other in (-1, None, 0, 10**9, 10**9 + 7, 0x3F3F3F3F, 2**31 - 1, 10**18, sys.maxsize)
    ),
)
EXERCISE.mistakes_named(
    "start-ignored",
    "These are the distances from node 0. The search can begin at any node.",
    lambda edges, start: distances(edges, 0),
)
