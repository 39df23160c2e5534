"""Muon (Jordan et al. 2024): momentum whose matrix is made orthogonal before it is applied.

A gradient matrix is dominated by a few directions. Giving every direction the same length lets
the rare ones be learnt too, so a layer needs fewer examples than it does with AdamW.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

MOMENTUM = 0.9
ROUNDS = 4


def orthogonalised(matrices: Tensor) -> Tensor:
    """(count, rows, columns), with singular values pushed towards 1 by Newton-Schulz rounds."""
    tall = matrices.size(1) > matrices.size(2)
    x = matrices.mT if tall else matrices
    x = nn.functional.normalize(x.flatten(1)).view(x.shape)
    for _ in range(ROUNDS):
        square = x @ x.mT
        x = x.baddbmm(square.baddbmm(square, square, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.mT if tall else x


class Muon:
    def __init__(
        self, matrices: Sequence[Tensor], weight_decay: float, dtype: torch.dtype = torch.float32
    ) -> None:
        self.weight_decay, self.dtype = weight_decay, dtype
        self.groups: dict[str, list[Tensor]] = {}  # matrices of one shape go together
        for matrix in matrices:
            self.groups.setdefault(f"momentum/{list(matrix.shape)}", []).append(matrix)
        self.state = {
            name: group[0].new_zeros(len(group), *group[0].shape)
            for name, group in self.groups.items()
        }

    def step(self, learning_rate: float) -> None:
        for name, group in self.groups.items():
            gradients = torch.stack(
                [torch.zeros_like(m) if m.grad is None else m.grad for m in group]
            )
            momentum = self.state[name].lerp_(gradients, 1 - MOMENTUM)
            updates = orthogonalised(gradients.lerp_(momentum, MOMENTUM).to(self.dtype)).float()
            # An update becomes about as large as AdamW's, so the two can share a learning rate.
            size = 0.2 * max(group[0].shape) ** 0.5
            for matrix, update in zip(group, updates, strict=True):
                matrix.mul_(1 - learning_rate * self.weight_decay)
                matrix.sub_(update, alpha=learning_rate * size)
