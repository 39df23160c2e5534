"""Training in bfloat16 on a CPU, when no two batches have the same number of tokens.

Torch compiles a kernel for each shape of a bfloat16 product. With the rows rounded up, a few
kernels serve every batch.
"""

import torch
from torch import Tensor, nn

from nlplab.engine.nn.linear_mode import LinearBy

MULTIPLE = 64


def with_round_rows(x: Tensor) -> Tensor:
    """(rows, width), and below them zeros, up to a round number of rows."""
    return torch.cat([x, x.new_zeros(-len(x) % MULTIPLE, x.size(1))])


def round_rows() -> LinearBy:
    """Within this, that is done for every linear layer."""
    return LinearBy(_linear)


def _linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    rows = input.reshape(-1, input.size(-1)).bfloat16()
    product = nn.functional.linear(with_round_rows(rows), weight, bias)
    return product[: len(rows)].view(*input.shape[:-1], len(weight))
