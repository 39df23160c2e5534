"""Positions: telling attention where a token stands

Attention by itself ignores order, so a vector for each position is added to
the tokens' vectors. Its numbers come in pairs, like the hands of clocks that
each turn more slowly than the last. For the position p and the pair i, both
counted from 0:

    angle = p / 10000 ** (2 * i / width)
    table[p, 2 * i] = sin(angle)
    table[p, 2 * i + 1] = cos(angle)

Return the table as a torch tensor of floats, (length, width). `length` is at
least 1, and `width` is even.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise
from nlplab.engine.exercises.labelling import with_axes
from nlplab.engine.nn.positions import sinusoids

SKELETON = '''
import math

import torch


def sinusoids(length, width):
    """Returns (length, width)."""
    raise NotImplementedError
'''
HINTS = [
    "There are only width / 2 speeds: columns 0 and 1 share the first, 2 and 3 the second.",
    "A column of positions times a row of speeds gives every angle, (length, width / 2).",
    "torch.arange(0, width, 2) is 2 * i already. table[:, 0::2] are the even columns, and "
    "table[:, 1::2] the odd ones.",
]


def generate(dice: Dice) -> Arguments:
    length = dice.size(1, 30) + dice.pick(*[0] * 9, 800)  # slow pairs need long to show
    return {"length": length, "width": 2 * dice.size(1, 10)}


EXERCISE = Exercise(sinusoids, generate, compare=with_axes("p =", ""), tries=30)


@dataclass(frozen=True)
class Table:
    """Each default is right. `exponent` is given the columns' numbers and the width."""

    exponent: Callable[[Tensor, int], Tensor] = lambda column, width: column // 2 * 2 / width
    base: float = 10_000
    first: int = 0
    sine_column: int = 0

    def __call__(self, length: int, width: int) -> Tensor:
        column = torch.arange(width)
        positions = torch.arange(length, dtype=torch.float64)[:, None] + self.first
        angles = positions / self.base ** self.exponent(column.double(), width)
        return torch.where(column % 2 == self.sine_column, angles.sin(), angles.cos())


@EXERCISE.mistake(
    "not-interleaved",
    "All your sines come first, and then all the cosines. "
    "Some models do that, but this one was trained with each pair side by side.",
)
def in_halves(length: int, width: int) -> Tensor:
    table = sinusoids.plain(length, width)
    return torch.cat([table[:, 0::2], table[:, 1::2]], 1)


EXERCISE.mistakes_named(
    "sine-and-cosine-swapped",
    "Each pair has its cosine first. Work out the row of position 0 from the formula.",
    Table(sine_column=1),
)
EXERCISE.mistakes_named(
    "pair-not-shared",
    "Every column turns at a speed of its own. "
    "The i of the formula counts pairs, and a pair's sine and cosine have one angle.",
    Table(lambda column, width: column / width),
    Table(lambda column, width: 2 * column / width),
)
EXERCISE.mistakes_named(
    "wrong-exponent",
    "Your pairs slow down at the wrong rate: the exponent is off by a factor of 2. "
    "Does your index count pairs, or columns?",
    Table(lambda column, width: column // 2 / width),
    Table(lambda column, width: column // 2 * 4 / width),
)
EXERCISE.mistakes_named(
    "one-speed",
    "All your pairs turn at the same speed. Is the exponent being rounded to a whole number?",
    Table(lambda column, width: column // width),
)
EXERCISE.mistakes_named(
    "counted-from-one",
    "Your table begins one position or one pair too late. Both are counted from 0.",
    Table(first=1),
    Table(lambda column, width: (column // 2 + 1) * 2 / width),
)
EXERCISE.mistakes_named(
    "wrong-base",
    "The first pair is right, but the others turn too fast or too slowly. Count the base's zeros.",
    Table(base=1000),
    Table(base=100_000),
)
