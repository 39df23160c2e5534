"""Induction heads (Olsson et al. 2022) complete `A B ... A` with `B`, whatever A and B are.

It takes two layers. A head in the first writes into each token which one came before it. A head in
the second can then look for the token that came after an earlier copy of this one.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from nlplab.engine.inspect.next_token import Induction

PERIODS = (11, 16, 21, 26)  # several, so that a head which looks a fixed way back scores little

# (batch, length) -> logits (batch, length, vocabulary), weights (layers, batch, heads, q, k)
Run = Callable[[Tensor], tuple[Tensor, Tensor]]


def induction(run: Run, start: int, tokens: Sequence[int], context: int, rows: int) -> Induction:
    """On `rows` texts of each period, drawn from `tokens`. They are the same at every call."""
    random = np.random.default_rng(0)
    scores, previous, first_losses, repeat_losses = [], [], [], []
    for wanted in PERIODS:
        period = max(2, wanted * min(context, 53) // 53)
        drawn = [random.choice(tokens, period, replace=len(tokens) < period) for _ in range(rows)]
        ids = torch.tensor([[start, *once, *once] for once in drawn])
        logits, weights = run(ids[:, :-1])
        losses = torch.nn.functional.cross_entropy(logits.mT, ids[:, 1:], reduction="none")
        repeated = torch.arange(period + 1, 2 * period)  # the first of them nothing can foresee
        scores.append(weights[..., repeated, repeated - period + 1].mean((1, 3)))
        previous.append(weights[..., repeated, repeated - 1].mean((1, 3)))
        first_losses.append(losses[:, :period].mean().item())
        repeat_losses.append(losses[:, repeated].mean().item())
    return Induction(
        torch.stack(scores).mean(0).numpy(),
        torch.stack(previous).mean(0).numpy(),
        float(np.mean(first_losses)),
        float(np.mean(repeat_losses)),
    )
