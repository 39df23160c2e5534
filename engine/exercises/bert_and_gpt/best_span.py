"""The best span: where the answer stands

To answer a question, BERT gives each piece of the passage two logits: one for
the answer starting there, and one for it ending there. A span from `first` to
`last`, both included, scores

    start_logits[first] + end_logits[last]

It may be a single piece. It may not end before it starts, or have more than
`max_length` pieces. The logits are two lists of floats, equally long and not
empty, and `max_length` is at least 1. Return (first, last) of the best span,
counting from 0. If several are the best, return any of them.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from nlplab.engine.exercises.comparing import shown
from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise, Function, WrongError, call
from nlplab.engine.exercises.findings import Difference, Grids
from nlplab.engine.labs.finetune.tasks.spans import best_span
from nlplab.engine.messages import _

SKELETON = '''
def best_span(start_logits, end_logits, max_length):
    """Returns (first, last)."""
    raise NotImplementedError
'''
HINTS = [
    "The best start and the best end, each taken alone, need not make a span. Score them in pairs.",
    "A span from first to last has last - first + 1 pieces. All the scores may be below 0.",
    "For each first, try every last from first itself up to the limit or the passage's end, "
    "whichever comes sooner. Keep the best so far, starting from minus infinity.",
]
Span = tuple[int, int]


@dataclass(frozen=True)
class Found:
    span: Span
    pieces: int


def generate(dice: Dice) -> Arguments:
    """With one best span, any way to settle ties passes, and a mistake has just one result."""
    pieces, offset = dice.size(1, 10), dice.pick(0, 0, -8)
    starts, ends = (4 * dice.numbers(pieces) + offset for _ in range(2))
    dice.require(len({start + end for start in starts for end in ends}) == pieces**2)
    return {
        "start_logits": starts.tolist(),
        "end_logits": ends.tolist(),
        "max_length": dice.pick(dice.size(1, 4), dice.size(1, 12)),
    }


def run(function: Function, arguments: Arguments) -> Found:
    result = call(function, arguments)
    try:
        first, last = map(operator.index, result)
    except (TypeError, ValueError):
        raise WrongError(
            _("The result is {result}, and should be two ints.", result=shown(result))
        ) from None
    return Found((first, last), len(arguments["start_logits"]))


def compare(yours: Found, right: Found) -> Difference | None:
    if yours == right:
        return None
    mine, wanted = (
        [[float(piece == end) for piece in range(right.pieces)] for end in found.span]
        for found in (yours, right)
    )
    wrong = [[*map(operator.ne, *rows)] for rows in zip(mine, wanted, strict=True)]
    picture = Grids(mine, wanted, wrong, _("the span's ends"), ["first", "last"])
    return Difference(
        _("The span is {yours}, and should be {right}.", yours=yours.span, right=right.span),
        picture,
    )


EXERCISE = Exercise(best_span, generate, run=run, compare=compare, tries=200)
right = best_span.plain


@dataclass(frozen=True)
class Choice:
    """Each default is right. `allowed` is given a span's length, and the limit."""

    allowed: Callable[[int, int], bool] = lambda length, limit: 1 <= length <= limit
    score: Callable[[float, float], float] = operator.add
    floor: float = float("-inf")
    unseen: int = 0  # pieces at the end

    def __call__(self, starts: Sequence[float], ends: Sequence[float], limit: int) -> Span:
        scores = {
            (first, last): self.score(starts[first], ends[last])
            for first, last in product(range(len(starts) - self.unseen), repeat=2)
            if self.allowed(last - first + 1, limit)
        }
        scores = {span: score for span, score in scores.items() if score > self.floor}
        return max(scores, key=scores.__getitem__, default=(0, 0))


EXERCISE.mistakes_named(
    "ends-before-it-starts",
    "You allow an end that lies before the start. "
    "The best start and the best end need not make a span together.",
    Choice(lambda length, limit: True),
    Choice(lambda length, limit: length <= limit),
    Choice(lambda length, limit: abs(length - 1) < limit),
)
EXERCISE.mistakes_named(
    "length-ignored",
    "Your span can be as long as it likes. A long one is seldom an answer, hence `max_length`.",
    Choice(lambda length, limit: length >= 1),
)
EXERCISE.mistakes_named(
    "length-off-by-one",
    "Your longest span is one piece off the limit. Both `first` and `last` belong to the span.",
    Choice(lambda length, limit: 1 <= length <= limit + 1),
    Choice(lambda length, limit: 1 <= length < limit),
)
EXERCISE.mistakes_named(
    "single-piece-missed",
    "You never choose a span of one piece. Many answers are one word.",
    Choice(lambda length, limit: 2 <= length <= limit),
    Choice(lambda length, limit: 2 <= length <= limit + 1),
)
EXERCISE.mistakes_named(
    "last-piece-missed",
    "Your spans never reach the passage's last piece. Look at where your ranges stop.",
    Choice(unseen=1),
)
EXERCISE.mistakes_named(
    "negative-scores-missed",
    "When every span's score is low, you find none. Logits can be any numbers.",
    Choice(floor=0),
    Choice(floor=-1),
)
EXERCISE.mistakes_named(
    "logits-multiplied",
    "You multiply the logits, so two very low ones make a high score. "
    "It is probabilities that multiply, and logits are their logarithms.",
    Choice(score=operator.mul),
)


@EXERCISE.mistake(
    "start-chosen-first",
    "You settle on the best start, and only then look for an end. "
    "A slightly worse start may have a much better end.",
)
def greedily(starts: list[float], ends: list[float], limit: int) -> Span:
    first = starts.index(max(starts))
    return first, ends.index(max(ends[first : first + limit]))


@EXERCISE.mistake("start-chosen-first")
def greedily_at_any_length(starts: list[float], ends: list[float], limit: int) -> Span:
    return greedily(starts, ends, len(ends))


@EXERCISE.mistake(
    "end-not-included",
    "The span is right, but your `last` is the piece after it. Here both ends belong to the span.",
)
def as_a_slice(starts: list[float], ends: list[float], limit: int) -> Span:
    first, last = right(starts, ends, limit)
    return first, last + 1
