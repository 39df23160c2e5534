"""The two-layer network: affine, ReLU, affine. `backprop.py` has its loss and gradients."""

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.labs.images.backprop import gradients
from nlplab.engine.labs.images.in_place_backprop import write_gradients
from nlplab.engine.nn.softmax import Floats, softmax

Labels = NDArray[np.int64]
Parameters = dict[str, Floats]  # float32 for training, float64 for the gradient check

NAMES = ("w1", "b1", "w2", "b2")


class TwoLayerNet:
    def __init__(self, parameters: Parameters, l2: float = 0.0) -> None:
        self.parameters, self.l2 = {name: parameters[name] for name in NAMES}, l2
        self.gradients = {name: np.empty_like(parameters[name]) for name in NAMES}

    def forward(self, x: Floats) -> tuple[Floats, Floats]:
        """The hidden layer (batch, hidden), and each class's score (batch, classes)."""
        w1, b1, w2, b2 = self.parameters.values()
        hidden = x @ w1
        hidden += b1
        np.maximum(hidden, 0, out=hidden)
        # Stored class by class, a sum or maximum over a few classes is several times as fast.
        return hidden, np.asfortranarray(hidden @ w2) + b2

    def penalty(self) -> float:
        w1, _, w2, _ = self.parameters.values()
        return self.l2 * float(np.vdot(w1, w1) + np.vdot(w2, w2))

    def backward(self, x: Floats, labels: Labels, hidden: Floats, scores: Floats) -> Parameters:
        """The gradient of the loss with its penalty, until the next call writes over it."""
        l2 = 2 * self.l2  # `gradients` halves its penalty, and --l2 does not
        if gradients.is_replaced:
            w1, b1, w2, b2 = self.parameters.values()
            found = gradients(x, labels, w1, b1, w2, b2, l2)
            for name, gradient in zip(NAMES, found, strict=True):
                self.gradients[name][:] = gradient
        else:
            parameters, into = self.parameters.values(), self.gradients.values()
            write_gradients(x, labels, hidden, softmax(scores), parameters, l2, into)
        return self.gradients


def descend(
    parameters: Parameters,
    gradients: Parameters,
    velocity: Parameters,
    learning_rate: float,
    momentum: float,
) -> None:
    """One step of SGD, in place. It uses up `gradients`."""
    for name, step in gradients.items():
        step *= -learning_rate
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
