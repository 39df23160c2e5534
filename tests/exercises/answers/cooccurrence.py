from itertools import permutations

import numpy as np


def right_by_pairs(sentences, size, window):
    counts = [[0] * size for _ in range(size)]
    for words in sentences:
        for i, j in permutations(range(len(words)), 2):
            counts[words[i]][words[j]] += abs(i - j) <= window
    return np.array(counts)


def right_by_distance(sentences, size, window):
    counts = np.zeros((size, size), np.int32)
    for words in map(np.array, sentences):
        for gap in range(1, window + 1):
            np.add.at(counts, (words[:-gap], words[gap:]), 1)
    return counts + counts.T


def right_by_matrices(sentences, size, window):
    def one(words):
        gaps = abs(np.subtract.outer(range(len(words)), range(len(words))))
        return np.eye(size)[words].T @ ((gaps > 0) & (gaps <= window)) @ np.eye(size)[words]

    return sum(map(one, sentences))


def wrong_repeats_lost(sentences, size, window):
    counts = np.zeros((size, size))
    for words in sentences:
        for i, word in enumerate(words):
            counts[word, words[max(i - window, 0) : i] + words[i + 1 : i + window + 1]] += 1
    return counts


def wrong_window_wraps(sentences, size, window):
    counts = np.zeros((size, size))
    for words in sentences:
        for i, word in enumerate(words):
            for other in words[i - window : i] + words[i + 1 : i + window + 1]:
                counts[word, other] += 1
    return counts


def wrong_across_sentences(sentences, size, window):
    return right_by_pairs([[word for words in sentences for word in words]], size, window)
