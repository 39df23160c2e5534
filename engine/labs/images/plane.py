"""The plane of a network's two inputs, on which its decision boundary is drawn."""

from dataclasses import dataclass

import numpy as np

from nlplab.engine.labs.images.examples import Examples
from nlplab.engine.nn.softmax import Floats

GRID = 64  # points along each side


@dataclass(frozen=True)
class Plane:
    """A network with two inputs, tried all over the area that its examples cover."""

    low: Floats  # the corners: (x, y)
    high: Floats
    grid: Floats  # (GRID * GRID, 2), row by row from the top
    probabilities: Floats  # (classes, GRID, GRID)
    examples: Examples
    classes: list[str]


def grid_between(low: Floats, high: Floats) -> Floats:
    xs, ys = np.meshgrid(np.linspace(low[0], high[0], GRID), np.linspace(high[1], low[1], GRID))
    return np.column_stack([xs.ravel(), ys.ravel()])
