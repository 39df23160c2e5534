"""Seeing the deque of a search that only returns its distances.

Whatever the search keeps in its deque, a push is of the node whose edge it is looking at.
"""

import collections
import inspect
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from nlplab.engine.contest.bfs import POP, PUSH_BACK, PUSH_FRONT
from nlplab.engine.exercises.exercise import Function

Edges = list[list[tuple[int, int]]]
POP_BACK = -1
MAX_STEPS = 5_000_000


@dataclass
class Watched:
    distances: Any = None
    steps: list[tuple[int, int]] = field(default_factory=list)  # what happened, to which node


def watch(search: Function, edges: Edges, start: int) -> Watched:
    """`edges` itself is handed over, with lists of its own kind in it."""
    watched, looking_at = Watched(), start

    class Neighbours(list[tuple[int, int]]):
        def __iter__(self) -> Iterator[tuple[int, int]]:
            nonlocal looking_at
            for edge in super().__iter__():
                looking_at = edge[0]
                yield edge

    plain = collections.deque

    class Deque(plain[Any]):  # type: ignore[valid-type,misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options)
            self.nodes = plain([start] * len(self))
            watched.steps += [(PUSH_BACK, start)] * len(self)

        def note(self, kind: int, node: int) -> int:
            if len(watched.steps) < MAX_STEPS:
                watched.steps.append((kind, node))
            return node

        def append(self, entry: Any) -> None:
            super().append(entry)
            self.nodes.append(self.note(PUSH_BACK, looking_at))

        def appendleft(self, entry: Any) -> None:
            super().appendleft(entry)
            self.nodes.appendleft(self.note(PUSH_FRONT, looking_at))

        def popleft(self) -> Any:
            if self.nodes:
                self.note(POP, self.nodes.popleft())
            return super().popleft()

        def pop(self) -> Any:
            if self.nodes:
                self.note(POP_BACK, self.nodes.pop())
            return super().pop()

    edges[:] = map(Neighbours, edges)
    names = inspect.unwrap(search).__globals__ if inspect.isfunction(search) else {}
    spaces = names, vars(collections)
    places = [(space, name) for space in spaces for name in space if space[name] is plain]
    try:
        for space, name in places:
            space[name] = Deque
        watched.distances = search(edges, start)
    finally:
        for space, name in places:
            space[name] = plain
    return watched


def deque_lines(steps: list[tuple[int, int]]) -> list[str]:
    """Each step, with the deque after it."""
    words = {POP: "pop front", POP_BACK: "pop back", PUSH_FRONT: "push front"}
    waiting: list[int] = []
    lines = []
    for kind, node in steps:
        if kind in (POP, POP_BACK):
            waiting = waiting[1:] if kind == POP else waiting[:-1]
        else:
            waiting = [node, *waiting] if kind == PUSH_FRONT else [*waiting, node]
        lines.append(f"{words.get(kind, 'push back'):<10} {node:<2} {waiting}")
    return lines
