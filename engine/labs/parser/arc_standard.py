"""Arc-standard (Nivre 2004), the transition system that CS224n teaches, and its oracle.

Words wait in a buffer and pass over a stack, whose bottom is the root, word 0.

    SHIFT  moves the buffer's first word onto the stack.
    LEFT   makes the top word the head of the word below it, which leaves the stack.
    RIGHT  makes the word below the top the head of the top word, which leaves the stack.

In a gold tree, word w has the head `heads[w - 1]`.
"""

from collections.abc import Sequence

from nlplab.engine.versions import Replaceable

Arc = tuple[int, int]  # (head, dependent)
Words = list[int]


@Replaceable
def transition(stack: Words, buffer: Words, move: str) -> tuple[Words, Words, Arc | None]:
    """The stack and the buffer after a legal move, and the arc that it adds."""
    if move == "SHIFT":
        return [*stack, buffer[0]], buffer[1:], None
    *rest, below, top = stack
    if move == "LEFT":
        return [*rest, top], buffer, (top, below)
    return [*rest, below], buffer, (below, top)


@Replaceable
def oracle(stack: Words, buffer: Words, heads: Sequence[int]) -> str:
    """A move towards the gold tree, which has no crossing arcs, if only such were played so far."""
    if len(stack) == 1:
        return "SHIFT"
    below, top = stack[-2:]
    if below != 0 and heads[below - 1] == top:
        return "LEFT"
    # A word that has left the stack takes no more dependents, so RIGHT must wait for them.
    if heads[top - 1] == below and all(heads[word - 1] != top for word in buffer):
        return "RIGHT"
    return "SHIFT"
