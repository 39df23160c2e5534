"""Training in bfloat16 on a CPU, when no two batches have the same number of tokens.

Torch compiles a kernel for each shape of a bfloat16 product. With the rows rounded up, a few
kernels serve every batch.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

MULTIPLE = 64


def with_round_rows(x: Tensor) -> Tensor:
    """(rows, width), and below them zeros, up to a round number of rows."""
    return torch.cat([x, x.new_zeros(-len(x) % MULTIPLE, x.size(1))])


class RoundRows(TorchFunctionMode):
    """Within this, that is done for every linear layer."""

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        return (_linear if function is nn.functional.linear else function)(*args, **kwargs or {})


def _linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    rows = input.reshape(-1, input.size(-1)).bfloat16()
    product = nn.functional.linear(with_round_rows(rows), weight, bias)
    return product[: len(rows)].view(*input.shape[:-1], len(weight))
