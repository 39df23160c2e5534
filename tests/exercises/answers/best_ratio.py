from fractions import Fraction
from itertools import combinations

import numpy as np


def right_by_trying_all(gains, costs, k):
    choices = combinations(zip(gains, costs, strict=True), k)
    return max(Fraction(*map(sum, zip(*each, strict=True))) for each in choices)


def bisect(gains, costs, k, high):
    low = 0
    while high - low > 1e-4:
        middle = (low + high) / 2
        worths = sorted(a - middle * b for a, b in zip(gains, costs, strict=True))
        low, high = (middle, high) if sum(worths[-k:]) >= 0 else (low, middle)
    return low


def right_by_bisection(gains, costs, k):
    return bisect(gains, costs, k, max(gains))


def right_by_dinkelbach_in_float32(gains, costs, k):
    gains, costs, guess = np.float32(gains), np.float32(costs), 0
    for _ in range(15):
        chosen = np.argsort(gains - guess * costs)[-k:]
        guess = gains[chosen].sum() / costs[chosen].sum()
    return guess


def wrong_greedy(gains, costs, k):
    items = sorted(zip(gains, costs, strict=True), key=lambda item: item[0] / item[1])[-k:]
    return sum(a for a, _ in items) / sum(b for _, b in items)


def wrong_ceiling_too_low(gains, costs, k):
    return bisect(gains, costs, k, 1)
