"""Softmax: scores into probabilities

A network gives each class a score, which may be any number. Softmax makes
them positive and sum to 1, and keeps their order:

    probability[i] = exp(score[i]) / (exp(score[0]) + exp(score[1]) + ...)

`scores` is a NumPy array of floats with any number of axes. Work along the
last one, and return a new array of the same shape. Any finite scores must give
the right probabilities: 1000 and -1000 too.
"""

from functools import partial

import numpy as np

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Array, Exercise
from nlplab.engine.nn.softmax import softmax

SKELETON = '''
import numpy as np


def softmax(scores):
    """(..., classes) -> (..., classes)"""
    raise NotImplementedError
'''
HINTS = [
    "Add one number to every score of a row, and see what the formula makes of that.",
    "exp(1000) is too large for a float. Shift each row so that no exponent is above 0.",
    "With axis=-1 and keepdims=True, a row's maximum or sum lines up with its own row.",
]


def generate(dice: Dice) -> Arguments:
    rows = [dice.size(1, 4) for _ in range(dice.pick(0, 1, 1, 2, 3))]
    classes = dice.pick(2, 3, 3, 4, 5, 6, 9, 1)
    scores = dice.numbers(*rows, classes) * dice.pick(1, 1, 4, 1024)
    # Rows far from zero, and far from each other.
    offsets = dice.random.choice([-1, 0, 1], (*rows, 1)) * dice.pick(0, 0, 1000, 10_000)
    return {"scores": scores + offsets}


EXERCISE = Exercise(softmax, generate, ready_made=("softmax", "log_softmax"))


def _normalised(exponents: Array, axis: int | None = -1) -> Array:
    powers = np.exp(exponents)
    return np.asarray(powers / powers.sum(axis, keepdims=True))


def _shifted(scores: Array, by: int | None = -1, summed: int | None = -1) -> Array:
    """Less the maximum along the axis `by`."""
    return _normalised(scores - scores.max(by, keepdims=True), summed)


def _clipped(limit: float, scores: Array) -> Array:
    return _normalised(scores.clip(-limit, limit))


def _summed_without_keepdims(exponents: Array) -> Array:
    return np.asarray(np.exp(exponents) / np.exp(exponents).sum(-1))


EXERCISE.mistakes_named(
    "overflow",
    "The formula is right, but exp of a large score is infinite and exp of a very low one is 0. "
    "Look for scores that give the same probabilities and are safe to exponentiate.",
    _normalised,
    lambda scores: _normalised(scores.astype(np.float32)),
    lambda scores: np.exp(scores) / (np.exp(scores).sum(-1, keepdims=True) + 1e-12),
)
EXERCISE.mistakes_named(
    "one-shift-for-all",
    "Every row is shifted by the same number, so a row far below the highest has only zeros left. "
    "Each row is a problem of its own.",
    partial(_shifted, by=None),
)
EXERCISE.mistakes_named(
    "wrong-shift",
    "You shift each row, but by a number that can leave exp infinite, or 0 for the whole row. "
    "After the shift, what should the row's highest score be?",
    lambda scores: _normalised(scores - scores.mean(-1, keepdims=True)),
    lambda scores: _normalised(scores - scores.min(-1, keepdims=True)),
    lambda scores: _normalised(scores + scores.max(-1, keepdims=True)),
    lambda scores: _normalised(scores - np.abs(scores).max(-1, keepdims=True)),
    lambda scores: _normalised(scores - scores.max(-1, keepdims=True, initial=0)),
)
EXERCISE.mistakes_named(
    "scores-clipped",
    "Cutting off large scores keeps exp finite, but makes different scores equal. "
    "Only the differences within a row matter, so those must stay as they are.",
    *(partial(_clipped, limit) for limit in (20, 30, 50, 80, 88, 100, 500, 700, 709)),
)
EXERCISE.mistakes_named(
    "wrong-axis",
    "Your probabilities sum to 1, but along another axis than the classes'. "
    "The input can have one axis or many: which is always the classes'?",
    *(partial(_shifted, by=by, summed=axis) for axis in (0, 1) for by in (axis, -1, None)),
    *(partial(_normalised, axis=axis) for axis in (0, 1)),
)
EXERCISE.mistakes_named(
    "one-sum-for-all",
    "The whole array sums to 1, so its rows compete with each other. "
    "Each row should be a distribution by itself.",
    *(partial(_shifted, by=by, summed=None) for by in (None, -1)),
    partial(_normalised, axis=None),
)
EXERCISE.mistakes_named(
    "axis-dropped",
    "A sum or maximum loses its axis, and NumPy then lines it up with the columns, not the rows. "
    "Print the shapes on both sides of your operators.",
    _summed_without_keepdims,
    lambda scores: _summed_without_keepdims(scores - scores.max(-1)),
    lambda scores: _summed_without_keepdims(scores - scores.max(-1, keepdims=True)),
    lambda scores: _normalised(scores - scores.max(-1)),
)
