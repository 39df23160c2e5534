"""Rotary positions (Su et al. 2021): each query and key is turned by its token's position.

A dot product depends only on the angle between two vectors, so a score then depends on how far
apart two tokens are, and not on where they stand.
"""

from functools import lru_cache

import torch
from torch import Tensor

from nlplab.engine.versions import sped_up_by


def _angles(positions: Tensor, width: int, base: float) -> Tensor:
    """(length, 1, pairs): each pair of numbers turns more slowly than the last."""
    speeds = base ** -(torch.arange(0, width, 2) / width)
    return positions[:, None, None] * speeds


@lru_cache(maxsize=32)
def _turns(length: int, width: int, base: float, device: torch.device) -> Tensor:
    with torch.inference_mode(False):  # training may use the same table later
        angles = _angles(torch.arange(length), width, base)
        return torch.polar(torch.ones_like(angles), angles).to(device)


def _as_complex_numbers(x: Tensor, first: int, base: float) -> Tensor:
    """Turning a pair is one complex multiplication, which is several times as fast."""
    end = first + x.size(1)
    turns = _turns(2 ** end.bit_length(), x.size(-1), base, x.device)[first:end]
    pairs = torch.view_as_complex(x.float().unflatten(-1, (-1, 2)))
    return torch.view_as_real(pairs * turns).flatten(-2)


@sped_up_by(_as_complex_numbers)
def rotate(x: Tensor, first: int, base: float) -> Tensor:
    """`x` is (batch, length, heads, width), and its first token has the position `first`."""
    angles = _angles(torch.arange(first, first + x.size(1)), x.size(-1), base).to(x.device)
    across, up = x[..., 0::2], x[..., 1::2]
    turned = across * angles.cos() - up * angles.sin(), across * angles.sin() + up * angles.cos()
    return torch.stack(turned, -1).flatten(-2)
