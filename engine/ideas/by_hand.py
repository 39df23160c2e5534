"""Backpropagation a line at a time, on a network small enough to check by hand.

It is the images lab's network, with two inputs, three hidden units and two classes.
"""

import ast
import inspect
from dataclasses import dataclass
from functools import cache

import numpy as np

from nlplab.engine.labs.images.backprop import gradients
from nlplab.engine.labs.images.model import NAMES, Parameters
from nlplab.engine.nn.softmax import Floats, softmax

LEARNING_RATE = 0.1
EXAMPLES = (([1.0, 2.0], 1), ([2.0, -1.0], 0), ([-1.0, 1.0], 1))  # the inputs, and the right class
FIRST_WEIGHTS = {
    "w1": [[1, 1, -1], [1, -1, 1]],
    "b1": [-1, 0, 0],
    "w2": [[1, 0], [-1, 1], [0, 1]],
    "b2": [0, 0],
}


def relu(sums: Floats) -> Floats:
    return np.maximum(0, sums)


def forward_and_backward(
    x: Floats, target: Floats, w1: Floats, b1: Floats, w2: Floats, b2: Floats
) -> dict[str, Floats]:
    """Every value, by name. `target` is 1 at the right class, and `d_thing` is a gradient."""
    sums = x @ w1 + b1
    hidden = relu(sums)
    scores = hidden @ w2 + b2
    probs = softmax(scores)
    loss = -np.log(probs @ target.T)

    d_scores = probs - target
    d_w2 = hidden.T @ d_scores
    d_b2 = d_scores.sum(0)
    d_hidden = d_scores @ w2.T
    d_sums = d_hidden * (sums > 0)
    d_w1 = x.T @ d_sums
    d_b1 = d_sums.sum(0)
    return locals()


@dataclass(frozen=True)
class Line:
    name: str  # of its result
    code: str
    operands: list[str]  # from left to right. `w2.T` is one, and so is `sums > 0`

    @property
    def backward(self) -> bool:
        return self.name.startswith("d_")


@cache
def lines() -> list[Line]:
    """Read from the function above, so that what is shown is what ran."""
    source = inspect.getsource(forward_and_backward)
    assignments = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Assign))
    return [
        Line(ast.unparse(each.targets[0]), ast.unparse(each), _operands(each.value))
        for each in assignments
    ]


def _operands(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name) if name not in ("np", "relu", "softmax"):
            return [name]
        case ast.Attribute(ast.Name(name), "T"):
            return [f"{name}.T"]
        case ast.Compare():
            return [ast.unparse(node)]
    return [name for child in ast.iter_child_nodes(node) for name in _operands(child)]


@dataclass(frozen=True)
class Worked:
    values: dict[str, Floats]

    def __getitem__(self, operand: str) -> Floats:
        if operand.endswith(".T"):
            return self.values[operand.removesuffix(".T")].T
        if operand.endswith(" > 0"):
            return (self.values[operand.removesuffix(" > 0")] > 0).astype(float)
        return self.values[operand]

    @property
    def loss(self) -> float:
        return float(self.values["loss"].item())


def work_through(example: int, updates: int) -> Worked:
    """After so many steps of gradient descent on that example."""
    inputs, label = EXAMPLES[example]
    x, y = np.array([inputs]), np.array([label])
    weights: Parameters = {name: np.array(FIRST_WEIGHTS[name], float) for name in NAMES}
    for _update in range(updates):
        w1, b1, w2, b2 = weights.values()
        for name, gradient in zip(NAMES, gradients(x, y, w1, b1, w2, b2, 0.0), strict=True):
            weights[name] = weights[name] - LEARNING_RATE * gradient
    return Worked(forward_and_backward(x, np.eye(2)[y], **weights))
