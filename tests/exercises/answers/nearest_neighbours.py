import heapq

import numpy as np


def apart(row, query, norm):
    return sum(abs(a - b) ** norm for a, b in zip(row, query, strict=True))


def right_with_the_last_of_a_tie_first(known, queries, k, norm):
    rows, backwards = known.tolist(), range(len(known) - 1, -1, -1)
    return [
        heapq.nsmallest(k, backwards, key=lambda row: apart(rows[row], query, norm))
        for query in queries.tolist()
    ]


def right_by_expanding_the_square_in_float32(known, queries, k, norm):
    a, b = np.float32(queries), np.float32(known)
    far = (b * b).sum(1) - 2 * a @ b.T if norm == 2 else abs(a[:, None] - b).sum(2)
    return far.argsort(1)[:, :k]


def right_by_a_partition(known, queries, k, norm):
    far = np.linalg.norm(known - queries[:, None], norm, -1)
    some = np.argpartition(far, k - 1)[:, :k]
    return np.take_along_axis(some, np.take_along_axis(far, some, 1).argsort(), 1)


def wrong_not_in_order(known, queries, k, norm):
    return np.argpartition(np.linalg.norm(known - queries[:, None], norm, -1), k - 1)[:, :k]


def wrong_norm_ignored(known, queries, k, norm):
    return right_by_a_partition(known, queries, k, 2)


def wrong_differences_cancel(known, queries, k, norm):
    return np.array([((known - query) ** norm).sum(1).argsort()[:k] for query in queries])
