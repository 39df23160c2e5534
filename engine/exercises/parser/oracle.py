"""The oracle: which move leads to the right tree?

A parser learns from the moves that build each gold tree. Words are numbered
from 1, and 0 is the root; word w has the head `heads[w - 1]`. One word has the
root as its head, and no arcs cross.

`stack` has the root first and the top last, and `buffer` the next word first.
A parse begins with [0] and [1, 2, ...], and ends with [0] and [].

    "SHIFT"  moves the next word from the buffer to the top of the stack.
    "LEFT"   makes the top word the head of the word below it (never the root).
    "RIGHT"  makes the word below the top the head of the top word.

A word that gets its head leaves the stack. Return one of these three strings,
and leave the lists unchanged. You are asked again after each move of yours,
until the parse ends. Any moves that build the gold tree are right.
"""

from dataclasses import dataclass, field
from functools import partial

from nlplab.engine.exercises.comparing import shown
from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise, Function, WrongError
from nlplab.engine.exercises.findings import Difference, Trees
from nlplab.engine.labs.parser.arc_standard import Words, oracle
from nlplab.engine.labs.parser.transitions import STANDARD, Move, State, lost_arcs
from nlplab.engine.messages import _

SKELETON = '''
def oracle(stack, buffer, heads):
    """-> "SHIFT", "LEFT" or "RIGHT"."""
    raise NotImplementedError
'''
HINTS = [
    "An arc may be made only if the gold tree has it. Is that enough? Try heads = [0, 1, 2].",
    "A word that has left the stack can get no more dependents. Where might the top word's "
    "missing dependents still be?",
    "LEFT if the word below the top is not the root, and its head is the top. RIGHT if the top's "
    "head is the word below, and no word in the buffer has the top as its head. Otherwise SHIFT.",
]


def generate(dice: Dice) -> Arguments:
    heads = [0] * dice.size(1, 12)

    def grow(first: int, last: int, head: int) -> None:
        """One subtree over these words."""
        word = int(dice.random.integers(first, last + 1))
        heads[word - 1] = head
        for start, end in ((first, word - 1), (word + 1, last)):
            while start <= end:
                cut = int(dice.random.integers(start, end + 1))
                grow(start, cut, word)
                start = cut + 1

    grow(1, len(heads), 0)
    return {"heads": heads}


@dataclass(frozen=True)
class Parse:
    """Up to its end, or to the first move after which the gold tree is out of reach."""

    built: list[int | None] = field(compare=False)
    fault: str = ""


def run(function: Function, arguments: Arguments) -> Parse:
    heads = list(arguments["heads"])
    state, fault = State.first(len(heads), STANDARD), ""
    while state.legal_moves() and not fault:
        lists = list(state.stack), list(state.buffer)
        name = function(*lists, arguments["heads"])

        if lists != (state.stack, state.buffer):
            raise WrongError(_in(state, _("it changes a list that its caller still needs.")))
        if not isinstance(name, str) or name not in Move.__members__:
            cause = _("it returns {move}, not 'SHIFT', 'LEFT' or 'RIGHT'.", move=shown(name))
            raise WrongError(_in(state, cause))
        if Move[name] not in state.legal_moves() and (name != "RIGHT" or len(state.stack) < 2):
            fault = _in(state, _("{move} is not possible.", move=name))
            break
        if lost := lost_arcs(state, Move[name], heads):
            arc = "{} → {}".format(*lost[0])
            fault = _in(state, _("{move} loses the arc {arc}.", move=name, arc=arc))
        state = state.after(Move[name])
    found = {word: head for head, word in state.arcs}
    return Parse([found.get(word) for word in range(1, len(heads) + 1)], fault)


def _in(state: State, fault: str) -> str:
    message = _("With stack {stack} and buffer {buffer}, {fault}")
    return message.format(stack=state.stack, buffer=state.buffer, fault=fault)


def compare(yours: Parse, right: Parse) -> Difference | None:
    if yours == right and (yours.fault or yours.built == right.built):
        return None
    words = [f"w{word}" for word in range(1, len(right.built) + 1)]
    message = yours.fault or _("Its moves build another tree.")
    return Difference(message, Trees(words, yours.built, right.built, _("so far")))


EXERCISE = Exercise(oracle, generate, run=run, compare=compare, tries=150)


def _with_slip(slip: str, stack: Words, buffer: Words, heads: Words, last: str = "SHIFT") -> str:
    """`last` is its move when it finds none and the buffer is empty."""
    if len(stack) == 1 or (buffer and slip == "shifts first"):
        return "SHIFT"
    below, top = stack[-2:]

    def head_of(word: int) -> int:
        return heads[word if slip == "from 0" else word - 1]

    left = (below != 0 or slip == "root unguarded") and head_of(below) == top
    if slip == "hybrid":
        left = bool(buffer) and head_of(top) == buffer[0]
    looked_at = {"no wait": [], "next only": buffer[:1], "stack": stack[1:]}.get(slip, buffer)
    if slip == "only the root waits" and below != 0:
        looked_at = []
    awaited = below if slip == "below's" else top
    waits = {"any buffer": [bool(buffer)], "ever": [top in heads]}
    to_come = (head_of(word) == awaited for word in looked_at)
    if left:
        return "RIGHT" if slip == "swapped" else "LEFT"
    if head_of(top) == below and not any(waits.get(slip, to_come)):
        return "LEFT" if slip == "swapped" else "RIGHT"
    return "SHIFT" if buffer else last


SLIPS: dict[str, tuple[str, ...]] = {
    "right-too-early": (
        "You attach the top word as soon as its head is below it, and it leaves the stack. "
        "Some of the tree's other arcs still needed it there.",
        *("no wait", "only the root waits", "stack"),
    ),
    "looks-one-word-ahead": (
        "You hold RIGHT back for the buffer's first word, but for no other. "
        "A dependent can stand a long way from its head.",
        "next only",
    ),
    "waits-too-long": (
        "You hold back an arc that is ready, and then the moment for it is gone. "
        "Only one thing is worth waiting for, and only while it is still to come.",
        *("any buffer", "ever", "shifts first"),
    ),
    "waits-for-the-wrong-word": (
        "Before RIGHT you look for the dependents of the word that stays. "
        "Which of the two is about to lose its chance?",
        "below's",
    ),
    "root-given-a-head": (
        "You look up the root's head, and Python hands you the last word's. "
        "The root has no place in `heads`.",
        "root unguarded",
    ),
    "heads-off-by-one": (
        "You read each word's head from its neighbour's place. "
        "Words count from 1, and lists do not.",
        "from 0",
    ),
    "left-and-right-swapped": (
        "You find the right arcs, and call each by the other move's name. "
        "A move is named for the side on which the dependent stands.",
        "swapped",
    ),
    "head-from-the-buffer": (
        "Your LEFT looks for its head in the buffer, as other transition systems do. "
        "In arc-standard an arc joins two words of the stack.",
        "hybrid",
    ),
}
EXERCISE.slips(_with_slip, SLIPS)
EXERCISE.slips(partial(_with_slip, last="RIGHT"), SLIPS)
