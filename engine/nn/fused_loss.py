"""An output layer and `smoothed_cross_entropy` as one operation, with its gradient done by hand.

Autograd keeps several (tokens, vocabulary) tables. Here a few rows of logits at a time turn into
their own gradient, which is probabilities less targets. That is hardly faster, but a default run
needs a quarter less memory.
"""

from typing import Any

import torch
from torch import Tensor

ROWS, MULTIPLE = 256, 64


def fused_loss(
    states: Tensor, weight: Tensor, bias: Tensor, gold: Tensor, smoothing: float
) -> tuple[Tensor, Tensor]:
    """`smoothed_cross_entropy(states @ weight.T + bias, gold, smoothing)`, on the CPU."""
    dtype = torch.bfloat16 if torch.is_autocast_enabled("cpu") else weight.dtype
    with torch.autocast("cpu", enabled=False):
        return _Loss.apply(states.to(dtype), weight, bias, gold, smoothing)  # type: ignore[no-any-return, no-untyped-call]


def _with_round_rows(x: Tensor) -> Tensor:
    """With zeros below. Torch compiles a bfloat16 kernel for each shape, so few shapes are used."""
    return torch.cat([x, x.new_zeros(-len(x) % MULTIPLE, x.size(1))])


class _Loss(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, states: Tensor, weight: Tensor, bias: Tensor, gold: Tensor, smoothing: float
    ) -> tuple[Tensor, Tensor]:
        w, b = weight.to(states.dtype), bias.to(states.dtype)
        d_states, d_weight, d_bias = [], torch.zeros_like(weight), torch.zeros_like(bias)
        of_gold, of_every_token = bias.new_zeros(()), bias.new_zeros(())
        chunks = _with_round_rows(states).split(ROWS)
        for x, right in zip(chunks, gold[:, None].split(ROWS), strict=True):
            logits = torch.addmm(b, x, w.T)
            probabilities = logits.softmax(-1)
            of_right = probabilities.gather(1, right)
            losses = -of_right.to(bias.dtype).clamp(min=1e-37).log()  # it may have rounded to 0
            of_gold += losses.sum()
            # Two log-probabilities differ by as much as their logits do.
            means = logits[: len(right)].mean(-1, keepdim=True)
            of_every_token += (losses + logits.gather(1, right) - means).sum()

            d_logits = probabilities.scatter_(1, right, of_right - (1 - smoothing))
            d_logits -= smoothing / len(bias)
            d_states.append(d_logits @ w)
            d_weight += d_logits.T @ x
            d_bias += d_logits[: len(right)].sum(0)
        context.save_for_backward(torch.cat(d_states)[: len(gold)], d_weight, d_bias)
        context.mark_non_differentiable(of_gold)
        return (1 - smoothing) * of_gold + smoothing * of_every_token, of_gold

    @staticmethod
    def backward(context: Any, *d_losses: Tensor) -> tuple[Tensor | None, ...]:
        d_states, d_weight, d_bias = (d_losses[0] * each for each in context.saved_tensors)
        return d_states, d_weight, d_bias, None, None  # `gold` and `smoothing` have none
