import math

import numpy as np


def right_by_loops(scores):
    result = np.zeros(scores.shape)
    for place in np.ndindex(scores.shape[:-1]):
        powers = [math.exp(score - max(scores[place])) for score in scores[place]]
        result[place] = [power / sum(powers) for power in powers]
    return result


def right_by_logarithms(scores):
    return np.exp(scores - np.logaddexp.reduce(scores, axis=-1)[..., None])


def right_in_float32(x):
    x = np.array(x, dtype=np.float32).T
    x -= x.max(0)
    return (np.exp(x) / (np.exp(x).sum(0) + 1e-12)).T


def wrong_overflow(x):
    return np.exp(x) / np.sum(np.exp(x), axis=-1)[..., np.newaxis]


def wrong_wrong_axis(x):
    powers = np.exp(x - np.max(x, axis=0))
    return powers / powers.sum(axis=0)


def wrong_unnamed(x):
    powers = 2 ** (x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def wrong_overflow__in_python(x):
    powers = np.vectorize(math.exp)(x)
    return np.apply_along_axis(lambda row: [each / sum(row) for each in row.tolist()], -1, powers)


def wrong_wrong_shift(x):
    powers = np.exp(x - x.mean(-1)[..., None])
    return powers / powers.sum(-1)[..., None]
