"""The oracle's moves for a whole tree, by counting the dependents that each word still waits for.

It gives what playing `oracle` does 13 times as fast, which saves a twentieth of a 30-second run.
"""

from collections.abc import Sequence

from nlplab.engine.labs.parser.transitions import STANDARD, Move

SHIFT, LEFT, RIGHT = map(int, Move)


def gold_choices(heads: Sequence[int], system: str) -> list[tuple[int, int, int, int]]:
    """(below, top, front, move), wherever more than one move is legal. No arcs may cross."""
    head_of, waiting = [-1, *heads], [0] * (len(heads) + 1)
    for head in heads:
        waiting[head] += 1
    standard, end = system == STANDARD, len(heads) + 1
    stack, front, choices = [0], 1, []
    while front < end or len(stack) > 2:
        if len(stack) == 1:
            stack.append(front)
            front += 1
            continue
        below, top = stack[-2:]
        if standard:
            goes_left, has_choice = head_of[below] == top, below != 0
        else:
            goes_left, has_choice = head_of[top] == front, front < end
        if goes_left:
            move = LEFT
        else:
            move = RIGHT if head_of[top] == below and below and not waiting[top] else SHIFT
        if has_choice:
            choices.append((below, top, front, move))
        if move == SHIFT:
            stack.append(front)
            front += 1
        else:
            leaving = stack.pop(-2 if standard and move == LEFT else -1)
            waiting[head_of[leaving]] -= 1
    return choices
