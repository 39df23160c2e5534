"""A mask is True where a query may look. It broadcasts to (batch, heads, queries, keys)."""

import torch
from torch import Tensor

from nlplab.engine.versions import Replaceable


@Replaceable
def causal_mask(length: int) -> Tensor:
    """(queries, keys): a token may look at itself and at those before it."""
    positions = torch.arange(length)
    return positions[None, :] <= positions[:, None]


@Replaceable
def padding_mask(tokens: Tensor, pad: int) -> Tensor:
    """(batch, length) -> (batch, 1, 1, length): no head of any query may look at the padding."""
    return (tokens != pad)[:, None, None, :]
