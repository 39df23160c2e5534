"""The padding mask: sentences of different lengths

The shorter sentences of a batch are filled up with the token `pad`. It means
nothing, so no query may look at it.

`tokens` is a torch tensor of ids, (batch, length), and `pad` is an int.
Padding may stand anywhere in a row. Return a boolean tensor that is True for
the keys at which a query may look. Give it the shape (batch, 1, 1, length),
so that it broadcasts to the scores, (batch, heads, queries, keys).
"""

import torch
from torch import Tensor

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise
from nlplab.engine.exercises.labelling import with_axes
from nlplab.engine.nn.masks import padding_mask

SKELETON = '''
import torch


def padding_mask(tokens, pad):
    """(batch, length) -> booleans, (batch, 1, 1, length)"""
    raise NotImplementedError
'''
HINTS = [
    "Whether a key may be seen depends on its own token, and not on the head or the query.",
    "Comparing a tensor with a number gives booleans of the same shape.",
    "Indexing with None, or unsqueeze, adds an axis of size 1. You need two, in the middle.",
]


def generate(dice: Dice) -> Arguments:
    batch, length, pad = dice.size(1, 4), dice.size(1, 7), dice.pick(0, 1, 3)
    tokens = dice.random.integers(0, 5, (batch, length))
    for row in tokens:
        row[dice.random.integers(1, length + 1) :] = pad
    dice.require((tokens != pad).any(1).all())
    return {"tokens": torch.tensor(tokens), "pad": pad}


EXERCISE = Exercise(padding_mask, generate, compare=with_axes("query", "key"), tries=30)
right = padding_mask.plain

EXERCISE.mistakes_named(
    "mask-inverted",
    "Your mask is True just at the padding. Read again what True means here.",
    lambda tokens, pad: ~right(tokens, pad),
)
EXERCISE.mistakes_named(
    "pad-assumed-zero",
    "You take the id 0 for the padding. In many vocabularies it has another id.",
    lambda tokens, pad: right(tokens, 0),
)
EXERCISE.mistakes_named(
    "axes-missing",
    "The right keys are marked, but broadcasting lines axes up from the right. "
    "Your batch axis would meet the scores' heads or queries.",
    lambda tokens, pad: tokens != pad,
    lambda tokens, pad: (tokens != pad)[:, None],
)
EXERCISE.mistakes_named(
    "queries-masked",
    "Your mask stops the padding from looking, and leaves such a query nothing for its softmax. "
    "What matters is that nothing looks at the padding.",
    lambda tokens, pad: right(tokens, pad).mT,
    lambda tokens, pad: right(tokens, pad).mT & right(tokens, pad),
)
EXERCISE.mistakes_named(
    "not-boolean",
    "The right keys are marked, but with numbers. "
    "torch adds a mask of floats to the scores, and ~ does not turn an integer 1 into 0.",
    lambda tokens, pad: right(tokens, pad).float(),
    lambda tokens, pad: right(tokens, pad).long(),
)


@EXERCISE.mistake(
    "padding-assumed-last",
    "Your mask is right only if all the padding comes after the sentence. "
    "A batch of prompts is padded at the front.",
)
def by_lengths(tokens: Tensor, pad: int) -> Tensor:
    return torch.arange(tokens.size(1)) < right(tokens, pad).sum(-1, keepdim=True)
