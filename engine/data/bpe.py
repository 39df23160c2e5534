"""Byte-pair encoding (Sennrich et al. 2016): the commonest neighbours are merged, over and over.

`subwords.py` does the same by the tokenizers library, for whole texts.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from nlplab.engine.versions import Replaceable

Pair = tuple[str, str]


def merge(pieces: list[str], pair: Pair) -> list[str]:
    """Join the pair wherever it stands, from left to right."""
    merged: list[str] = []
    for piece in pieces:
        if merged and (merged[-1], piece) == pair:
            merged[-1] += piece
        else:
            merged.append(piece)
    return merged


@Replaceable
def learn_merges(word_counts: Mapping[str, int], most: int) -> list[Pair]:
    """At most `most` merges, in the order learnt. A pair that occurs only once is not worth one."""
    words = {word: list(word) for word in word_counts}
    merges: list[Pair] = []
    while len(merges) < most:
        pair_counts: Counter[Pair] = Counter()
        for word, pieces in words.items():
            for pair in pairwise(pieces):
                pair_counts[pair] += word_counts[word]
        if max(pair_counts.values(), default=0) < 2:
            break
        [(commonest, _)] = pair_counts.most_common(1)
        merges.append(commonest)
        words = {word: merge(pieces, commonest) for word, pieces in words.items()}
    return merges


@Replaceable
def encode(word: str, merges: Sequence[Pair]) -> list[str]:
    """Start from the letters, and make the merges in the order in which they were learnt."""
    pieces = list(word)
    for pair in merges:
        pieces = merge(pieces, pair)
    return pieces
