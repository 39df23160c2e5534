import math

import numpy as np


def right_by_loops(scores, labels):
    total = 0
    for row, label in zip(scores.tolist(), labels, strict=True):
        total += max(row) + math.log(sum(math.exp(s - max(row)) for s in row)) - row[label]
    return total / len(labels)


def right_in_float32(scores, labels):
    scores = scores.astype(np.float32)
    top = scores.max(1)
    totals = top + np.log(np.exp(scores - top[:, None]).sum(1))
    return (totals - np.take_along_axis(scores, labels[:, None], 1)[:, 0]).mean()


def right_by_one_hot(scores, labels):
    own = (scores * np.eye(scores.shape[1])[labels]).sum(1)
    return np.mean(np.logaddexp.reduce(scores, 1) - own)


def probabilities(scores):
    powers = np.exp(scores - scores.max(1)[:, None])
    return powers / powers.sum(1)[:, None]


def wrong_log_of_zero(scores, labels):
    return -np.log(probabilities(scores)[range(len(labels)), labels]).mean()


def wrong_loss_capped(scores, labels):
    return -np.log(probabilities(scores)[range(len(labels)), labels] + 1e-12).mean()


def wrong_summed(scores, labels):
    return right_by_loops(scores, labels) * len(labels)


def wrong_overflow(scores, labels):
    return np.mean(np.log(np.exp(scores).sum(1)) - scores[range(len(labels)), labels])
