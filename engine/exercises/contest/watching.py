"""Seeing the deque of a search that only returns its distances.

Whatever the search keeps in its deque, a push is of the node whose edge it is looking at.
"""

import collections
import inspect
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from nlplab.engine.contest.bfs import POP, PUSH_BACK, PUSH_FRONT
from nlplab.engine.contest.distances import Edges
from nlplab.engine.messages import _
from nlplab.engine.wrapping import padded

POP_BACK = -1
MAX_STEPS = 5_000_000


@dataclass
class Watched:
    distances: Any = None
    steps: list[tuple[int, int]] = field(default_factory=list)  # what happened, to which node
    weights: list[int] = field(default_factory=list)  # for each step, of the last edge looked at
    visits: list[int] = field(default_factory=list)  # the nodes whose edges it went through


def watch(search: Callable[[Edges, int], Any], edges: Edges, start: int) -> Watched:
    """`edges` itself is handed over, with lists of its own kind in it."""
    watched, looking_at = Watched(), (start, 0)
    plain, thread = collections.deque, threading.current_thread()

    class Neighbours(list[tuple[int, int]]):
        __slots__ = ("node",)

        def __init__(self, node: int, own: list[tuple[int, int]]) -> None:
            super().__init__(own)
            self.node = node

        def __iter__(self) -> Iterator[tuple[int, int]]:
            nonlocal looking_at
            if len(watched.visits) < MAX_STEPS:
                watched.visits.append(self.node)
            for looking_at in super().__iter__():  # noqa: UP028
                yield looking_at

    def note(kind: int, node: int) -> int:
        if len(watched.steps) < MAX_STEPS:
            watched.steps.append((kind, node))
            watched.weights.append(looking_at[1])
        return node

    class Deque(plain[Any]):  # type: ignore[valid-type,misc]
        def __new__(cls, *arguments: Any, **options: Any) -> Any:
            mine = threading.current_thread() is thread
            return super().__new__(cls) if mine else plain(*arguments, **options)

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options)
            self.nodes = plain(note(PUSH_BACK, start) for _ in range(len(self)))

        def append(self, entry: Any) -> None:
            super().append(entry)
            self.nodes.append(note(PUSH_BACK, looking_at[0]))

        def appendleft(self, entry: Any) -> None:
            super().appendleft(entry)
            self.nodes.appendleft(note(PUSH_FRONT, looking_at[0]))

        def popleft(self) -> Any:
            if self.nodes:
                note(POP, self.nodes.popleft())
            return super().popleft()

        def pop(self) -> Any:
            if self.nodes:
                note(POP_BACK, self.nodes.pop())
            return super().pop()

    for node, own in enumerate(edges):
        edges[node] = Neighbours(node, own)
    spaces = getattr(inspect.unwrap(search), "__globals__", {}), vars(collections)
    places = [(space, name) for space in spaces for name in space if space[name] is plain]
    try:
        for space, name in places:
            space[name] = Deque
        watched.distances = search(edges, start)
    finally:
        for space, name in places:
            space[name] = plain
        thread = threading.Thread()  # whoever has kept the class gets plain deques from now on
    return watched


def deque_lines(steps: list[tuple[int, int]]) -> list[str]:
    """Each step, with the deque after it."""
    words = {
        POP: _("pop front"),
        POP_BACK: _("pop back"),
        PUSH_FRONT: _("push front"),
        PUSH_BACK: _("push back"),
    }
    waiting: list[int] = []
    lines = []
    for kind, node in steps:
        if kind in (POP, POP_BACK):
            waiting = waiting[1:] if kind == POP else waiting[:-1]
        else:
            waiting = [node, *waiting] if kind == PUSH_FRONT else [*waiting, node]
        lines.append(f"{padded(words[kind], 10)} {node:<2} {waiting}")
    return lines
