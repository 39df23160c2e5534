"""Softmax: scores into probabilities

A network gives each class a score, which may be any number. Softmax makes
them positive and sum to 1, and keeps their order:

    probability[i] = exp(score[i]) / (exp(score[0]) + exp(score[1]) + ...)

`scores` is a NumPy array with any number of axes. Work along the last one,
and return a new array of the same shape. Any finite scores must give finite
probabilities: 1000 and -1000 too.
"""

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


@EXERCISE.mistake(
    "overflow",
    "The formula is right, but exp of a large score is infinite and exp of a very low one is 0. "
    "Look for scores that give the same probabilities and are safe to exponentiate.",
)
def unshifted(scores: Array) -> Array:
    return _normalised(scores)


@EXERCISE.mistake("overflow")
def unshifted_in_float32(scores: Array) -> Array:
    return _normalised(scores.astype(np.float32))


@EXERCISE.mistake(
    "one-shift-for-all",
    "Every row is shifted by the same number, so a row far below the highest has only zeros left. "
    "Each row is a problem of its own.",
)
def shifted_by_the_highest(scores: Array) -> Array:
    return _normalised(scores - scores.max())


@EXERCISE.mistake(
    "wrong-axis",
    "Your probabilities sum to 1, but along another axis than the classes'. "
    "The input can have one axis or many: which is always the classes'?",
)
def over_the_first_axis(scores: Array) -> Array:
    return _normalised(scores - scores.max(0, keepdims=True), 0)


@EXERCISE.mistake("wrong-axis")
def over_the_second_axis(scores: Array) -> Array:
    return _normalised(scores - scores.max(1, keepdims=True), 1)


@EXERCISE.mistake("wrong-axis")
def summed_over_the_first_axis(scores: Array) -> Array:
    return _normalised(scores - scores.max(-1, keepdims=True), 0)


@EXERCISE.mistake(
    "one-sum-for-all",
    "The whole array sums to 1, so its rows compete with each other. "
    "Each row should be a distribution by itself.",
)
def over_everything(scores: Array) -> Array:
    return _normalised(scores - scores.max(), None)


@EXERCISE.mistake("one-sum-for-all")
def summed_over_everything(scores: Array) -> Array:
    return _normalised(scores - scores.max(-1, keepdims=True), None)


@EXERCISE.mistake(
    "axis-dropped",
    "A sum or maximum loses its axis, and NumPy then lines it up with the columns, not the rows. "
    "Print the shapes on both sides of your operators.",
)
def without_keepdims(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(-1))
    return np.asarray(powers / powers.sum(-1))


@EXERCISE.mistake("axis-dropped")
def sum_without_keepdims(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(powers / powers.sum(-1))


@EXERCISE.mistake("axis-dropped")
def maximum_without_keepdims(scores: Array) -> Array:
    return _normalised(scores - scores.max(-1))
