"""Mixed precision: matrices are multiplied in bfloat16, while the weights stay in float32.

On a processor with instructions for it, a GPT's step is then 1.3 to 2.5 times as fast.
"""

import math

import torch
from torch import Tensor


def is_native(device: torch.device) -> bool:
    """Elsewhere it is emulated, and far slower than float32."""
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def attention_in_bfloat16(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    """Torch's fused attention has a slow backward pass in bfloat16 on the CPU."""
    scores = (query / math.sqrt(key.size(-1))) @ key.mT
    if mask is not None:  # a sum costs nothing on the way back, unlike a masked fill
        scores += scores.new_zeros(mask.shape).masked_fill(~mask, -math.inf)
    return scores.softmax(-1) @ value
