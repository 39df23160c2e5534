import re
from collections import Counter, defaultdict
from itertools import pairwise

EQUIVALENT = ["default=0 -> default=1"]


def _learn(word_counts, most, choose=max, weigh=int, least=2):
    texts, merges = {" ".join(word): count for word, count in word_counts.items()}, []
    for _ in range(most):
        counts = defaultdict(int)
        for text, count in texts.items():
            for pair in pairwise(text.split()):
                counts[pair] += weigh(count)
        if not counts or max(counts.values()) < least:
            break
        best = choose(pair for pair in counts if counts[pair] == max(counts.values()))
        merges.append(best)
        pattern = re.compile(rf"(?<!\S){re.escape(' '.join(best))}(?!\S)")
        texts = {pattern.sub("".join(best), text): count for text, count in texts.items()}
    return merges


def right_with_the_last_of_equals(word_counts, most):
    return _learn(word_counts, most)


def right_with_the_first_of_equals(word_counts, most):
    return [list(pair) for pair in _learn(word_counts, most, min)]


def right_by_repeating_the_words(word_counts, most):
    words = [list(word) for word in Counter(word_counts).elements()]
    for _ in range(most):
        pairs = [pair for word in reversed(words) for pair in pairwise(word)]
        if len(set(pairs)) == len(pairs):
            return
        best = max(pairs, key=pairs.count)
        yield best
        for word in words:
            for n in range(len(word)):
                if tuple(word[n : n + 2]) == best:
                    word[n : n + 2] = ["".join(best)]


def wrong_word_counts_ignored(word_counts, most):
    return _learn(word_counts, most, weigh=bool)


def wrong_wrong_stop(word_counts, most):
    return _learn(word_counts, most, min, least=1)
