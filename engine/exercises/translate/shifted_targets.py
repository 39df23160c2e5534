"""Shifted targets: what a decoder reads in training

With teacher forcing, a decoder predicts each token of the right translation
from the right tokens before it. So at each position it reads the target's
previous token, and at the first position the token `begin`:

    target   the   cat   END   pad
    result   begin the   cat   pad

`target` is a torch tensor of ids, (batch, length). Each row has at least one
token, and then perhaps padding. `begin` and `pad` are ints. Return a new
tensor of ids with the same shape. Where the target is `pad` there is nothing
to predict, and the result is `pad` too.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise, Function
from nlplab.engine.exercises.labelling import with_axes
from nlplab.engine.nn.teacher_forcing import shift_right

SKELETON = '''
import torch


def shift_right(target, begin, pad):
    """(batch, length) -> (batch, length)"""
    raise NotImplementedError
'''
HINTS = [
    "A row gains a token at the front and keeps its length. Which token does it lose?",
    "Join a column of `begin` to all the target's columns but one. Then look at a padded row.",
    "The shift moves a short row's last token onto its first pad. Put `pad` back wherever "
    "target == pad.",
]


def generate(dice: Dice) -> Arguments:
    batch, length = dice.size(1, 4), dice.size(1, 7)
    begin, pad = dice.pick((1, 0), (2, 1), (0, 3))
    target = dice.random.integers(4, 10, (batch, length))
    for row in target:
        row[dice.random.integers(1, length + 1) :] = pad
    return {"target": torch.tensor(target), "begin": begin, "pad": pad}


EXERCISE = Exercise(shift_right, generate, compare=with_axes("row", ""), tries=40)
right = shift_right.plain


def _after(begin: int, rest: Tensor) -> Tensor:
    return torch.cat([torch.full((len(rest), 1), begin), rest], 1)


def _padded_or_not(shift: Callable[[Tensor, int], Tensor]) -> list[Function]:
    return [
        lambda target, begin, pad: shift(target, begin).masked_fill(target == pad, pad),
        lambda target, begin, pad: shift(target, begin),
    ]


EXERCISE.mistakes_named(
    "not-shifted",
    "The tokens stay where they were, so each position reads the one that it has to predict. "
    "A model trained so learns only to copy.",
    *_padded_or_not(lambda target, begin: _after(begin, target[:, 1:])),
    lambda target, begin, pad: target,
)
EXERCISE.mistakes_named(
    "shifted-left",
    "Each position reads the token after its own. A decoder can only read what is already written.",
    *_padded_or_not(lambda target, begin: _after(begin, target[:, 1:]).roll(-1, 1)),
    *_padded_or_not(lambda target, begin: _after(begin, target.roll(-1, 1)[:, 1:])),
    lambda target, begin, pad: _after(pad, target[:, 1:]).roll(-1, 1),
)
EXERCISE.mistakes_named(
    "wrong-first-token",
    "The shift is right, but the first position does not read `begin`. "
    "When the model translates, that is all that it has to start from.",
    *_padded_or_not(lambda target, begin: target.roll(1, 1)),
    lambda target, begin, pad: right(target, 0, pad),
    lambda target, begin, pad: right(target, pad, pad),
)
EXERCISE.mistakes_named(
    "last-token-kept",
    "In a padded row, the sentence's last token has moved onto the padding. "
    "Nothing is predicted after it, so nothing should read it.",
    lambda target, begin, pad: _after(begin, target[:, :-1]),
)
EXERCISE.mistakes_named(
    "one-too-long",
    "Your rows gain a token and lose none. There must be one input for each token to predict.",
    lambda target, begin, pad: _after(begin, target),
)
EXERCISE.mistakes_named(
    "pad-assumed-zero",
    "You take the id 0 for the padding. In many vocabularies it has another id.",
    lambda target, begin, pad: right(target, begin, 0),
    lambda target, begin, pad: right(target, begin, pad).masked_fill(target == pad, 0),
)
EXERCISE.mistakes_named(
    "not-integers",
    "The ids are right, but they have become floats. An embedding can look up only integers.",
    lambda target, begin, pad: right(target, begin, pad).float(),
)
