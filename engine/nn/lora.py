"""Low-rank adapters, or LoRA (Hu et al. 2021): fine-tuning that leaves the weights as they are.

A layer's matrix W stays frozen, and its change is learnt as the product of two thin matrices:

    y = W x + scale · up (down x)

At rank 8, those have 12,288 numbers where a 768 × 768 matrix has 589,824. Only they need a
gradient, an optimiser's state and a place in a checkpoint.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

ALPHA = 16  # the scale is this over the rank, so that one learning rate suits any rank


class AdaptedLinear(nn.Module):
    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        outputs, inputs = layer.weight.shape
        self.weight, self.bias = layer.weight, layer.bias
        self.scale = ALPHA / rank
        # With `up` at zero, training starts from the base itself. If `down` were zero too,
        # neither would ever get a gradient.
        self.adapter_down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
        self.adapter_up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        narrow = linear(x, self.adapter_down)  # (..., rank)
        return linear(x, self.weight, self.bias) + linear(self.scale * narrow, self.adapter_up)

    @torch.no_grad()
    def merge(self) -> nn.Linear:
        """Add the change to the weights, so that the finished model is no slower than its base."""
        outputs, inputs = self.weight.shape
        layer = nn.Linear(inputs, outputs, device="meta")
        layer.weight, layer.bias = self.weight, self.bias
        layer.weight.add_(self.scale * self.adapter_up @ self.adapter_down)
        return layer


def add_adapters(network: nn.Module, layers: Iterable[str], rank: int) -> None:
    """To the linear layers of these names."""
    for name in layers:
        layer = network.get_submodule(name)
        assert isinstance(layer, nn.Linear)
        network.set_submodule(name, AdaptedLinear(layer, rank))


def merge_adapters(network: nn.Module) -> None:
    for name, layer in list(network.named_modules()):
        if isinstance(layer, AdaptedLinear):
            network.set_submodule(name, layer.merge())


def is_adapter(parameter: str) -> bool:
    return parameter.endswith((".adapter_down", ".adapter_up"))
