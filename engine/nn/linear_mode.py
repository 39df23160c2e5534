"""Another way to multiply for every linear layer, which leaves the networks' own code plain."""

from collections.abc import Callable
from typing import Any

from torch import Tensor, nn
from torch.overrides import TorchFunctionMode


class LinearBy(TorchFunctionMode):
    """Within this, `product` runs in place of `nn.functional.linear`, and may itself call that."""

    def __init__(self, product: Callable[..., Tensor]) -> None:
        self.product = product

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        chosen = self.product if function is nn.functional.linear else function
        return chosen(*args, **kwargs or {})
