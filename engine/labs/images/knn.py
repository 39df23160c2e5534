"""k-nearest neighbours, the baseline: an example gets the class of those that look most like it."""

from dataclasses import dataclass

import numpy as np

from nlplab.engine.labs.images.blocked_knn import nearest_in_blocks
from nlplab.engine.labs.images.examples import Examples, Inputs, flat
from nlplab.engine.labs.images.model import Labels
from nlplab.engine.labs.images.preprocess import Preprocessor
from nlplab.engine.nn.softmax import Floats
from nlplab.engine.versions import sped_up_by


@sped_up_by(nearest_in_blocks)
def nearest_neighbours(known: Floats, queries: Floats, k: int, norm: int) -> Labels:
    """For each query, the rows of the `k` known examples closest to it, the closest first.

    `known` is (examples, features) and `queries` (queries, features); `norm` is 1 or 2.
    """
    rows = []
    for query in queries:
        distances = (np.abs(known - query) ** norm).sum(1)  # a root would not change their order
        rows.append(np.argsort(distances, kind="stable")[:k])
    return np.array(rows)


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
    norm = 1 if metric == "l1" else 2
    rows = nearest(known, queries, k, norm)
    pairs = zip(rows, flat(queries).astype(np.float32), strict=True)
    distances = [np.linalg.norm(flat(known[near]) - query, norm, axis=1) for near, query in pairs]
    return Neighbours(rows, np.array(distances), vote(train.labels[rows]))


def vote(labels: Labels) -> Labels:
    """The commonest class in each row. In a tie, the one with the nearest neighbour."""
    return np.array([row[np.bincount(row)[row].argmax()] for row in labels])


def nearest(known: Inputs, queries: Inputs, k: int, norm: int) -> Labels:
    known, queries = flat(known), flat(queries)
    if nearest_neighbours.is_replaced:  # as bytes, pixels would wrap around when subtracted
        known, queries = known.astype(np.float32), queries.astype(np.float32)
    return np.asarray(nearest_neighbours(known, queries, k, norm))
