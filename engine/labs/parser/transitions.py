"""The arc-hybrid transition system (Kuhlmann, Gómez-Rodríguez and Satta 2011).

Words wait in a buffer and pass over a stack, whose bottom is the root, word 0.

    SHIFT  moves the buffer's first word onto the stack.
    LEFT   pops the top word; its head is the buffer's first word.
    RIGHT  pops the top word; its head is the word below it.

Every word is shifted once and popped once, so n words take 2n moves.
"""

from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from typing import Any


class Move(IntEnum):
    SHIFT = 0
    LEFT = 1
    RIGHT = 2


def legality(depth: Any, waiting: Any) -> tuple[Any, Any, Any]:
    """Which of SHIFT, LEFT and RIGHT may be played, for one state or for arrays of them.

    `depth` counts the stack without the root, and `waiting` the buffer. The root may take only
    the very last word, so any sequence of legal moves builds a tree with exactly one root.
    """
    return waiting > 0, (depth > 0) & (waiting > 0), (depth > 1) | ((depth == 1) & (waiting == 0))


@dataclass(frozen=True)
class State:
    length: int
    stack: tuple[int, ...] = (0,)
    front: int = 1  # the buffer is front..length
    arcs: tuple[tuple[int, int], ...] = ()  # (head, dependent)

    @property
    def focus(self) -> tuple[int, int, int]:
        """The words that the network looks at: under the top, the top, the buffer's first."""
        return self.stack[-2] if len(self.stack) > 1 else 0, self.stack[-1], self.front

    def legal_moves(self) -> list[Move]:
        allowed = legality(len(self.stack) - 1, self.length + 1 - self.front)
        return [move for move in Move if allowed[move]]

    def arc(self, move: Move) -> tuple[int, int]:
        """The (head, dependent) that LEFT or RIGHT would add."""
        below, top, front = self.focus
        return front if move is Move.LEFT else below, top

    def after(self, move: Move) -> "State":
        if move is Move.SHIFT:
            return State(self.length, (*self.stack, self.front), self.front + 1, self.arcs)
        return State(self.length, self.stack[:-1], self.front, (*self.arcs, self.arc(move)))


def lost_arcs(state: State, move: Move, heads: list[int]) -> list[tuple[int, int]]:
    """The gold arcs that `move` puts out of reach (Goldberg and Nivre 2013).

    `heads` must be projective. The gold tree can be reached until a move loses something.
    """
    below, top, front = state.focus
    if move is Move.SHIFT:
        # Once shifted, a word can take no dependent from the stack, nor a head under the top.
        lost = [(front, word) for word in state.stack[1:] if heads[word - 1] == front]
        return lost + [(heads[front - 1], front)] * (heads[front - 1] in state.stack[:-1])
    # Once popped, a word takes no more dependents, and its head is settled.
    lost = [(top, word) for word in range(front, state.length + 1) if heads[word - 1] == top]
    head = heads[top - 1]
    was_reachable = head == below or head >= front
    return lost + [(head, top)] * (was_reachable and head != state.arc(move)[0])


def gold_moves(heads: list[int]) -> list[tuple[int, int, int, Move]]:
    """The moves that build a tree, each after its state's `focus`. Crossing arcs are lifted."""
    heads = projectivise(heads)
    missing = Counter(heads)  # dependents that each word still waits for
    stack, front, moves = [0, 0], 1, []
    for _ in range(2 * len(heads)):
        below, top = stack[-2:]
        if top and heads[top - 1] in (below, front) and not missing[top]:
            moves.append((below, top, front, Move.LEFT if heads[top - 1] == front else Move.RIGHT))
            missing[heads[stack.pop() - 1]] -= 1
        else:
            moves.append((below, top, front, Move.SHIFT))
            stack.append(front)
            front += 1
    return moves


def projectivise(heads: list[int]) -> list[int]:
    """The nearest tree that these moves can build (Nivre and Nilsson 2005).

    While arcs cross, the shortest arc over a word that is no descendant of its head is hung from
    the head's own head instead.
    """
    heads = list(heads)

    def descends(word: int, ancestor: int) -> bool:
        while word and word != ancestor:
            word = heads[word - 1]
        return word == ancestor

    while has_crossing(heads):
        _, word = min(
            (abs(head - word), word)
            for word, head in enumerate(heads, 1)
            if not all(descends(k, head) for k in range(min(word, head) + 1, max(word, head)))
        )
        heads[word - 1] = heads[heads[word - 1] - 1]
    return heads


def has_crossing(heads: list[int]) -> bool:
    """Arcs that do not cross nest like brackets."""
    open_ends: list[int] = []
    spans = [(head, -word) if head < word else (word, -head) for word, head in enumerate(heads, 1)]
    for start, minus_end in sorted(spans):
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and -minus_end > open_ends[-1]:
            return True
        open_ends.append(-minus_end)
    return False
