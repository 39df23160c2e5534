"""Attention with any one of its steps done wrongly, for the three exercises that contain it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from nlplab.engine.exercises.dice import Dice

Masking = Callable[[Tensor, Tensor], Tensor]  # of the scores, by the mask


def filled(low: float) -> Masking:
    return lambda scores, mask: scores.masked_fill(~mask, low)


def added(low: float) -> Masking:
    return lambda scores, mask: scores + ~mask * low


def _added_in_float64(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.double() + ~mask * -1e9


# These are all right, and come apart only where a mistake leaves a softmax nothing to look at.
MASKINGS = (filled(-math.inf), filled(-1e9), added(-1e9), added(-1e4), _added_in_float64)


def inverted(masking: Masking) -> Masking:
    return lambda scores, mask: masking(scores, ~mask)


def unmasked(scores: Tensor, mask: Tensor) -> Tensor:
    return scores


@dataclass(frozen=True)
class Attention:
    """Each default is right. `divisor` is given the queries and the values."""

    divisor: Callable[[Tensor, Tensor], float] = lambda query, _: math.sqrt(query.size(-1))
    masking: Masking = MASKINGS[0]
    softmax: Callable[[Tensor], Tensor] = lambda scores: scores.softmax(-1)
    masking_after: Masking = unmasked

    def __call__(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
        scores = query @ key.mT / self.divisor(query, value)
        if mask is None:
            return self.softmax(scores) @ value
        weights = self.masking_after(self.softmax(self.masking(scores, mask)), mask)
        return weights.to(value.dtype) @ value


RIGHT = Attention()


def any_mask(dice: Dice, scores: tuple[int, ...], fewest_axes: int = 1) -> Tensor | None:
    """None, or a mask that broadcasts to the scores' shape and lets each query look somewhere."""
    if dice.pick(True, False, False, False, False):
        return None
    *others, keys = scores
    shape = [size if dice.pick(True, True, False) else 1 for size in others]
    shape.append(dice.pick(*[keys] * 9, 1))
    shape = shape[-max(fewest_axes, dice.pick(2, 4, 4, 4, 3, 1)) :]
    draws = dice.random.random(shape)
    return torch.tensor((draws > 0.5) | (draws == draws.max(-1, keepdims=True)))
