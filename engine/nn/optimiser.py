"""AdamW, with its state as plain arrays."""

from collections.abc import Mapping

import torch
from torch import nn
from torch.optim.adamw import adamw

from nlplab.engine.checkpoint import Arrays

PARTS = ("mean", "square", "count")


class AdamW:
    """Calls torch's fused update directly: building a `torch.optim` class imports a compiler,
    which delays the first step by over a second.

    `boosts` multiplies the rate of the parameters that it names.
    """

    def __init__(
        self,
        network: nn.Module,
        weight_decay: float = 0.01,
        betas: tuple[float, float] = (0.9, 0.95),
        boosts: Mapping[str, float] | None = None,
    ) -> None:
        self.parameters = {name: p for name, p in network.named_parameters() if p.requires_grad}
        self.weight_decay, self.betas = weight_decay, betas
        self.groups: dict[float, list[str]] = {}
        self.state: dict[str, torch.Tensor] = {}
        for name, parameter in self.parameters.items():
            self.groups.setdefault((boosts or {}).get(name, 1.0), []).append(name)
            self.state[f"mean/{name}"] = torch.zeros_like(parameter)
            self.state[f"square/{name}"] = torch.zeros_like(parameter)
            self.state[f"count/{name}"] = torch.zeros((), device=parameter.device)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Update from the gradients, then clear them."""
        for boost, members in self.groups.items():
            names = [name for name in members if self.parameters[name].grad is not None]
            parameters: list[torch.Tensor] = [self.parameters[name] for name in names]
            means, squares, counts = ([self.state[f"{part}/{n}"] for n in names] for part in PARTS)
            gradients = [p.grad for p in parameters if p.grad is not None]
            adamw(
                *(parameters, gradients, means, squares, [], counts),
                fused=True,
                amsgrad=False,
                beta1=self.betas[0],
                beta2=self.betas[1],
                lr=rate * boost,
                weight_decay=self.weight_decay,
                eps=1e-8,
                maximize=False,
            )
            for parameter in parameters:
                parameter.grad = None

    def save(self) -> Arrays:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state.items()}

    def load(self, state: Arrays) -> None:
        """With no `state`, as in a fork, the averages start afresh."""
        for name, array in state.items():
            self.state[name].copy_(torch.from_numpy(array))
