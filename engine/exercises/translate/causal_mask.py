"""The causal mask: no looking ahead

A decoder is trained on a whole sentence at once, but when it writes, the
later tokens do not exist yet. So in training too, a token may look only at
itself and at the tokens before it.

Return a boolean torch tensor of shape (length, length), with a row for each
query and a column for each key. It is True where the query may look. `length`
is at least 1.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise, Function
from nlplab.engine.exercises.labelling import with_axes
from nlplab.engine.nn.masks import causal_mask

SKELETON = '''
import torch


def causal_mask(length):
    """Returns booleans, (queries, keys)."""
    raise NotImplementedError
'''
HINTS = [
    "Draw the mask for three tokens. Which keys may the first query see, and which the last?",
    "Whether a cell is True depends only on how its row's number compares with its column's.",
    "Compare torch.arange(length) as a row with the same as a column, or look up torch.tril.",
]


def generate(dice: Dice) -> Arguments:
    return {"length": dice.size(1, 20)}


EXERCISE = Exercise(
    causal_mask,
    generate,
    ready_made=("generate_square_subsequent_mask", "causal_lower_right", "causal_upper_left"),
    compare=with_axes("query", "key"),
    tries=20,
)


def _triangles(cut: Callable[[Tensor], Tensor]) -> list[Function]:
    """As booleans, and as the numbers that are easily left in their place."""

    def triangle(dtype: torch.dtype, length: int) -> Tensor:
        return cut(torch.ones(length, length, dtype=dtype))

    return [partial(triangle, dtype) for dtype in (torch.bool, torch.float32, torch.int64)]


EXERCISE.mistakes_named(
    "mask-inverted",
    "Your mask is True just where a query may not look. Read again what True means here.",
    *_triangles(lambda ones: ones.triu(1)),
)
EXERCISE.mistakes_named(
    "mask-transposed",
    "Each token sees itself and the future, and nothing of the past. Which axis is the queries'?",
    *_triangles(lambda ones: ones.triu()),
)
EXERCISE.mistakes_named(
    "cannot-see-itself",
    "No token may look at itself, so the first has nowhere to look at all. "
    "What a position reads is already written: it predicts the token after that.",
    *_triangles(lambda ones: ones.tril(-1)),
)
EXERCISE.mistakes_named(
    "sees-the-next-token",
    "Each token also sees the one after it, which is the very one that it has to predict. "
    "A model trained so learns only to copy.",
    *_triangles(lambda ones: ones.tril(1)),
)
EXERCISE.mistakes_named(
    "not-boolean",
    "The triangle is right, but it is made of numbers. "
    "torch adds a mask of floats to the scores, and ~ does not turn an integer 1 into 0.",
    *_triangles(lambda ones: ones.tril())[1:],
    lambda length: torch.full((length, length), -torch.inf).triu(1),
)
