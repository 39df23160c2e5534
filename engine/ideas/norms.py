"""Layer norm and batch norm are one formula, along different axes of a batch.

Layer norm takes its mean and deviation from one example's own features. Batch norm takes them from
one feature across the batch, so in training an example's result depends on its neighbours.
"""

from dataclasses import dataclass

import numpy as np

from nlplab.engine.nn.softmax import Floats

EPSILON = 1e-5
EXAMPLE = [1, 3, 5, 7]
NEIGHBOURS = {
    "first": [[2, 0, 8, 6], [5, 9, 1, 1], [4, 4, 2, 2]],
    "second": [[0, 1, 9, 8], [0, 2, 7, 9], [1, 0, 9, 8]],
    "alone": [],
}


def standardise(x: Floats, axis: int) -> Floats:
    """Mean 0 and deviation 1 along an axis. A real norm then applies a learnt gain and bias."""
    mean, variance = x.mean(axis, keepdims=True), x.var(axis, keepdims=True)
    return np.asarray((x - mean) / np.sqrt(variance + EPSILON))


@dataclass(frozen=True)
class Normed:
    batch: Floats  # (examples, features); the first example is the same in every batch
    layer_norm: Floats
    batch_norm: Floats


def both_norms(neighbours: str) -> Normed:
    batch = np.array([EXAMPLE, *NEIGHBOURS[neighbours]], float)
    return Normed(
        batch, layer_norm=standardise(batch, axis=1), batch_norm=standardise(batch, axis=0)
    )
