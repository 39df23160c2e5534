"""Building a tree by moves, in either transition system. Read `arc_standard.py` first.

Every word is shifted once and leaves the stack once, so n words take 2n moves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

from nlplab.engine.labs.parser import arc_hybrid, arc_standard
from nlplab.engine.labs.parser.arc_standard import Arc, Words
from nlplab.engine.messages import _

STANDARD, HYBRID = SYSTEMS = ("arc-standard", "arc-hybrid")

Position = TypeVar("Position")  # of one word, or an array of them


class Move(IntEnum):
    SHIFT = 0
    LEFT = 1
    RIGHT = 2


def legal_moves(stack: Words, buffer: Words, system: str) -> list[Move]:
    """The root gets no head and only the very last word, so legal moves always end in a tree."""
    words = len(stack) - 1
    moves = []
    if buffer:
        moves.append(Move.SHIFT)
    if (system == STANDARD and words >= 2) or (system == HYBRID and words >= 1 and buffer):
        moves.append(Move.LEFT)
    if words >= 2 or (words == 1 and not buffer):
        moves.append(Move.RIGHT)
    return moves


def left_arc(
    below: Position, top: Position, front: Position, system: str
) -> tuple[Position, Position]:
    """The (head, dependent) that LEFT joins, for the network, which rates many states at once."""
    return (top, below) if system == STANDARD else (front, top)


@dataclass(frozen=True)
class State:
    """A parse between two moves."""

    system: str
    length: int
    stack: Words
    buffer: Words
    arcs: tuple[Arc, ...] = ()

    @classmethod
    def first(cls, length: int, system: str) -> "State":
        return cls(system, length, [0], list(range(1, length + 1)))

    @property
    def front(self) -> int:
        """The buffer's first word, or the position after the sentence."""
        return self.length + 1 - len(self.buffer)

    @property
    def focus(self) -> tuple[int, int, int]:
        """The words that the network looks at: below the top, the top, the buffer's first."""
        return self.stack[-2] if len(self.stack) > 1 else 0, self.stack[-1], self.front

    def legal_moves(self) -> list[Move]:
        return legal_moves(self.stack, self.buffer, self.system)

    def after(self, move: Move) -> "State":
        transition = arc_standard.transition if self.system == STANDARD else arc_hybrid.transition
        stack, buffer, arc = transition(self.stack, self.buffer, move.name)
        arcs = (*self.arcs, arc) if arc else self.arcs
        return State(self.system, self.length, stack, buffer, arcs)

    def arc(self, move: Move) -> Arc:
        """The arc that LEFT or RIGHT would add."""
        return self.after(move).arcs[-1]


def gold_moves(heads: Sequence[int], system: str) -> Iterator[tuple[State, Move]]:
    """Each state on the way to a tree without crossing arcs, and the oracle's move there."""
    state = State.first(len(heads), system)
    oracle = arc_standard.oracle if system == STANDARD else arc_hybrid.oracle
    for _turn in range(2 * len(heads)):
        name = oracle(state.stack, state.buffer, heads)
        move = Move.__members__.get(name)
        if move is None or move not in state.legal_moves():  # a learner's oracle may be at work
            message = _("{move!r} is not legal with stack {stack} and buffer {buffer}")
            raise ValueError(message.format(move=name, stack=state.stack, buffer=state.buffer))
        yield state, move
        state = state.after(move)


def lost_arcs(state: State, move: Move, heads: Sequence[int]) -> list[Arc]:
    """The gold arcs that `move` gives up (after Goldberg and Nivre 2013), if none was before."""
    gold = [(heads[word - 1], word) for word in [*state.stack[1:], *state.buffer]]
    if move != Move.SHIFT:
        # The word that leaves has its head settled, and takes no more dependents.
        played = _, leaving = state.arc(move)
        return [arc for arc in gold if leaving in arc and arc != played]
    below, top, front = state.focus
    if state.system == HYBRID:
        # Once shifted, a word can take no dependent from the stack, nor a head below the top.
        joining = [arc for arc in gold if max(arc) == front and min(arc) in state.stack]
        return [arc for arc in joining if arc != (top, front)]
    # A buried word comes back to the top only as the head of what buried it.
    if any(head == top and word >= front for head, word in gold):
        return []
    return [arc for arc in gold if arc in ((top, below), (below, top))]
