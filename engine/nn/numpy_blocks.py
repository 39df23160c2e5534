"""The trained weights of a pre-norm `Stack`, rearranged to be run in NumPy with few calls.

All that is linear is multiplied out beforehand. A layer norm's gain and bias go into the layer
that reads it. Every norm takes the mean away, so whatever is added to a token's vector can lose
its mean now, and a norm has only to divide by the length.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.nn.softmax import Floats

EPSILON = 1e-5  # of the norms, as `BlockShape` has it
ROWS, COLUMNS = 120, 64  # of a tile of logits


class Linear(NamedTuple):
    weight: Floats  # (inputs, outputs)
    bias: Floats

    def __call__(self, x: Floats) -> Floats:
        y: Floats = x @ self.weight
        y += self.bias
        return y


def centred(x: Floats) -> Floats:
    return np.asarray(x - x.mean(-1, keepdims=True))


def unit(x: Floats) -> Floats:
    """What is left of layer norm, for (tokens, width) that are `centred`."""
    return np.asarray(x / np.sqrt(np.vecdot(x, x) + x.shape[1] * EPSILON)[:, None])


def after_norm(weights: Arrays, norm: str, *layers: Linear) -> Linear:
    """The layers side by side, as one. It reads `unit(x)` where they read that norm of x."""
    weight, bias = (np.concatenate(parts, -1) for parts in zip(*layers, strict=True))
    gain = weights[f"{norm}.weight"] * len(weight) ** 0.5
    folded = np.ascontiguousarray(gain[:, None] * weight)
    return Linear(folded, bias + weights[f"{norm}.bias"] @ weight)


class OutputLayer:
    """A `Linear` as wide as a vocabulary, and the softmax after it.

    It works in tiles, which stay in the processor's cache. Given the whole matrix, BLAS would
    first rearrange it, and that takes longer than multiplying a beam's few rows by it.
    """

    def __init__(self, layer: Linear) -> None:
        table = np.vstack(layer)  # the bias is the weight of one more input, which is always 1
        self.ones, self.tiled = np.ones_like(layer.bias), len(layer.bias) // COLUMNS * COLUMNS
        self.tiles = table[:, : self.tiled].reshape(len(table), -1, COLUMNS).swapaxes(0, 1).copy()
        self.rest = table[:, self.tiled :].copy()

    def log_probabilities(self, x: Floats) -> Floats:
        x = np.concatenate([x, np.ones((len(x), 1), x.dtype)], 1)
        result = np.empty((len(x), len(self.ones)), x.dtype)
        for first in range(0, len(x), ROWS):
            rows, logits = x[first : first + ROWS], result[first : first + ROWS]
            by_tile = logits[:, : self.tiled].reshape(len(rows), -1, COLUMNS).swapaxes(0, 1)
            np.matmul(rows, self.tiles, out=by_tile)
            logits[:, self.tiled :] = rows @ self.rest
            logits -= self._log_sum_exp(logits)[:, None]
        return result

    @np.errstate(over="ignore")
    def _log_sum_exp(self, logits: Floats) -> Floats:
        sums = np.exp(logits) @ self.ones
        if 1e-20 < sums.min() <= sums.max() < 1e30:  # nearly always, which saves two passes
            return np.asarray(np.log(sums))
        largest = logits.max(1)
        return np.asarray(largest + np.log(np.exp(logits - largest[:, None]) @ self.ones))


@dataclass(frozen=True)
class Sublayer:
    reads: Linear  # from `unit(x)`
    writes: Linear  # what is added to x


@dataclass(frozen=True)
class NumpyBlock:
    own: Sublayer  # reads the query, key and value. Queries come divided by sqrt(a head's width)
    feed_forward: Sublayer
    cross: Sublayer | None  # reads the query
    memory: Linear | None  # from `unit` of the encoder's last block, to keys and values

    def add_feed_forward(self, x: Floats) -> None:
        inner = self.feed_forward.reads(unit(x))
        x += self.feed_forward.writes(np.maximum(inner, 0, out=inner))


def numpy_blocks(weights: Arrays, stack: str, heads: int, encoder: str = "") -> list[NumpyBlock]:
    """Those of the stack of that name. If it has cross-attention, name the `encoder` too."""

    def linear(name: str, scale: float = 1.0) -> Linear:
        return Linear(weights[f"{name}.weight"].T * scale, weights[f"{name}.bias"] * scale)

    def query(name: str) -> Linear:
        return linear(f"{name}.layer.query", (heads / len(weights[f"{name}.norm.bias"])) ** 0.5)

    def sublayer(name: str, *layers: Linear) -> Sublayer:
        weight, bias = map(centred, linear(f"{name}.layer.output"))
        writes = Linear(np.ascontiguousarray(weight), bias)
        return Sublayer(after_norm(weights, f"{name}.norm", *layers), writes)

    def block(name: str) -> NumpyBlock:
        own, cross = f"{name}.self_attention", f"{name}.cross_attention"
        widen, memory = f"{name}.feed_forward.layer.widen", f"{cross}.layer.key_value"
        return NumpyBlock(
            sublayer(own, query(own), linear(f"{own}.layer.key_value")),
            sublayer(f"{name}.feed_forward", linear(widen)),
            sublayer(cross, query(cross)) if encoder else None,
            after_norm(weights, f"{encoder}.norm", linear(memory)) if encoder else None,
        )

    return [block(f"{stack}.blocks.{n}") for n in range(count_blocks(weights, stack))]


def count_blocks(weights: Arrays, stack: str) -> int:
    return sum(
        name.startswith(stack) and name.endswith("self_attention.norm.bias") for name in weights
    )
