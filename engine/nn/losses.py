"""What the losses of several labs share."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

IGNORED = -100  # a target that torch's losses skip
Ids = NDArray[np.int64]


def log_frequencies(counts: Sequence[int] | Ids) -> Tensor:
    """The word-frequency baseline, which ignores the context. Each count is raised by one."""
    smoothed = torch.as_tensor(np.asarray(counts)) + 1.0
    return (smoothed / smoothed.sum()).log()


def smoothed_cross_entropy(logits: Tensor, gold: Tensor, smoothing: float) -> tuple[Tensor, Tensor]:
    """Summed over (tokens, vocabulary): the loss with label smoothing, and the loss without."""
    log_probabilities = logits.log_softmax(-1)
    of_gold = -log_probabilities.gather(1, gold[:, None]).sum()
    of_every_token = -log_probabilities.mean(-1).sum()
    return (1 - smoothing) * of_gold + smoothing * of_every_token, of_gold.detach()
