"""Why the first weights are random: one network, trained from three different starts.

Units that start alike get the same gradient, so they stay alike, and together do the work of one.
At zero it is worse: every weight's gradient has another weight, or an output of 0, as a factor.
"""

from dataclasses import dataclass

import numpy as np

from nlplab.engine.labs.images.examples import Examples
from nlplab.engine.labs.images.model import Parameters, TwoLayerNet, descend, first_parameters
from nlplab.engine.labs.images.plane import GRID, Plane, grid_between
from nlplab.engine.nn.softmax import Floats, cross_entropy, softmax

UNITS, POINTS = 6, 120
STEPS = 60
LEARNING_RATE, MOMENTUM = 0.15, 0.8
INIT_STD = 0.5
CORNER = np.array([1.7, 1.7])  # of a square that holds the points


def ring_and_centre() -> Examples:
    """Synthetic points in the plane, which no straight line can separate."""
    random = np.random.default_rng(0)
    labels = np.arange(POINTS) % 2
    radius = np.where(labels, random.uniform(1.2, 1.6, POINTS), random.uniform(0, 0.7, POINTS))
    angle = np.arange(POINTS) * np.pi * (3 - 5**0.5)  # the golden angle spreads them evenly
    points = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    return Examples(points.astype(np.float32), labels)


def starts(seed: int) -> dict[str, Parameters]:
    random = first_parameters(2, UNITS, 2, INIT_STD, input_length=1, seed=seed)
    zero = {name: np.zeros_like(weights) for name, weights in random.items()}
    equal = {name: np.full_like(weights, INIT_STD) for name, weights in random.items()}
    return {"zero": zero, "equal": equal, "random": random}


@dataclass(frozen=True)
class Frame:
    step: int
    network: TwoLayerNet
    loss: float
    accuracy: float

    @property
    def incoming(self) -> Floats:
        """(units, 2): each hidden unit's weights for the two inputs."""
        return self.network.parameters["w1"].T

    @property
    def different_units(self) -> int:
        alike = np.isclose(self.incoming[:, None], self.incoming, atol=1e-4).all(-1)
        return len(set(alike.argmax(1).tolist()))

    def plane(self, examples: Examples) -> Plane:
        grid = grid_between(-CORNER, CORNER)
        _hidden, scores = self.network.forward(grid)
        probabilities = softmax(scores).round(4)  # or rounding errors would draw a boundary
        return Plane(-CORNER, CORNER, grid, probabilities.T.reshape(-1, GRID, GRID), examples, [])


def train(parameters: Parameters, examples: Examples) -> list[Frame]:
    """Gradient descent on all the examples at once, by the images lab's own code."""
    x, labels = examples.inputs, examples.labels
    network, frames = TwoLayerNet(parameters), []
    velocity = {name: np.zeros_like(weights) for name, weights in parameters.items()}
    for step in range(STEPS + 1):
        hidden, scores = network.forward(x)
        kept = TwoLayerNet({name: weights.copy() for name, weights in parameters.items()})
        accuracy = float((scores.argmax(1) == labels).mean())
        frames.append(Frame(step, kept, cross_entropy(scores, labels), accuracy))
        gradients = network.backward(x, labels, hidden, scores)
        descend(parameters, gradients, velocity, LEARNING_RATE, MOMENTUM)
    return frames


@dataclass(frozen=True)
class Race:
    examples: Examples
    frames: dict[str, list[Frame]]  # by start


def race(seed: int) -> Race:
    examples = ring_and_centre()
    return Race(examples, {name: train(start, examples) for name, start in starts(seed).items()})
