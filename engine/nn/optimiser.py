"""The optimiser of a whole network: AdamW, with Muon or row-wise Adagrad for some weights."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.nn.adamw import AdamW
from nlplab.engine.nn.muon import Muon
from nlplab.engine.nn.row_adagrad import RowAdagrad


@dataclass(frozen=True)
class Recipe:
    learning_rate: float  # at its peak
    weight_decay: float = 0.01
    warm_up: float = 0.03  # the share of the budget before the peak
    betas: tuple[float, float] = (0.9, 0.95)  # AdamW's
    boosts: Mapping[str, float] = field(default_factory=dict)  # AdamW's learning rate times this
    muon: bool = False  # for every matrix without "embedding" in its name
    by_rows: nn.Embedding | None = None  # a table too large for AdamW
    bfloat16: bool = False  # for the products of matrices, in the loss and in Muon


class Optimiser:
    """Parameters that require no gradient are left alone."""

    def __init__(self, network: nn.Module, recipe: Recipe) -> None:
        self.parts: list[AdamW | Muon | RowAdagrad] = []
        if recipe.by_rows is not None:
            self.parts.append(RowAdagrad(recipe.by_rows))  # first: it takes its table from autograd
        self.parameters = {name: p for name, p in network.named_parameters() if p.requires_grad}
        others = dict(self.parameters)
        if recipe.muon:
            names = [name for name, p in others.items() if p.ndim == 2 and "embedding" not in name]
            dtype = torch.bfloat16 if recipe.bfloat16 else torch.float32
            self.parts.append(
                Muon([others.pop(name) for name in names], recipe.weight_decay, dtype)
            )
        self.parts.append(AdamW(others, recipe.weight_decay, recipe.betas, recipe.boosts))
        self.state: dict[str, Tensor] = {
            name: tensor for part in self.parts for name, tensor in part.state.items()
        }

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        for part in self.parts:
            part.step(learning_rate)

    def zero_grad(self) -> None:
        for parameter in self.parameters.values():
            parameter.grad = None

    def save(self) -> Arrays:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.state.items()}

    def load(self, saved: Arrays) -> None:
        """With nothing `saved`, as in a fork, the averages start afresh."""
        for name in saved.keys() & self.state.keys():
            self.state[name].copy_(torch.from_numpy(saved[name]))
