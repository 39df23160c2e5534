"""Building a tree by moves: the transition systems, and the oracle that knows the right move.

Words wait in a buffer and pass over a stack, whose bottom is the root, word 0. In arc-standard
(Nivre 2004), the system that CS224n teaches:

    SHIFT  moves the buffer's first word onto the stack.
    LEFT   makes the top word the head of the word below it, which leaves the stack.
    RIGHT  makes the word below the top the head of the top word, which leaves the stack.

Arc-hybrid (Kuhlmann, Gómez-Rodríguez and Satta 2011) differs in one move:

    LEFT   makes the buffer's first word the head of the top word, which leaves the stack.

Every word is shifted once and leaves once, so n words take 2n moves. In a gold tree, word w has
the head `heads[w - 1]`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

from nlplab.engine.versions import Replaceable

STANDARD, HYBRID = SYSTEMS = ("arc-standard", "arc-hybrid")

Arc = tuple[int, int]  # (head, dependent)
Words = list[int]
Position = TypeVar("Position")  # of one word, or an array of them


class Move(IntEnum):
    SHIFT = 0
    LEFT = 1
    RIGHT = 2


@Replaceable
def legal_moves(stack: Words, buffer: Words, system: str = STANDARD) -> list[Move]:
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


@Replaceable
def transition(
    stack: Words, buffer: Words, move: Move, system: str = STANDARD
) -> tuple[Words, Words, Arc | None]:
    """The stack and the buffer after a legal move, and the arc that it adds."""
    if move == Move.SHIFT:
        return [*stack, buffer[0]], buffer[1:], None
    *rest, below, top = stack
    if move == Move.RIGHT:
        return [*rest, below], buffer, (below, top)
    if system == STANDARD:
        return [*rest, top], buffer, (top, below)
    return [*rest, below], buffer, (buffer[0], top)


@Replaceable
def oracle(stack: Words, buffer: Words, heads: Sequence[int], system: str = STANDARD) -> Move:
    """A move towards the gold tree, which has no crossing arcs, if only such were played so far."""
    if len(stack) == 1:
        return Move.SHIFT
    below, top = stack[-2:]
    if system == STANDARD and below != 0 and heads[below - 1] == top:
        return Move.LEFT
    if system == HYBRID and buffer and heads[top - 1] == buffer[0]:
        return Move.LEFT
    # A word that has left the stack takes no more dependents, so RIGHT must wait for them.
    if heads[top - 1] == below and all(heads[word - 1] != top for word in buffer):
        return Move.RIGHT
    return Move.SHIFT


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
        stack, buffer, arc = transition(self.stack, self.buffer, move, self.system)
        arcs = (*self.arcs, arc) if arc else self.arcs
        return State(self.system, self.length, stack, buffer, arcs)

    def arc(self, move: Move) -> Arc:
        """The arc that LEFT or RIGHT would add."""
        return self.after(move).arcs[-1]


def gold_moves(heads: Sequence[int], system: str) -> Iterator[tuple[State, Move]]:
    """Each state on the way to a tree without crossing arcs, and the oracle's move there."""
    state = State.first(len(heads), system)
    for _ in range(2 * len(heads)):
        move = oracle(state.stack, state.buffer, heads, system)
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
