"""Multi-head attention: several looks at once

Cut every vector into `heads` slices of equal width: head 0 has the first
slice, head 1 the next. Each head does attention with its own slices alone,
so its scores are divided by the square root of a slice's width. Then the
heads' results are joined again, in the same order.

    query       (batch, queries, width)
    key, value  (batch, keys, width)
    result      (batch, queries, width)

All are torch tensors, and already projected: there are no weights here.
`heads` divides `width`. `mask` is None, or a boolean tensor that broadcasts
to (batch, heads, queries, keys) and is True where a query may look. Every
query may look somewhere. You may use your `attention`, or torch's
scaled_dot_product_attention.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise
from nlplab.engine.exercises.labelling import with_axes
from nlplab.engine.exercises.translate.wrong_attention import (
    MASKINGS,
    RIGHT,
    Attention,
    any_mask,
    filled,
    inverted,
    unmasked,
)
from nlplab.engine.nn.attention import multi_head_attention, split_heads

SKELETON = '''
import math

import torch


def multi_head_attention(query, key, value, mask, heads):
    """Returns (batch, queries, width)."""
    raise NotImplementedError
'''
HINTS = [
    "Attention treats the heads as it treats the batch. Give them an axis of their own.",
    "reshape can cut one axis in two, or join two neighbours. It cannot change the axes' order.",
    "Reshape to (batch, length, heads, width // heads) and exchange the middle axes. After the "
    "attention, undo both steps, the later one first.",
]


def generate(dice: Dice) -> Arguments:
    batch, heads, keys = dice.size(1, 3), dice.size(1, 4), dice.size(1, 5)
    queries, width = dice.pick(dice.size(1, 5), keys), heads * dice.size(1, 4)
    return {
        "query": dice.tensor(batch, queries, width),
        "key": dice.tensor(batch, keys, width),
        "value": dice.tensor(batch, keys, width),
        "mask": any_mask(dice, (batch, heads, queries, keys), fewest_axes=2),  # as torch needs
        "heads": heads,
    }


EXERCISE = Exercise(
    multi_head_attention,
    generate,
    ready_made=("multi_head_attention_forward", "_native_multi_head_attention"),
    compare=with_axes("query", ""),
    tries=50,
)


def _viewed_apart(x: Tensor, heads: int) -> Tensor:
    return x.reshape(len(x), heads, x.size(1), -1)


def _viewed_together(mixed: Tensor) -> Tensor:
    return mixed.reshape(len(mixed), mixed.size(2), -1)


def _dealt_out(x: Tensor, heads: int) -> Tensor:
    return x.reshape(*x.shape[:2], -1, heads).permute(0, 3, 1, 2)


def _interleaved(mixed: Tensor) -> Tensor:
    return mixed.permute(0, 2, 3, 1).flatten(2)


@dataclass(frozen=True)
class Heads:
    """Each default is right."""

    attend: Attention = RIGHT
    split: Callable[[Tensor, int], Tensor] = split_heads
    join: Callable[[Tensor], Tensor] = lambda mixed: mixed.transpose(1, 2).flatten(2)

    def __call__(
        self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, heads: int
    ) -> Tensor:
        query, key, value = (self.split(each, heads) for each in (query, key, value))
        return self.join(self.attend(query, key, value, mask))


WRONG_SPLITS = Heads(split=_viewed_apart, join=_viewed_together), Heads(split=_viewed_apart)
EXERCISE.mistakes_named(
    "split-without-transpose",
    "Your heads have the right shape, but each holds whole tokens' numbers, not a slice of every "
    "token. view and reshape keep the numbers in their order, and never exchange two axes.",
    *WRONG_SPLITS,
)
EXERCISE.mistakes_named(
    "joined-without-transpose",
    "Each head's result is right, but joining them puts one query's numbers into another's row. "
    "The way back has to undo every step of the way there.",
    Heads(join=_viewed_together),
)
EXERCISE.mistakes_named(
    "heads-interleaved",
    "The numbers of a vector go to the heads in turn, as cards are dealt. "
    "Each head should have one unbroken slice.",
    Heads(split=_dealt_out, join=_interleaved),
    Heads(split=_dealt_out),
    Heads(join=_interleaved),
)
EXERCISE.mistakes_named(
    "scaled-by-wrong-width",
    "The scores are scaled for the whole vector's width. "
    "How many terms does one head's dot product have?",
    Heads(Attention(divisor=lambda query, value: math.sqrt(query.size(1) * query.size(-1)))),
)
EXERCISE.mistakes_named(
    "no-scaling",
    "Your scores are the bare dot products. Each head needs the whole of ordinary attention.",
    Heads(Attention(divisor=lambda query, value: 1)),
)
EXERCISE.mistakes_named(
    "wrong-scale",
    "The scores are scaled, but by the wrong amount. Read again what they are divided by.",
    Heads(Attention(divisor=lambda query, value: query.size(-1))),
    Heads(Attention(divisor=lambda query, value: math.sqrt(query.size(1)))),
)
EXERCISE.mistakes_named(
    "one-head",
    "Every slice is mixed with the same weights, those of the whole vectors. "
    "Each head should have weights of its own.",
    Heads(split=lambda x, heads: x[:, None]),
)
EXERCISE.mistakes_named(
    "mask-ignored",
    "The mask has no effect on your result. Does it reach the scores of each head?",
    Heads(Attention(masking=unmasked)),
)
EXERCISE.mistakes_named(
    "mask-inverted",
    "Each query looks at just the keys that it may not see. Read again what True means here.",
    *(Heads(Attention(masking=inverted(masking))) for masking in MASKINGS),
    Heads(Attention(masking=inverted(MASKINGS[0]), softmax=lambda s: s.softmax(-1).nan_to_num())),
)
EXERCISE.mistakes_named(
    "mask-multiplied",
    "A forbidden key gets a score of 0, and softmax gives that a weight like any other. "
    "It is the weight that has to be 0.",
    Heads(Attention(masking=filled(0))),
)
EXERCISE.mistakes_named(
    "wrong-axis",
    "Your weights sum to 1, but not for each query. Which axis of the scores counts the keys?",
    *(Heads(Attention(masking=each, softmax=lambda s: s.softmax(2))) for each in MASKINGS[:2]),
    *(Heads(Attention(masking=each, softmax=lambda s: s.softmax(1))) for each in MASKINGS[:2]),
)
