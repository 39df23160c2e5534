"""Attention: a weighted mean of values

Each query scores every key, and takes a mean of the keys' values, weighted by
the softmax of its scores. A score is the dot product of the query and the
key, divided by the square root of their width.

    query   (batch, heads, queries, width)
    key     (batch, heads, keys, width)
    value   (batch, heads, keys, value width)
    result  (batch, heads, queries, value width)

All are torch tensors. `mask` is None, or a boolean tensor that broadcasts to
the scores, (batch, heads, queries, keys). It is True where a query may look;
the other keys take no part in that query's softmax. Every query may look
somewhere. Scores can reach thousands. You may use torch's softmax.
"""

import math
from dataclasses import replace
from functools import partial

import torch
from torch import Tensor

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise
from nlplab.engine.exercises.labelling import with_axes
from nlplab.engine.exercises.translate.wrong_attention import (
    MASKINGS,
    Attention,
    added,
    any_mask,
    filled,
    inverted,
    unmasked,
)
from nlplab.engine.nn.attention import attention

SKELETON = '''
import math

import torch


def attention(query, key, value, mask):
    """Returns (batch, heads, queries, value width)."""
    raise NotImplementedError
'''
HINTS = [
    "There are four steps: scores, mask, weights, mean. Write down the shape after each one.",
    "@ multiplies the last two axes and keeps the others, so one product gives every score. "
    "Which score gets a weight of exactly 0 from softmax?",
    "Multiply the queries by the transposed keys, and scale. masked_fill returns a copy with -inf "
    "where its mask is True. Then take the softmax over the keys, and multiply by the values.",
]


def generate(dice: Dice) -> Arguments:
    batch, heads, keys, width = dice.size(1, 3), dice.size(1, 3), dice.size(1, 6), dice.size(1, 7)
    queries = dice.pick(dice.size(1, 5), keys)
    value_width = dice.pick(dice.size(1, 4), width)
    return {
        "query": dice.tensor(batch, heads, queries, width) * dice.pick(1, 1, 1, 2, 512),
        "key": dice.tensor(batch, heads, keys, width),
        "value": dice.tensor(batch, heads, keys, value_width),
        "mask": any_mask(dice, (batch, heads, queries, keys)),
    }


EXERCISE = Exercise(
    attention,
    generate,
    ready_made=(
        "scaled_dot_product_attention",
        "_scaled_dot_product_attention_math",
        "multi_head_attention_forward",
        "flex_attention",
    ),
    compare=with_axes("query", ""),
    tries=60,
)


def _along(axis: int, scores: Tensor) -> Tensor:
    return scores.softmax(axis)


def _over_all(scores: Tensor) -> Tensor:
    return scores.flatten(2).softmax(-1).view_as(scores)


def _unshifted(dtype: torch.dtype, scores: Tensor) -> Tensor:
    powers = scores.to(dtype).exp()
    return (powers / powers.sum(-1, keepdim=True)).float()


def _renormalised(weights: Tensor, mask: Tensor) -> Tensor:
    return weights * mask / (weights * mask).sum(-1, keepdim=True)


def _powers_times_mask(
    dtype: torch.dtype, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None
) -> Tensor:
    powers = (query @ key.mT / math.sqrt(key.size(-1))).to(dtype).exp()
    return _renormalised(powers, torch.tensor(True) if mask is None else mask).float() @ value


