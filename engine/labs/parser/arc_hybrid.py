"""Arc-hybrid (Kuhlmann, Gómez-Rodríguez and Satta 2011), which is arc-standard but for one move:

LEFT makes the buffer's first word the head of the top word, which leaves the stack.
"""

from collections.abc import Sequence

from nlplab.engine.labs.parser import arc_standard
from nlplab.engine.labs.parser.arc_standard import Arc, Words


def transition(stack: Words, buffer: Words, move: str) -> tuple[Words, Words, Arc | None]:
    if move == "LEFT":
        return stack[:-1], buffer, (buffer[0], stack[-1])
    return arc_standard.transition.plain(stack, buffer, move)


def oracle(stack: Words, buffer: Words, heads: Sequence[int]) -> str:
    if len(stack) > 1 and buffer and heads[stack[-1] - 1] == buffer[0]:
        return "LEFT"
    # Never its LEFT: a word has left the stack before a head on its right is shifted.
    return arc_standard.oracle.plain(stack, buffer, heads)
