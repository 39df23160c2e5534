"""Transitions: one move of an arc-standard parser

Words are numbered from 1, and 0 is the root. `stack` is a list with the root
first and the top last. `buffer` lists the words that wait, the next one first.

    "SHIFT"  moves the next word from the buffer to the top of the stack.
    "LEFT"   makes the top word the head of the word below it.
    "RIGHT"  makes the word below the top the head of the top word.

A word that gets its head leaves the stack. `move` is always legal.

Return (stack, buffer, arc) after the move. The arc is the pair (head,
dependent), or None for a shift. Leave the lists that you were given unchanged.
"""

from typing import Any

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise
from nlplab.engine.exercises.labelling import part_by_part
from nlplab.engine.labs.parser.arc_standard import Words, transition
from nlplab.engine.labs.parser.transitions import STANDARD, legal_moves

SKELETON = '''
def transition(stack, buffer, move):
    """-> (stack, buffer, arc)"""
    raise NotImplementedError
'''
HINTS = [
    'Parse "dogs bark" on paper: SHIFT, SHIFT, LEFT, RIGHT. Write the stack after each move.',
    "LEFT and RIGHT are named for the way in which the arrow points, from head to dependent. Both "
    "look only at stack[-2] and stack[-1].",
    "Slices and + make new lists. LEFT keeps stack[:-2] and the top, and RIGHT keeps stack[:-1].",
]


def generate(dice: Dice) -> Arguments:
    stacked, waiting, gone = dice.size(0, 5), dice.size(0, 4), dice.size(0, 4)
    read = stacked + gone
    dice.require(stacked or (waiting and not gone))
    stack = [0, *sorted((dice.random.permutation(read)[:stacked] + 1).tolist())]
    buffer = list(range(read + 1, read + 1 + waiting))
    move = dice.pick(*legal_moves(stack, buffer, STANDARD))
    return {"stack": stack, "buffer": buffer, "move": move.name}


EXERCISE = Exercise(transition, generate, compare=part_by_part(stack=(), buffer=(), arc=()))


def _with_slip(slip: str, stack: Words, buffer: Words, move: str) -> Any:
    if move == "SHIFT":
        shifts = {
            "from the end": ([*stack, buffer[-1]], buffer[:-1]),
            "end removed": ([*stack, buffer[0]], buffer[:-1]),
            "to the bottom": ([buffer[0], *stack], buffer[1:]),
            "buffer kept": ([*stack, buffer[0]], buffer),
        }
        return *shifts.get(slip, ([*stack, buffer[0]], buffer[1:])), None
    *rest, below, top = stack
    if move == "LEFT" and slip == "hybrid":
        return stack[:-1], buffer, (buffer[0], top)
    head, dependent = (top, below) if (move == "LEFT") != (slip == "swapped") else (below, top)
    kept = {"head leaves": [dependent], "top leaves": [below], "below leaves": [top]}
    kept |= {"both stay": [below, top], "both leave": []}
    arcs = {"reversed": (dependent, head), "in order": (below, top), "top first": (top, below)}
    arcs |= {"places": (stack.index(head), stack.index(dependent))}
    return rest + kept.get(slip, [head]), buffer, arcs.get(slip, (head, dependent))


EXERCISE.slips(
    _with_slip,
    {
        "arc-reversed": (
            "The right word leaves the stack, but your arc makes it the head. "
            "Check the order within the pair, for both moves.",
            *("reversed", "in order", "top first"),
        ),
        "left-and-right-swapped": (
            "Your LEFT does what RIGHT should, and the other way round. "
            "A move is named for the side on which the dependent stands.",
            "swapped",
        ),
        "wrong-word-leaves": (
            "Your arcs are right, but a head can be the word that leaves the stack. "
            "Which of the two may still be needed for another arc?",
            *("head leaves", "top leaves", "below leaves", "both leave"),
        ),
        "word-stays": (
            "A word stays where it was after its move, so the parse would never end. "
            "Each move takes one word away from somewhere.",
            *("both stay", "buffer kept"),
        ),
        "wrong-end": (
            "Your SHIFT works at the wrong end of a list. "
            "The stack and the buffer face each other, like the two halves of the sentence.",
            *("from the end", "end removed", "to the bottom"),
        ),
        "head-from-the-buffer": (
            "Your LEFT takes its head from the buffer, as other transition systems do. "
            "In arc-standard an arc joins two words of the stack.",
            "hybrid",
        ),
        "places-for-words": (
            "Your arc holds places in the stack. "
            "Once a word has left, those are no longer the words' numbers.",
            "places",
        ),
    },
)
