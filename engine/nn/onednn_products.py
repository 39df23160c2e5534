"""A large network's linear layers by oneDNN, for answering without gradients.

Torch multiplies float32 matrices with MKL, which on an AMD processor with AVX-512 is half as fast.
oneDNN comes with torch too, and gives the same products but for rounding.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

# With fewer of either, the detour costs more than it gains.
LEAST_WEIGHTS, LEAST_TOKENS = 5_000_000, 48


def faster_products(network: nn.Module, tokens: int) -> AbstractContextManager[object]:
    """For one batch of so many tokens."""
    weights = (each.weight.numel() for each in network.modules() if isinstance(each, nn.Linear))
    is_large = tokens >= LEAST_TOKENS and sum(weights) >= LEAST_WEIGHTS
    return _ByOneDnn() if is_large and _gains_here() else nullcontext()


def _gains_here() -> bool:
    has_avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return has_avx512 and hasattr(torch.ops.mkldnn, "_linear_pointwise")


class _ByOneDnn(TorchFunctionMode):
    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        return (_linear if function is nn.functional.linear else function)(*args, **kwargs or {})


def _linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    is_plain = not (torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"))
    if is_plain and input.is_cpu and input.dtype == weight.dtype == torch.float32:
        product: Tensor = torch.ops.mkldnn._linear_pointwise(input, weight, bias, "none", [], "")
        return product
    return nn.functional.linear(input, weight, bias)
