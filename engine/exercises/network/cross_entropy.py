"""Cross-entropy: how surprised is the network?

An example's loss is minus the natural logarithm of the probability that
softmax gives its right class:

    loss[i] = -log(softmax(scores[i])[labels[i]])

`scores` is a NumPy array (batch, classes), and `labels` (batch,) holds class
numbers from 0. Leave both as they are, and return the mean loss of the batch,
as one number.

Scores may be as large as 1000 or as low as -1000, and the loss must still be
right: a class that is 2000 behind the best has a loss of 2000.
"""

from functools import partial
from typing import Any

import numpy as np

from nlplab.engine.exercises.comparing import difference, misshapen
from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Array, Exercise, Function
from nlplab.engine.exercises.findings import Difference
from nlplab.engine.nn.softmax import cross_entropy

SKELETON = '''
import numpy as np


def cross_entropy(scores, labels):
    """(batch, classes), (batch,) -> a number"""
    raise NotImplementedError
'''
HINTS = [
    "A probability of exp(-2000) rounds to 0, but its logarithm is an ordinary number. Can you "
    "reach the logarithm without making the probability?",
    "log(a / b) is log a - log b, and log exp(s) is s. Shift each row first, as in softmax.",
    "With each row's maximum taken off, a log-probability is the score less the log of the sum of "
    "the row's exponentials. [np.arange(batch), labels] picks one number from each row.",
]
ROUNDING = 3e-4  # of float32, beside a score of 1000


def generate(dice: Dice) -> Arguments:
    batch, classes = dice.size(1, 6), dice.size(2, 6)
    scores = dice.numbers(batch, classes) * dice.pick(1, 1, 1, 4, 32, 500)
    scores += dice.random.choice([-1, 0, 1], (batch, 1)) * dice.pick(0, 0, 0, 990)
    return {"scores": scores.clip(-1000, 1000), "labels": dice.random.integers(0, classes, batch)}


def compare(yours: Any, right: Any) -> Difference | None:
    close = not misshapen(yours, 0.0) and np.all(np.abs(float(yours) - right) <= ROUNDING)
    return None if close else difference(yours, right)


EXERCISE = Exercise(
    cross_entropy,
    generate,
    ready_made=("cross_entropy", "cross_entropy_loss", "nll_loss", "log_loss"),
    compare=compare,
)


# Ways to the log-probabilities.


def _exact(scores: Array, axis: int = 1) -> Array:
    return np.asarray(scores - np.logaddexp.reduce(scores, axis, keepdims=True))


def _of_probabilities(scores: Array, shift: int | None = 1) -> Array:
    powers = np.exp(scores - scores.max(shift, keepdims=True))
    return np.asarray(np.log(powers / powers.sum(1, keepdims=True)))


def _of_unshifted_probabilities(scores: Array) -> Array:
    return np.asarray(np.log(np.exp(scores) / np.exp(scores).sum(1, keepdims=True)))


def _shifted_by(scores: Array, shift: float) -> Array:
    return np.asarray(scores - shift - np.log(np.exp(scores - shift).sum(1, keepdims=True)))


def _floored(scores: Array, floor: Function, epsilon: float) -> Array:
    return np.asarray(np.log(floor(np.exp(_exact(scores)), epsilon)))


# Ways from those to the loss.


def _own(table: Array, labels: Any) -> Array:
    return np.asarray(table[np.arange(len(labels)), labels])


def _mean(table: Array, labels: Any) -> Any:
    return -_own(table, labels).mean()


def _wrong(name: str, explanation: str, ways: list[Function], loss: Function = _mean) -> None:
    def version(way: Function, scores: Array, labels: Any) -> Any:
        return loss(way(scores), labels)

    EXERCISE.mistakes_named(name, explanation, *(partial(version, way) for way in ways))


def _by_one_hot(table: Array, labels: Any) -> Any:
    return -(np.eye(table.shape[1])[labels] * table).sum() / len(labels)


USUAL: list[Function] = [_exact, _of_probabilities, _of_unshifted_probabilities]
for reduction in (_mean, _by_one_hot):
    _wrong(
        "log-of-zero",
        "A very unlikely class gets a probability that rounds to 0, and then its logarithm is "
        "infinite. The loss can be had without ever holding that probability.",
        [_of_probabilities],
        reduction,
    )
    _wrong(
        "overflow",
        "The formula is right, but exp of a large score is infinite and exp of a very low one is "
        "0. Look for scores that give the same loss and are safe to exponentiate.",
        [_of_unshifted_probabilities, partial(_shifted_by, shift=0)],
        reduction,
    )
_wrong(
    "one-shift-for-all",
    "Every row is shifted by the same number, so a row far below the highest has only zeros left. "
    "Each example is a problem of its own.",
    [lambda scores: _shifted_by(scores, scores.max()), partial(_of_probabilities, shift=None)],
)
_wrong(
    "loss-capped",
    "A small constant keeps your logarithm finite, but it also puts a ceiling on the loss. "
    "The worst answers then all look alike, and they should not.",
    [
        partial(_floored, floor=floor, epsilon=epsilon)
        for floor in (np.add, np.maximum)
        for epsilon in (*(10.0**-n for n in (*range(5, 17), 20, 30, 300)), 2.0**-52, 2.0**-1022)
    ],
)
_wrong(
    "summed",
    "Your loss grows with the size of the batch. Two copies of an example should score as one.",
    USUAL,
    lambda table, labels: -_own(table, labels).sum(),
)
_wrong(
    "sign-flipped",
    "Your number rises as the network gets better, and is never above 0. A loss is for lowering.",
    USUAL,
    lambda table, labels: _own(table, labels).mean(),
)
_wrong(
    "labels-crossed",
    "Every example is scored against every label of the batch, and not only its own. "
    "Print the shape of what your indexing picks.",
    USUAL,
    lambda table, labels: -table[:, labels].mean(),
)
_wrong(
    "divided-by-classes",
    "Your mean also runs over the classes, so the loss shrinks as classes are added. "
    "Each example has one loss.",
    USUAL,
    lambda table, labels: _by_one_hot(table, labels) / table.shape[1],
)
for base in (2, 10):
    _wrong(
        "wrong-base",
        "Your loss is always the same multiple of the right one. Which logarithm is asked for?",
        USUAL,
        partial(lambda base, table, labels: _mean(table, labels) / np.log(base), base),
    )
_wrong(
    "wrong-axis",
    "Your probabilities sum to 1 over the examples of the batch. It is the classes that compete.",
    [partial(_exact, axis=0)],
)
_wrong(
    "no-softmax",
    "You take the scores as they come, as if they were probabilities or their logarithms. "
    "The other classes' scores have a say too.",
    [np.log, np.asarray],
)
_wrong(
    "softmax-twice",
    "Your probabilities go through softmax a second time, which flattens them. "
    "Even a perfect answer then keeps a loss.",
    [lambda scores: _exact(np.exp(_exact(scores)))],
)
