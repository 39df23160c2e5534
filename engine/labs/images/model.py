"""Affine, ReLU, affine, softmax: the forward and the backward pass, by hand.

    hidden = max(0, x w1 + b1)
    scores = hidden w2 + b2
    loss   = mean(-log softmax(scores)[label]) + l2 (|w1|² + |w2|²)

Backpropagation is the chain rule, taken through those lines from the last to the first.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]  # float32 for training, float64 for the gradient check
Labels = NDArray[np.int64]
Parameters = dict[str, Floats]

NAMES = ("w1", "b1", "w2", "b2")


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(1, keepdims=True)  # or exp(1000) would overflow
    return np.asarray(shifted - np.log(np.exp(shifted).sum(1, keepdims=True)))


def cross_entropy(log_probabilities: Floats, labels: Labels) -> float:
    return -float(log_probabilities[np.arange(len(labels)), labels].mean())


class TwoLayerNet:
    def __init__(self, parameters: Parameters, l2: float = 0.0) -> None:
        self.parameters, self.l2 = {name: parameters[name] for name in NAMES}, l2
        # Written over in every step: asking for fresh memory costs more than filling it.
        self.gradients = {name: np.empty_like(parameters[name]) for name in NAMES}

    def forward(self, x: Floats) -> tuple[Floats, Floats]:
        """The hidden layer (batch, hidden), and each class's log-probability (batch, classes)."""
        w1, b1, w2, b2 = self.parameters.values()
        hidden = x @ w1
        hidden += b1
        np.maximum(hidden, 0, out=hidden)
        return hidden, log_softmax(hidden @ w2 + b2)

    def penalty(self) -> float:
        w1, _, w2, _ = self.parameters.values()
        return self.l2 * float(np.vdot(w1, w1) + np.vdot(w2, w2))

    def backward(
        self, x: Floats, labels: Labels, hidden: Floats, log_probabilities: Floats
    ) -> Parameters:
        """The loss's slope for every parameter. `d_thing` is its slope for `thing`."""
        w1, _, w2, _ = self.parameters.values()
        d_w1, d_b1, d_w2, d_b2 = self.gradients.values()

        d_scores = np.exp(log_probabilities)  # the probabilities, less 1 at the right class
        d_scores[np.arange(len(x)), labels] -= 1
        d_scores /= len(x)

        np.matmul(hidden.T, d_scores, out=d_w2)  # (hidden, classes)
        np.sum(d_scores, 0, out=d_b2)

        d_hidden = d_scores @ w2.T  # (batch, hidden)
        d_hidden *= hidden > 0  # a unit that was off passes nothing back

        np.matmul(x.T, d_hidden, out=d_w1)  # (inputs, hidden)
        np.sum(d_hidden, 0, out=d_b1)

        d_w1 += 2 * self.l2 * w1
        d_w2 += 2 * self.l2 * w2
        return self.gradients


def descend(
    parameters: Parameters,
    gradients: Parameters,
    velocity: Parameters,
    rate: float,
    momentum: float,
) -> None:
    """One step of SGD, in place. It uses up `gradients`."""
    for name, step in gradients.items():
        step *= -rate
        if momentum:
            velocity[name] *= momentum
            velocity[name] += step
        parameters[name] += velocity[name] if momentum else step


def first_parameters(
    inputs: int, hidden: int, classes: int, std: float | None, input_length: float, seed: int
) -> Parameters:
    """Small random weights, so that no two hidden units learn the same thing.

    Without a `std`, they are sized to suit the layers and the inputs' usual length.
    """
    shapes = (inputs, hidden), (hidden,), (hidden, classes), (classes,)
    # With few inputs, large random weights and biases spread the units' bends over the data.
    # With many, they would only be noise to unlearn.
    size = min(1, 14 / hidden**0.5) * (2 / inputs) ** 0.3
    suited = 1.5 * size / input_length, size, 0.5 / hidden**0.5, 0
    spreads = suited if std is None else (std, 0, std, 0)
    random = np.random.default_rng(seed)
    return {
        name: np.float32(spread) * random.standard_normal(shape, np.float32)
        for name, shape, spread in zip(NAMES, shapes, spreads, strict=True)
    }
