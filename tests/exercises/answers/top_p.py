import numpy as np


def right_by_a_loop(probabilities, p):
    kept = [0.0] * len(probabilities)
    for each, token in sorted(zip(probabilities, range(len(kept)), strict=True), reverse=True):
        if sum(kept) < p:
            kept[token] = each
    return [each / sum(kept) for each in kept]


def _cutting(probabilities, cut):
    order = np.argsort(probabilities)[::-1]
    kept = probabilities.astype(np.float32)
    kept[order[cut(np.cumsum(kept[order]))]] = 0
    return kept / kept.sum()


def right_by_shifting(probabilities, p):
    return _cutting(probabilities, lambda total: np.append(False, total[:-1] >= p))


def right_from_the_tail(probabilities, p):
    order = np.argsort(probabilities)
    kept = probabilities.copy()
    kept[order[probabilities[order].cumsum() <= 1 - p]] = 0
    return kept / kept.sum()


def wrong_crossing_token_dropped(probabilities, p):
    return _cutting(probabilities, lambda total: total > p)


def wrong_one_too_many(probabilities, p):
    return _cutting(probabilities, lambda total: np.append(False, total[:-1] > p))
