"""k-nearest neighbours, the baseline: an example gets the class of those that look most like it."""

from dataclasses import dataclass

import numpy as np

from nlplab.engine.labs.images.examples import Examples, Inputs, flat
from nlplab.engine.labs.images.model import Floats, Labels
from nlplab.engine.labs.images.preprocess import Preprocessor

BLOCK = 1024  # examples compared at once, so that the work stays in the processor's cache


@dataclass(frozen=True)
class Neighbours:
    rows: Labels  # (queries, k): places in the training split, nearest first
    distances: Floats  # (queries, k)
    guesses: Labels  # (queries,)


def classify(train: Examples, queries: Inputs, k: int, metric: str) -> Neighbours:
    known = train.inputs
    if not train.are_images:  # or the column with the largest unit would decide alone
        standardise = Preprocessor.fit(train, "standardise", 0)
        known, queries = standardise(known), standardise(queries)
    rows = nearest(known, queries, k, metric)
    pairs = zip(rows, flat(queries).astype(np.float32), strict=True)
    norm = 1 if metric == "l1" else 2
    distances = [np.linalg.norm(flat(known[near]) - query, norm, axis=1) for near, query in pairs]
    return Neighbours(rows, np.array(distances), vote(train.labels[rows]))


def vote(labels: Labels) -> Labels:
    """The commonest class in each row. In a tie, the one with the nearest neighbour."""
    return np.array([row[np.bincount(row)[row].argmax()] for row in labels])


def nearest(known: Inputs, queries: Inputs, k: int, metric: str) -> Labels:
    known, queries = flat(known), flat(queries)
    measure = _l1 if metric == "l1" else _squared_l2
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
    if len(queries) < 8:  # too few to repay turning `known` on its side
        smaller = np.array([np.minimum(known, query).sum(1) for query in queries], float)
    else:
        smaller = np.zeros((len(queries), len(known)))
        for start in range(0, known.shape[1], 96):  # 96 bytes add up to less than 2¹⁶
            columns = np.ascontiguousarray(known[:, start : start + 96].T, kind)
            scratch = np.empty_like(columns)
            for total, query in zip(
                smaller, queries[:, start : start + 96].astype(kind), strict=True
            ):
                total += np.minimum(columns, query[:, None], out=scratch).sum(0, kind)
    return np.asarray(queries.sum(1, float)[:, None] + known.sum(1, float) - 2 * smaller)
