"""A learner's `distances` on a problem's graph, and what its deque did, as steps to animate."""

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from nlplab.engine.contest.bfs import FAR, POP, PUSH_BACK, PUSH_FRONT, STALE, Graph, Paths
from nlplab.engine.contest.distances import Edges, distances
from nlplab.engine.exercises.contest.watching import POP_BACK, Watched, watch
from nlplab.engine.machine import require_memory
from nlplab.engine.messages import _

if TYPE_CHECKING:
    from nlplab.engine.contest.bfs import Steps

MIRRORED = {POP_BACK: POP, POP: POP_BACK, PUSH_FRONT: PUSH_BACK, PUSH_BACK: PUSH_FRONT}


def own_paths(graph: Graph) -> Paths:
    return _paths(graph, distances(*_as_lists(graph)))


def _as_lists(graph: Graph) -> tuple[Edges, int]:
    """Several starts become one more node, with a free edge to each."""
    require_memory(700 * graph.size, _("This input, as lists of edges,"))
    edges = [list(graph.edges(node)) for node in range(graph.size)]
    if len(graph.starts) == 1:
        return edges, graph.starts[0]
    return [*edges, [(start, 0) for start in graph.starts]], graph.size


def _paths(graph: Graph, found: Any) -> Paths:
    numbers = (found[node] for node in range(graph.size))
    distance = [int(each) if 0 <= each <= graph.size else FAR for each in numbers]
    reached = [goal for goal in graph.goals if distance[goal] < FAR]
    return Paths(distance, [-1] * graph.size, min(reached, key=distance.__getitem__, default=None))


class Replay:
    def __init__(self, graph: Graph) -> None:
        edges, start = _as_lists(graph)
        watched = watch(distances.chosen, edges, start)
        self.paths = _paths(graph, watched.distances)
        self.fronts_leave: list[int] = []
        self.moves = [step for step in _deque_moves(watched) if step[1] < graph.size]
        if not self._is_one_deque():  # a heap, say: all that shows is the order of its visits
            visits = [node for node in watched.visits if node < graph.size] or graph.starts
            self.moves = [(kind, node, 0) for node in visits for kind in (PUSH_BACK, POP)]
            self.fronts_leave.clear()

    def _is_one_deque(self) -> bool:
        """On the way, note the time at which each push on the front is popped."""
        waiting: deque[tuple[int, int | None]] = deque()
        for time, (kind, node, _weight) in enumerate(self.moves):
            if kind == PUSH_FRONT:
                waiting.appendleft((node, len(self.fronts_leave)))
                self.fronts_leave.append(FAR)
            elif kind == PUSH_BACK:
                waiting.append((node, None))
            elif kind == POP_BACK or not waiting or waiting[0][0] != node:
                return False
            elif (push := waiting.popleft()[1]) is not None:
                self.fronts_leave[push] = time
        return any(kind == POP for kind, _, _ in self.moves)

    def steps(self) -> "Steps[Paths]":
        """With the distances that the function returned, whether or not they are right."""
        deepest = max((each for each in self.paths.distance if each < FAR), default=0)
        distance = [min(each, deepest) for each in self.paths.distance]
        popped, last = set(), -1
        for kind, node, weight in self.moves:
            if kind == POP:
                yield STALE if node in popped else POP, node, distance[node]
                popped.add(last := node)
            else:
                offered = distance[last] + weight if last >= 0 else 0
                if offered == distance[node] and node not in popped:
                    self.paths.parent[node] = last
                yield kind, node, max(offered, distance[node]) if weight else distance[node]
        return self.paths


def _deque_moves(watched: Watched) -> Iterator[tuple[int, int, int]]:
    """(kind, node, weight), if the pops are truly of the nodes visited. Either end may be front."""
    pops = (node for kind, node in watched.steps if kind in (POP, POP_BACK))
    if watched.visits and all(node in pops for node in watched.visits):
        mirrored = any(kind == POP_BACK for kind, _ in watched.steps)
        for (kind, node), weight in zip(watched.steps, watched.weights, strict=True):
            yield MIRRORED[kind] if mirrored else kind, node, weight
