"""`knn.nearest_neighbours` for all the queries at once, a block of known examples at a time.

On CIFAR-10 it is about 30 times as fast by L2, and 8 times by L1.
"""

import numpy as np

from nlplab.engine.labs.images.examples import Inputs
from nlplab.engine.labs.images.model import Labels
from nlplab.engine.nn.softmax import Floats

BLOCK = 1024  # examples compared at once, so that the work stays in the processor's cache


def nearest_in_blocks(known: Inputs, queries: Inputs, k: int, norm: int) -> Labels:
    measure = _l1 if norm == 1 else _squared_l2
    best = np.zeros((len(queries), 0), np.float32)
    rows = np.zeros((len(queries), 0), np.int64)
    for start in range(0, len(known), BLOCK):
        distances = measure(known[start : start + BLOCK], queries)
        places = np.broadcast_to(start + np.arange(distances.shape[1]), distances.shape)
        best, rows = np.hstack([best, distances]), np.hstack([rows, places])
        keep = np.argpartition(best, min(k, best.shape[1]) - 1)[:, :k]
        best, rows = np.take_along_axis(best, keep, 1), np.take_along_axis(rows, keep, 1)
    return np.take_along_axis(rows, np.lexsort((rows, best)), 1)


def _squared_l2(known: Inputs, queries: Inputs) -> Floats:
    """|a - b|² = |a|² - 2 a·b + |b|², so all the pairs are one matrix product."""
    middle = queries.mean(0, np.float32)  # small numbers lose less to rounding
    a, b = queries - middle, known - middle
    return np.asarray(np.vecdot(a, a)[:, None] - 2 * (a @ b.T) + np.vecdot(b, b))


def _l1(known: Inputs, queries: Inputs) -> Floats:
    """|a - b| = a + b - 2 min(a, b), which needs no sign: pixels can stay small integers."""
    kind = np.uint16 if known.dtype == np.uint8 else np.float64
    smaller = np.zeros((len(queries), len(known)))
    for start in range(0, known.shape[1], 96):  # 96 bytes add up to less than 2¹⁶
        columns = np.ascontiguousarray(known[:, start : start + 96].T, kind)
        scratch = np.empty_like(columns)
        for total, query in zip(smaller, queries[:, start : start + 96].astype(kind), strict=True):
            total += np.minimum(columns, query[:, None], out=scratch).sum(0, kind)
    return np.asarray(queries.sum(1, float)[:, None] + known.sum(1, float) - 2 * smaller)
