"""Backpropagation through affine, ReLU, affine, softmax.

    hidden = max(0, x w1 + b1)
    scores = hidden w2 + b2
    loss   = mean(-log softmax(scores)[y]) + l2 / 2 (|w1|² + |w2|²)

It is the chain rule, taken through those lines from the last to the first.
"""

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.nn.softmax import Floats
from nlplab.engine.versions import Replaceable


@Replaceable
def gradients(
    x: Floats, y: NDArray[np.int64], w1: Floats, b1: Floats, w2: Floats, b2: Floats, l2: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """The loss's gradient for w1, b1, w2 and b2. `d_thing` is its gradient for `thing`."""
    hidden = np.maximum(0, x @ w1 + b1)  # (batch, hidden)
    scores = hidden @ w2 + b2  # (batch, classes)
    exponentials = np.exp(scores - scores.max(1, keepdims=True))

    d_scores = exponentials / exponentials.sum(1, keepdims=True)  # the probabilities,
    d_scores[np.arange(len(x)), y] -= 1  # less 1 at the right class
    d_scores /= len(x)

    d_w2 = hidden.T @ d_scores + l2 * w2
    d_b2 = d_scores.sum(0)

    d_hidden = d_scores @ w2.T
    d_hidden *= hidden > 0  # a unit that was off passes nothing back

    d_w1 = x.T @ d_hidden + l2 * w1
    d_b1 = d_hidden.sum(0)
    return d_w1, d_b1, d_w2, d_b2
