"""Cutting Chinese into the words of a treebank.

A dictionary segmenter leaves 一本 and 他的 whole, where a treebank has two words, and it misreads
some overlaps: 小/偷偷/走. So its answer is only the first opinion on each gap between two
characters. A logistic regression, fitted to the treebank's words, may overrule it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, count, pairwise, repeat
from string import ascii_letters, digits

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.data.language import dictionary_class, in_dictionary, segment_chinese

TRUST = 2.0  # the log-odds that the dictionary segmenter is right, before anything is learnt
EPOCHS, BATCH, LEARNING_RATE = 4, 256, 0.4
SMALLEST_WEIGHT = 0.45  # nearly all features end up below it, and are not worth storing
LONGEST = 4  # characters of a word that is looked up in the dictionary

_ALIKE = str.maketrans(ascii_letters + digits, "x" * 52 + "9" * 10)
_NUMERALS = frozenset("9零一二两三四五六七八九十百千万亿几半")

Gap = tuple[float, list[str]]  # the first opinion, as the log-odds of a cut, and the features


def gaps(text: str) -> Iterator[Gap]:
    """One for each pair of neighbouring characters, in a text with no spaces."""
    ends = [0, *accumulate(map(len, segment_chinese(text)))]
    text = text.translate(_ALIKE)
    words = ["", *(text[start:end] for start, end in pairwise(ends)), "", ""]
    for number, (start, end) in enumerate(pairwise(ends), 1):
        before, word, after, beyond = words[number - 1 : number + 3]
        for at in range(start + 1, end):
            yield -TRUST, _features(text, at, "in", before, text[start:at], text[at:end], after)
        if end < len(text):
            yield TRUST, _features(text, end, "cut", before, word, after, beyond)


def _features(
    text: str, at: int, opinion: str, before: str, left: str, right: str, after: str
) -> list[str]:
    """A cut here would leave the words `left` and `right`, between `before` and `after`."""
    last, first = text[at - 1], text[at]
    left_kind, right_kind = _kind(left[-LONGEST * 2 :]), _kind(right[: LONGEST * 2])
    sizes = range(2, LONGEST + 1)
    ending = max((n for n in sizes if n <= at and in_dictionary(text[at - n : at])), default=0)
    starting = max((n for n in sizes if in_dictionary(text[at : at + n])), default=0)
    alone = [len(word) == 1 for word in (before, left, right, after)]
    features = (
        f"last {last}",
        f"first {first}",
        f"across {last}{first}",
        f"behind {text[max(0, at - 2) : at]}",
        f"ahead {text[at : at + 2]}",
        f"left {left[-LONGEST:]}",
        f"right {right[:LONGEST]}",
        f"kinds {left_kind} {right_kind}",
        f"left+kind {left[-LONGEST:]} {right_kind}",
        f"kind+right {left_kind} {right[:LONGEST]}",
        f"numerals {last in _NUMERALS:d}{first in _NUMERALS:d} {right_kind}",
        f"whole {in_dictionary(left + right):d} {len(left[:LONGEST])}{len(right[:LONGEST])}",
        f"overlap {ending}{in_dictionary(last + first):d}{starting} {bytes(alone).hex()}",
    )
    return [f"{opinion} {feature}" for feature in features]


@lru_cache(maxsize=1 << 14)
def _kind(word: str) -> str:
    return f"{dictionary_class(word)}{min(len(word), LONGEST)}"


def cuts(text: str, weights: Mapping[str, float]) -> list[int]:
    """Where its words begin, and where the last one ends."""
    inside = (
        at
        for at, (log_odds, features) in enumerate(gaps(text), 1)
        if log_odds + sum(map(weights.get, features, repeat(0))) > 0
    )
    return [0, *inside, len(text)]


def learn_boundaries(sentences: Sequence[Sequence[str]]) -> dict[str, float]:
    """The weight, in the log-odds of a cut, of each feature that matters."""
    ids: dict[str, int] = defaultdict(count().__next__)
    opinions, rows, answers = [], [], []
    for sentence in sentences:
        words = " ".join(sentence).split()
        ends = set(accumulate(map(len, words)))
        for at, (log_odds, features) in enumerate(gaps("".join(words)), 1):
            opinions.append(log_odds)
            rows.append([ids[feature] for feature in features])
            answers.append(at in ends)
    examples = np.array(opinions), np.array(rows), np.array(answers)
    matters = abs(_fit(*examples, np.full(len(ids), True))) >= SMALLEST_WEIGHT
    learnt = zip(ids, _fit(*examples, matters).round(1).tolist(), strict=True)
    return {feature: weight for feature, weight in learnt if weight}


def _fit(
    opinions: NDArray[np.float64],  # (gaps,)
    features: NDArray[np.int64],  # (gaps, features of a gap)
    is_cut: NDArray[np.bool_],
    allowed: NDArray[np.bool_],  # the other features' weights stay zero
) -> NDArray[np.float64]:
    """Logistic regression by AdaGrad, whose steps shrink for a feature that is often met."""
    weights, squares = np.zeros(len(allowed)), np.full(len(allowed), 2.0)
    random = np.random.default_rng(0)
    for _ in range(EPOCHS):
        order = random.permutation(len(features))
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            log_odds = opinions[batch] + weights[features[batch]].sum(1)
            errors = 1 / (1 + np.exp(-log_odds)) - is_cut[batch]
            used, places = np.unique(features[batch].ravel(), return_inverse=True)
            gradient = np.bincount(places, errors.repeat(features.shape[1])) * allowed[used]
            squares[used] += gradient**2
            weights[used] -= LEARNING_RATE * gradient / np.sqrt(squares[used])
    return weights
