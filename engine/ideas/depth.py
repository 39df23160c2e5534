"""How large the activations and their gradients are at each layer of a deep, untrained stack.

Each layer is a Transformer's feed-forward layer, wired as `nn/transformer.py` wires it with
pre-norm. The backward pass is written out, so that it needs no torch.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nlplab.engine.ideas.norms import EPSILON, standardise
from nlplab.engine.nn.softmax import Floats

WIDTH, INNER, TOKENS = 32, 64, 16


@dataclass(frozen=True)
class Stack:
    weights: Sequence[tuple[Floats, Floats]]  # each layer's w1 and w2
    x: Floats  # (tokens, width)
    d_output: Floats  # the gradient that arrives at the top


def random_stack(layers: int, gain: float) -> Stack:
    """A layer's output is about `gain` times as large as its input."""
    normal = np.random.default_rng(0).normal
    x, d_output = normal(size=(2, TOKENS, WIDTH))
    std1, std2 = (2 / WIDTH) ** 0.5, gain / INNER**0.5  # He's 2 makes up for ReLU's zeros
    weights = [
        (normal(0, std1, (WIDTH, INNER)), normal(0, std2, (INNER, WIDTH)))
        for _layer in range(layers)
    ]
    return Stack(weights, x / size_of(x), d_output / size_of(d_output))


def size_of(x: Floats) -> float:
    """The root of the mean square: how large a typical number is."""
    return float(np.sqrt(np.square(x).mean()))


@dataclass(frozen=True)
class Sizes:
    """At the input, and after each layer."""

    activations: list[float]
    gradients: list[float]


def sizes_by_layer(stack: Stack, residuals: bool, norm: bool) -> Sizes:
    x, activations, kept = stack.x, [size_of(stack.x)], []
    for w1, w2 in stack.weights:
        inner = np.maximum(0, (standardise(x, axis=1) if norm else x) @ w1)
        kept.append((x, inner, w1, w2))
        x = x + inner @ w2 if residuals else inner @ w2
        activations.append(size_of(x))

    d_x, gradients = stack.d_output, [size_of(stack.d_output)]
    for x, inner, w1, w2 in reversed(kept):
        through_layer: Floats = (d_x @ w2.T * (inner > 0)) @ w1.T
        if norm:
            through_layer = _back_through_norm(through_layer, x)
        d_x = d_x + through_layer if residuals else through_layer
        gradients.append(size_of(d_x))
    return Sizes(activations, gradients[::-1])


def _back_through_norm(d_normed: Floats, x: Floats) -> Floats:
    """Shifting or stretching x changes nothing, so those two parts of the gradient are lost."""
    normed = standardise(x, axis=1)
    shift = d_normed.mean(1, keepdims=True)
    stretch = normed * (d_normed * normed).mean(1, keepdims=True)
    return np.asarray((d_normed - shift - stretch) / np.sqrt(x.var(1, keepdims=True) + EPSILON))
