"""Asking word vectors questions: who is near, and what completes an analogy."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.cache import cached
from nlplab.engine.data.familiar import words_in
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import write_atomically
from nlplab.engine.inspect.protocols import KnowsWords
from nlplab.engine.labs.vectors.analogies import analogy_scores
from nlplab.engine.labs.vectors.data import Floats, folded
from nlplab.engine.labs.vectors.formats import read_vectors, word2vec_text
from nlplab.engine.messages import _, join_list
from nlplab.engine.runs.models import Model

MAX_WORD = 1000  # characters


@dataclass(frozen=True)
class Match:
    word: str
    similarity: float  # the cosine of the angle between two vectors: 1 is the same direction


class WordVectors(KnowsWords):
    def __init__(self, words: list[str], vectors: Floats, notes: Sequence[str] = ()) -> None:
        self.words, self.notes = words, notes  # the commonest first
        lengths = np.sqrt(np.einsum("wd,wd->w", vectors, vectors))[:, None]
        self.units: Floats = vectors / np.maximum(lengths, 1e-20)

    @cached_property
    def _exact(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def _folded(self) -> dict[str, int]:
        return {folded(word): index for word, index in reversed(self._exact.items())}

    def find(self, word: str) -> int | None:
        """As it is spelt, or else in any letter case, width and Chinese script."""
        index = self._exact.get(word)
        if index is None and len(word) <= MAX_WORD:
            return self._folded.get(folded(word))
        return index

    def unfamiliar(self, text: str) -> list[str]:
        return [word for word in dict.fromkeys(words_in(text)) if self.find(word) is None]

    def index(self, word: str) -> int:
        if (index := self.find(word)) is None:
            raise self.unknown(word)
        return index

    def unknown(self, word: str) -> InputError:
        close = join_list(self.spellings(word))
        advice = (
            _("Close spellings: {words}.", words=close) if close else _("No word is spelt like it.")
        )
        message = _("{word} is not among the {count:,} words. {advice}")
        return InputError(message.format(word=quoted(word), count=len(self.words), advice=advice))

    def spellings(self, word: str) -> list[str]:
        word = folded(word[:MAX_WORD])
        letters, spare = set(word), 1 + len(word) // 4
        alike = [
            w
            for w in self._folded
            if abs(len(w) - len(word)) <= 2 and len(letters.difference(w)) <= spare
        ]
        close = difflib.get_close_matches(word, alike, 50, 0.6 if word.isascii() else 0.5)

        def rank(each: str) -> tuple[bool, float, int]:
            likeness = difflib.SequenceMatcher(None, each, word).ratio()
            return sorted(each) != sorted(word), -likeness, self._folded[each]  # swaps come first

        return [self.words[self._folded[each]] for each in sorted(close, key=rank)[:5]]

    def neighbours(self, word: str, count: int = 10) -> list[Match]:
        index = self.index(word)
        cosines = self.units @ self.units[index]
        cosines[index] = -np.inf
        return self._best(cosines, count)

    def analogy(self, a: str, b: str, c: str, count: int = 10) -> list[Match]:
        """`a` is to `b` as `c` is to what? The words nearest to b - a + c, those three aside."""
        return self._best(analogy_scores(self.units, *map(self.index, (a, b, c))), count)

    def _best(self, cosines: Floats, count: int) -> list[Match]:
        last = min(count, len(cosines))
        good = np.flatnonzero(cosines >= np.partition(cosines, -last)[-last])
        top = good[np.argsort(-cosines[good], kind="stable")][:count]  # of equals, the commoner
        return [
            Match(self.words[index], round(float(cosines[index]), 4))
            for index in top
            if cosines[index] > -np.inf
        ]


def _stored(model: Model) -> Checkpoint:
    stored = model.load() if model.folder else cached(read_vectors, Path(model.name))
    words, vectors = stored.meta.get("words"), stored.weights.get("vectors")
    if not isinstance(words, list) or vectors is None or vectors.shape[:-1] != (len(words),):
        raise InputError(
            _("{model} is damaged: its words and vectors do not match.", model=model.label)
        )
    return stored


def load_vectors(model: Model) -> WordVectors:
    stored = _stored(model)
    return WordVectors(
        stored.meta["words"], stored.weights["vectors"], stored.meta.get("notes", ())
    )


def export_word2vec(model: Model, target: Path) -> None:
    stored = _stored(model)
    write_atomically(target, word2vec_text(stored.meta["words"], stored.weights["vectors"]))
