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
