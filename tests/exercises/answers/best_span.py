import numpy as np

EQUIVALENT = ["(0, 0) -> (1, 0)", "(0, 0) -> (0, 1)"]


def right_by_a_matrix(starts, ends, limit):
    lengths = np.arange(len(ends)) - np.arange(len(starts))[:, None] + 1
    scores = np.where((lengths > 0) & (lengths <= limit), np.add.outer(starts, ends), -1e9)
    return np.unravel_index(scores.argmax(), scores.shape)


def right_by_the_end(starts, ends, limit):
    spans = [
        [max(range(max(0, last - limit + 1), last + 1), key=starts.__getitem__), last]
        for last in range(len(ends))
    ]
    return max(spans, key=lambda span: starts[span[0]] + ends[span[1]])


def right_by_tuples(starts, ends, limit):
    pairs = [(s + e, i, j) for i, s in enumerate(starts) for j, e in enumerate(ends)]
    return max(each for each in pairs if 0 <= each[2] - each[1] < limit)[1:]


def wrong_ends_before_it_starts(starts, ends, limit):
    return np.argmax(starts), np.argmax(ends)


def wrong_length_off_by_one(starts, ends, limit):
    return right_by_tuples(starts, ends, limit + 1)
