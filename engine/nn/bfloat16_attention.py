"""Attention under mixed precision on the CPU, where torch's fused one has a slow backward pass."""

import math

from torch import Tensor


def attention_in_bfloat16(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    scores = (query / math.sqrt(key.size(-1))) @ key.mT
    if mask is not None:  # a sum costs nothing on the way back, unlike a masked fill
        scores += scores.new_zeros(mask.shape).masked_fill(~mask, -math.inf)
    return scores.softmax(-1) @ value