def _inverted_before_scaling(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
    root = math.sqrt(key.size(-1))
    wrong = replace(UNSCALED, masking=inverted(added(-1e9)), softmax=lambda s: _along(-1, s / root))
    return wrong(query, key, value, mask)


def _scaled_after_softmax(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    return UNSCALED(query, key, value, mask) / math.sqrt(key.size(-1))


def _keys_reshaped(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    return attention.plain(query, key.reshape(key.mT.shape).mT, value, mask)


def _swapped(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    return attention.plain(key, query, value, mask)


UNSCALED = Attention(divisor=lambda query, value: 1)
EXERCISE.mistakes_named(
    "no-scaling",
    "Your scores are the bare dot products. "
    "Those grow with the width, until softmax gives nearly all the weight to one key.",
    UNSCALED,
)
EXERCISE.mistakes_named(
    "wrong-scale",
    "The scores are scaled, but by the wrong amount. "
    "How does the spread of a sum of `width` random products grow with the width?",
    Attention(divisor=lambda query, value: query.size(-1)),
    Attention(divisor=lambda query, value: query.size(-1) ** -0.5),
    Attention(divisor=lambda query, value: query.size(-1) ** 2),
    Attention(divisor=lambda query, value: query.size(-1) / 2),
    Attention(divisor=lambda query, value: math.isqrt(query.size(-1))),
    Attention(divisor=lambda query, value: 8),
)
EXERCISE.mistakes_named(
    "scaled-by-wrong-width",
    "The scale comes from the size of the wrong axis. How many terms does each dot product have?",
    Attention(divisor=lambda query, value: math.sqrt(value.size(-1))),
    Attention(divisor=lambda query, value: math.sqrt(value.size(-2))),
    Attention(divisor=lambda query, value: math.sqrt(query.size(-2))),
    Attention(divisor=lambda query, value: math.sqrt(query.size(1))),
    Attention(divisor=lambda query, value: math.sqrt(query.size(0))),
    Attention(divisor=lambda query, value: math.sqrt(query.size(1) * query.size(-1))),
)
EXERCISE.mistakes_named(
    "scaled-after-softmax",
    "The scale comes too late, so a query's weights no longer sum to 1. "
    "It is there to keep the softmax from becoming too sharp.",
    _scaled_after_softmax,
)
EXERCISE.mistakes_named(
    "mask-inverted",
    "Each query looks at just the keys that it may not see. Read again what True means here.",
    *(Attention(masking=inverted(masking)) for masking in MASKINGS),
    Attention(masking=inverted(added(-1e6))),
    Attention(masking=inverted(MASKINGS[0]), softmax=lambda s: s.softmax(-1).nan_to_num()),
    _inverted_before_scaling,
)
EXERCISE.mistakes_named(
    "mask-multiplied",
    "A forbidden key gets a score of 0, or one as near to it as -1e-9, and softmax gives that a "
    "weight like any other. It is the weight that has to be 0.",
    Attention(masking=filled(0)),
)
EXERCISE.mistakes_named(
    "mask-ignored",
    "The mask has no effect on your result. "
    "If you do use it, does that call change the scores, or return new ones that you throw away?",
    Attention(masking=unmasked),
)
EXERCISE.mistakes_named(
    "mask-added",
    "The booleans count as 1 and 0, so a forbidden key is only a little behind the others. "
    "It should get no weight at all.",
    Attention(masking=lambda scores, mask: scores + mask),
)
EXERCISE.mistakes_named(
    "mask-wrong-sign",
    "The forbidden keys get the highest scores of all, and so take all the weight. "
    "Look at the sign of what you put there.",
    Attention(masking=filled(1e9)),
    Attention(masking=filled(math.inf)),
)
EXERCISE.mistakes_named(
    "mask-too-weak",
    "The score that you give a forbidden key is low, but the real scores can be lower. "
    "Then that key takes the weight.",
    *(Attention(masking=way(low)) for way in (filled, added) for low in (-100, -1000)),
)
EXERCISE.mistakes_named(
    "mask-makes-nan",
    "Where a query may look, you multiply infinity by 0, which is NaN. "
    "Those scores should be left as they are.",
    Attention(masking=lambda scores, mask: scores + ~mask * -math.inf),
)
EXERCISE.mistakes_named(
    "masked-after-softmax",
    "The forbidden keys take part in the softmax, and their share of the weight is then lost. "
    "The keys that are left must share all of it, however high the others' scores were.",
    *(
        Attention(masking=unmasked, masking_after=after)
        for after in (filled(0), filled(-math.inf), filled(-1e9), _renormalised)
    ),
)
EXERCISE.mistakes_named(
    "wrong-axis",
    "Your weights sum to 1, but not for each query. Which axis of the scores counts the keys?",
    *(
        Attention(masking=masking, softmax=softmax)
        for softmax in (partial(_along, 2), partial(_along, 1), partial(_along, 0), _over_all)
        for masking in MASKINGS
    ),
)
EXERCISE.mistakes_named(
    "overflow",
    "Your softmax takes exp of the scores as they are, which for large ones is infinite or 0. "
    "Look for scores that give the same weights and are safe to exponentiate.",
    *(
        Attention(masking=masking, softmax=partial(_unshifted, dtype))
        for dtype in (torch.float32, torch.float64)
        for masking in MASKINGS[:2]
    ),
    Attention(softmax=lambda s: s.exp() / (s.exp().sum(-1, keepdim=True) + 1e-9)),
    *(partial(_powers_times_mask, dtype) for dtype in (torch.float32, torch.float64)),
)
EXERCISE.mistakes_named(
    "one-shift-for-all",
    "Your softmax shifts all the scores by one number, so a query far below the highest has only "
    "zeros left. Each query is a problem of its own.",
    Attention(softmax=lambda scores: _unshifted(torch.float32, scores - scores.max())),
    Attention(softmax=lambda scores: _unshifted(torch.float64, scores - scores.max())),
)
EXERCISE.mistakes_named(
    "no-softmax",
    "The values are weighted by the scores themselves. "
    "The weights of a mean are positive and sum to 1.",
    *(
        Attention(masking=masking, softmax=lambda scores: scores)
        for masking in (*MASKINGS[:2], filled(0))
    ),
)
EXERCISE.mistakes_named(
    "reshaped-not-transposed",
    "The keys have the shape that the product needs, but their numbers are scrambled. "
    "view and reshape keep the numbers in their order, and never exchange two axes.",
    _keys_reshaped,
)
EXERCISE.mistakes_named(
    "scores-transposed",
    "Your scores have a row for each key and a column for each query. "
    "The mask and the values expect them the other way round.",
    _swapped,
)
