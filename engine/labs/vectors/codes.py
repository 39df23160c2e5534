"""Four ways to turn words into numbers. Only in the learnt one do related words come out alike."""

from dataclasses import dataclass

import numpy as np

from nlplab.engine.errors import InputError
from nlplab.engine.labs.vectors.data import Floats
from nlplab.engine.labs.vectors.model import WordVectors
from nlplab.engine.labs.vectors.projection import chosen_words, suggested_words
from nlplab.engine.messages import _

MOST_WORDS = 40
SEARCHED = 20_000  # the commonest words get a random code too, to be somebody's nearest


@dataclass(frozen=True)
class Coding:
    codes: Floats  # (words, numbers)
    alike: Floats  # (words, words): cosines or, since two ids have no angle, their differences
    nearest: list[str]  # in the vocabulary; empty where all words tie


@dataclass(frozen=True)
class Codes:
    words: list[str]
    groups: list[int]
    ids: list[int]
    vocabulary: int  # its size
    codings: dict[str, Coding]
    remark: str


def example_words(vectors: WordVectors) -> str:
    """Three pairs of related words."""
    groups = suggested_words(vectors).split(", ")
    each = 2 if len(groups) > 1 else 6
    return ", ".join(" ".join(group.split()[:each]) for group in groups[:3])


def codes_of(vectors: WordVectors, typed: str) -> Codes:
    chosen, unknown = chosen_words(vectors, typed)
    if not chosen:
        raise vectors.unknown(unknown[0] if unknown else typed)
    if len(chosen) > MOST_WORDS:
        message = _("The grid holds {most} words, not {count:,}.")
        raise InputError(message.format(most=MOST_WORDS, count=len(chosen)))
    words, ids = list(chosen), [vectors.index(word) for word in chosen]
    codings = {
        "id": _by_id(vectors, ids),
        "one-hot": _one_hot(ids, len(vectors.words)),
        "random": _by_vectors(_random_like(vectors, ids), words),
        "learnt": _by_vectors(vectors, words),
    }
    remark = str(vectors.unknown(unknown[0])) if unknown else ""
    return Codes(words, list(chosen.values()), ids, len(vectors.words), codings, remark)


def _by_id(vectors: WordVectors, ids: list[int]) -> Coding:
    """A word's id is its place in the vocabulary, so its nearest is the next in the list."""
    codes, last = np.array(ids, np.float32)[:, None], len(vectors.words) - 1
    nearest = [vectors.words[index + 1 if index < last else index - 1] for index in ids]
    return Coding(codes, abs(codes - codes.T), nearest)


def _one_hot(ids: list[int], vocabulary: int) -> Coding:
    codes = np.zeros((len(ids), vocabulary), np.float32)
    codes[range(len(ids)), ids] = 1
    return Coding(codes, codes @ codes.T, [""] * len(ids))


def _random_like(vectors: WordVectors, ids: list[int]) -> WordVectors:
    """What an embedding holds before any training."""
    kept = sorted({*range(min(SEARCHED, len(vectors.words))), *ids})
    shape = len(kept), vectors.units.shape[1]
    numbers = np.random.default_rng(0).standard_normal(shape, np.float32)
    return WordVectors([vectors.words[index] for index in kept], numbers)


def _by_vectors(vectors: WordVectors, words: list[str]) -> Coding:
    codes = vectors.units[[vectors.index(word) for word in words]]
    nearest = ["".join(match.word for match in vectors.neighbours(word, 1)) for word in words]
    return Coding(codes, codes @ codes.T, nearest)
