"""A feed-forward layer, relu(x w1 + b1) w2 + b2, fits a curve better with every unit.

A unit is flat on one side of its bend and straight on the other. Each new one is given the bend
that helps most, and w2 and b2 are then solved by least squares. So this shows what the layer can
express, and gradient descent may find less.
"""

from dataclasses import dataclass

import numpy as np

from nlplab.engine.ideas.depth import size_of
from nlplab.engine.nn.softmax import Floats

MOST_UNITS = 24
X = np.linspace(0, 10, 201)
CURVES = {
    "wave": np.sin(X),
    "bump": np.exp(-np.square(X - 5) / 2),
    "stairs": np.tanh(4 * (X - 3)) + np.tanh(4 * (X - 7)),
}


@dataclass(frozen=True)
class Fit:
    bends: list[float]  # one for each unit, the newest last
    output: Floats  # at each of X
    error: float  # the root of the mean squared difference from the curve


def fits(curve: Floats, relu: bool) -> list[Fit]:
    """With no units, with one, and so on."""
    bends = X[:-1:2]
    sums = X[:, None] - bends  # (points, candidates): w1 is 1, and b1 is minus the bend
    candidates = np.maximum(0, sums) if relu else sums
    chosen: list[int] = []
    found = []
    for _units in range(MOST_UNITS + 1):
        hidden = np.column_stack([candidates[:, chosen], np.ones_like(X)])  # the ones are for b2
        projection = hidden @ np.linalg.pinv(hidden, 1e-10)  # takes any curve to its best fit
        output = projection @ curve
        found.append(Fit(bends[chosen].tolist(), output, size_of(curve - output)))
        # Only the part of a candidate that the chosen units cannot already make is of any help.
        new = candidates - projection @ candidates
        helps = np.square((curve - output) @ new) / (np.square(new).sum(0) + 1e-9)
        chosen.append(int(helps.argmax()))
    return found
