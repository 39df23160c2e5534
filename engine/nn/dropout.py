"""Dropout that spends one random byte on each number: torch's own is slow on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    def __init__(self, share: float) -> None:
        super().__init__()
        self.dropped = min(255, round(share * 256))  # of a byte's 256 values

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.dropped):
            return x
        if x.device.type != "cpu":
            return nn.functional.dropout(x, self.dropped / 256)
        words = torch.empty(x.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        noise = words.view(torch.uint8)[: x.numel()].view(x.shape).to(x.dtype)
        return x * noise.ge_(self.dropped).mul_(256 / (256 - self.dropped))
