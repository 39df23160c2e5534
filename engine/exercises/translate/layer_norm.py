"""Layer norm: every token's vector at the same scale

Take each vector along the last axis of `x` by itself:

    normalised = (x - mean) / sqrt(variance + eps)

The variance is the mean of the squared distances from the mean. Then multiply
by `gain` and add `bias`, number by number.

`x` is a torch tensor with one or more axes, `gain` and `bias` have the shape
(width,) of its last axis, and `eps` is a float above 0. Return a new tensor
of the same shape as `x`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from torch import Tensor

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise
from nlplab.engine.exercises.labelling import with_axes
from nlplab.engine.nn.layer_norm import layer_norm

SKELETON = '''
import torch


def layer_norm(x, gain, bias, eps):
    """(..., width) -> (..., width)"""
    raise NotImplementedError
'''
HINTS = [
    "Each vector has a mean and a variance of its own, which nothing else in the batch affects.",
    "With keepdim=True, a mean over the last axis lines up with its own vector.",
    "torch's var and std divide by width - 1 unless told otherwise. Take the mean of the squares "
    "of x - mean yourself, and add eps before the root.",
]


def generate(dice: Dice) -> Arguments:
    rows = [dice.size(1, 4) for _ in range(dice.pick(0, 1, 1, 2, 2, 3))]
    width = dice.size(2, 8)
    x = dice.tensor(*rows, width) + dice.tensor(*rows, 1)
    if dice.pick(False, False, False, True):
        x.view(-1, width)[0] = 1  # no variance at all
    return {
        "x": x * dice.pick(1, 1, 1, 2**-6, 2**-10, 16),
        "gain": dice.tensor(width),
        "bias": dice.tensor(width),
        "eps": dice.pick(1.0, 0.25, 0.01, 1e-5, 1e-5, 1e-6),
    }


EXERCISE = Exercise(
    layer_norm,
    generate,
    ready_made=("layer_norm", "native_layer_norm", "group_norm", "instance_norm", "batch_norm"),
    compare=with_axes("vector", ""),
    tries=60,
)
right = layer_norm.plain


@dataclass(frozen=True)
class Norm:
    """Each default is right. `divisor` is given the variance and eps."""

    divisor: Callable[[Tensor, float], Tensor] = lambda variance, eps: (variance + eps).sqrt()
    correction: int = 0
    axes: Callable[[Tensor], tuple[int, ...]] = lambda x: (-1,)

    def __call__(self, x: Tensor, gain: Tensor, bias: Tensor, eps: float) -> Tensor:
        variance = x.var(self.axes(x), correction=self.correction, keepdim=True)
        return gain * (x - x.mean(self.axes(x), keepdim=True)) / self.divisor(variance, eps) + bias


def _with_own_eps(own: float, x: Tensor, gain: Tensor, bias: Tensor, eps: float) -> Tensor:
    return right(x, gain, bias, own)


def _one_variance(x: Tensor, gain: Tensor, bias: Tensor, eps: float) -> Tensor:
    return gain * (x - x.mean(-1, keepdim=True)) / (x.var(correction=0) + eps).sqrt() + bias


def _uncentred(spread: Callable[[Tensor], Tensor]) -> Callable[..., Tensor]:
    return lambda x, gain, bias, eps: gain * x / (spread(x)[..., None] + eps).sqrt() + bias


EXERCISE.mistakes_named(
    "unbiased-variance",
    "Your variance divides by one less than the width, as an estimate from a sample does. "
    "Look up what torch's var and std do by default.",
    Norm(correction=1),
)
EXERCISE.mistakes_named(
    "epsilon-outside-root",
    "You add eps to the standard deviation. "
    "That is another amount than the formula's, most of all where the variance is tiny.",
    Norm(lambda variance, eps: variance.sqrt() + eps),
)
EXERCISE.mistakes_named(
    "unbiased-variance-and-epsilon-outside-root",
    "You divide by the sample's standard deviation plus eps, which is off in two ways. "
    "Look up what torch's std divides by, and where the formula has its eps.",
    Norm(lambda variance, eps: variance.sqrt() + eps, correction=1),
)
EXERCISE.mistakes_named(
    "epsilon-ignored",
    "The eps that you are given has no effect. "
    "It decides what becomes of a vector whose numbers are all nearly the same.",
    *(partial(_with_own_eps, own) for own in (0, 1e-5, 1e-6, 1e-8, 1e-12)),
)
EXERCISE.mistakes_named(
    "epsilon-as-a-floor",
    "You use eps only where the variance is smaller than it. The formula always counts both.",
    Norm(lambda variance, eps: variance.clamp(min=eps).sqrt()),
    Norm(lambda variance, eps: variance.sqrt().clamp(min=eps)),
)
EXERCISE.mistakes_named(
    "sum-not-mean",
    "Your variance is the sum of the squared distances, so it grows with the width. "
    "A wide vector should come out with numbers as large as a narrow one's.",
    lambda x, gain, bias, eps: right(x, gain / x.size(-1) ** 0.5, bias, eps / x.size(-1)),
)
EXERCISE.mistakes_named(
    "no-square-root",
    "You divide by the variance, so a vector twice as large comes out half as large. "
    "The result should not depend on the vector's scale.",
    Norm(lambda variance, eps: variance + eps),
)
EXERCISE.mistakes_named(
    "root-taken-twice",
    "What stands under your root is the standard deviation, which is a root already. "
    "The formula has something else there.",
    Norm(lambda variance, eps: (variance.sqrt() + eps).sqrt()),
)
EXERCISE.mistakes_named(
    "wrong-axis",
    "Your mean and variance mix the numbers of different vectors. "
    "`x` can have one axis or many: which one always runs along a vector?",
    Norm(axes=lambda x: (0,)),
    Norm(axes=lambda x: (1,)),
    Norm(axes=lambda x: (-2,)),
    Norm(axes=lambda x: tuple(range(x.ndim))),
    Norm(axes=lambda x: tuple(range(1, x.ndim))),
    _one_variance,
)
EXERCISE.mistakes_named(
    "not-centred",
    "Your vectors are scaled, but keep their mean. "
    "Adding one number to all of a vector should not change its result.",
    _uncentred(lambda x: x.square().mean(-1)),
    _uncentred(lambda x: x.var(-1, correction=0)),
)
EXERCISE.mistakes_named(
    "gain-or-bias-missing",
    "The vectors are normalised, but a learnt parameter is left out. "
    "The model needs both, to choose each number's size and centre for itself.",
    lambda x, gain, bias, eps: right(x, gain**0, 0 * bias, eps),
    lambda x, gain, bias, eps: right(x, gain, 0 * bias, eps),
    lambda x, gain, bias, eps: right(x, gain**0, bias, eps),
)
EXERCISE.mistakes_named(
    "gain-and-bias-mixed-up",
    "The vectors are normalised, but the last step uses gain and bias in the wrong places. "
    "A vector with no variance should come out as the bias alone.",
    lambda x, gain, bias, eps: right(x, gain, gain * bias, eps),
    lambda x, gain, bias, eps: right(x, bias, gain, eps),
)


@EXERCISE.mistake(
    "axis-dropped",
    "A mean loses its axis, and torch then lines it up with the columns, not the vectors. "
    "Print the shapes on both sides of your operators.",
)
def without_keepdim(x: Tensor, gain: Tensor, bias: Tensor, eps: float) -> Tensor:
    return gain * (x - x.mean(-1)) / (x.var(-1, correction=0) + eps).sqrt() + bias


@EXERCISE.mistake("axis-dropped")
def variance_without_keepdim(x: Tensor, gain: Tensor, bias: Tensor, eps: float) -> Tensor:
    return gain * (x - x.mean(-1, keepdim=True)) / (x.var(-1, correction=0) + eps).sqrt() + bias


@EXERCISE.mistake(
    "variance-not-centred",
    "Your variance is the mean of the squares of x itself. It should measure how far the numbers "
    "are from their own mean, not from 0.",
)
def around_zero(x: Tensor, gain: Tensor, bias: Tensor, eps: float) -> Tensor:
    squares = x.square().mean(-1, keepdim=True)
    return gain * (x - x.mean(-1, keepdim=True)) / (squares + eps).sqrt() + bias
