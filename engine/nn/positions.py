"""Attention ignores order, so each token's position is added to its vector."""

from collections.abc import Callable
from functools import lru_cache

import torch
from torch import Tensor

from nlplab.engine.versions import Replaceable


@Replaceable
def sinusoids(length: int, width: int) -> Tensor:
    """(length, width): pairs of sine and cosine, each pair turning more slowly than the last."""
    speeds = 10_000 ** -(torch.arange(0, width, 2) / width)
    angles = torch.arange(length)[:, None] * speeds  # (length, pairs)
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)[:, :width]


def add_positions(x: Tensor, first: int = 0) -> Tensor:
    """`x` is (batch, length, width), and its first token has the position `first`."""
    end = first + x.size(1)
    return x + _table(sinusoids.chosen, 2 ** end.bit_length(), x.size(2), x.device)[first:end]


@lru_cache(maxsize=32)
def _table(
    version: Callable[[int, int], Tensor], length: int, width: int, device: torch.device
) -> Tensor:
    return version(length, width).to(device, torch.float32)
