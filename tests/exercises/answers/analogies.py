import math

import numpy as np

EQUIVALENT = {"np.linalg.norm(target) or 1 -> np.linalg.norm(target) or 2"}


def right_by_loops(units, a, b, c):
    point = [z + y - x for x, y, z in zip(units[a], units[b], units[c], strict=True)]
    return [
        -math.inf if word in (a, b, c) else float(np.dot(row, point)) / math.hypot(*point)
        for word, row in enumerate(units)
    ]


def right_in_float32(units, a, b, c):
    units = units.astype(np.float32)
    point = units[c] + (units[b] - units[a])
    cosines = units @ point / (np.linalg.norm(units, axis=1) * np.linalg.norm(point) + 1e-8)
    return np.where(np.isin(range(len(units)), [a, b, c]), -np.inf, cosines)


def right_from_the_cosines_alone(units, a, b, c):
    table = units @ units.T
    sums = table[b] - table[a] + table[c]
    scores = sums / np.sqrt(sums[b] - sums[a] + sums[c])
    scores[a] = scores[b] = scores[c] = float("-inf")
    return scores


def wrong_step_reversed(units, a, b, c):
    return right_in_float32(units, b, a, c)


def wrong_not_normalised(units, a, b, c):
    return right_in_float32(units, a, b, c) * np.linalg.norm(units[b] - units[a] + units[c])


def wrong_barred_too_weakly(units, a, b, c):
    return np.nan_to_num(right_in_float32(units, a, b, c), neginf=0)
