"""The random choices that make an exercise's input, written down so that they can be lowered.

A smaller input comes from the exercise's own generator too, so it is always a legal one.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from torch import Tensor

T = TypeVar("T")
Choices = dict[tuple[tuple[int, int], int], int]  # by a place in the code, and the visit to it
RETRIES = (1, 12, 100)  # seeds for each smaller shape: a rare fault needs the right numbers too


class UnfairError(Exception):
    """Right answers could differ on this input, so it is not used."""


@dataclass(frozen=True)
class Recipe:
    seed: int
    scale: float = 1.0  # the share of its range that a size may take
    choices: Choices = field(default_factory=dict)  # of `size` and `pick`, from their lowest
    whole: bool = False  # numbers that can be worked by hand

    def smaller(self) -> Iterator["Recipe"]:
        shapes = [] if self.whole else [replace(self, whole=True)]
        for key, choice in self.choices.items():
            for lower in sorted({0, choice // 2, choice - 1} - {choice, -1}):
                shapes.append(replace(self, choices=self.choices | {key: lower}))
        for first, last in zip((0, *RETRIES), RETRIES, strict=False):
            for shape in shapes:
                yield from (replace(shape, seed=self.seed + n) for n in range(first, last))


class Dice:
    """`size` and `pick` shrink. Everything else is drawn from `random`, a NumPy generator."""

    def __init__(self, recipe: Recipe) -> None:
        self.random = np.random.default_rng([recipe.seed, 0])
        self._shapes = np.random.default_rng([recipe.seed, 1])
        self._recipe = recipe
        self._made: Choices = {}

    @property
    def recipe(self) -> Recipe:
        """What makes this input again."""
        return replace(self._recipe, choices=dict(self._made))

    def size(self, low: int, high: int) -> int:
        """From `low` to `high`, both included. The first inputs get the low ones."""
        return low + self._choose(high - low, round((high - low) * self._recipe.scale))

    def pick(self, *options: T) -> T:
        """One of these. Put the simplest first."""
        return options[self._choose(len(options) - 1, len(options) - 1)]

    def _choose(self, limit: int, drawn_up_to: int) -> int:
        # Known by where it is asked for, so that it keeps its value if an earlier choice is gone.
        caller = sys._getframe(2)
        site = caller.f_lineno, caller.f_lasti
        key = site, sum(earlier == site for earlier, _ in self._made)
        if self._recipe.choices:
            self._made[key] = min(limit, self._recipe.choices.get(key, 0))
        else:
            self._made[key] = int(self._shapes.integers(drawn_up_to + 1))
        return self._made[key]

    def numbers(self, *shape: int) -> NDArray[np.float64]:
        """Standard normal, or -2 to 2 when shrunk. Each is exact in float32, even beside 10,000."""
        if self._recipe.whole:
            return self.random.integers(-2, 3, shape).astype(np.float64)
        return np.round(self.random.standard_normal(shape) * 256) / 256

    def tensor(self, *shape: int) -> "Tensor":
        """`numbers`, in torch's float32."""
        import torch

        return torch.tensor(self.numbers(*shape), dtype=torch.float32)

    def require(self, fair: object) -> None:
        """Pass over an input, such as one with a tie that the statement does not settle."""
        if not fair:
            raise UnfairError
