"""From scores to probabilities, and to a loss. In NumPy, for the code that runs without torch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.versions import Replaceable

Floats = NDArray[np.floating[Any]]


@Replaceable
def softmax(scores: Floats) -> Floats:
    """exp(score) as a share of the sum of them all, over the last axis."""
    # Taking the same number from every score changes nothing, and exp(1000) would overflow.
    exponentials = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(exponentials / exponentials.sum(-1, keepdims=True))


@Replaceable
def cross_entropy(scores: Floats, labels: NDArray[np.int64]) -> float:
    """The mean of -log softmax(scores)[label], for scores (batch, classes) and labels (batch,)."""
    shifted = scores - scores.max(-1, keepdims=True)
    # Not the log of a softmax: a tiny probability rounds to 0, and log 0 is infinite.
    log_probabilities = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
    return -float(log_probabilities[np.arange(len(labels)), labels].mean())
