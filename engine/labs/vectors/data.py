"""Text as lower-cased words, and a corpus as one long array of their numbers."""

import re
import unicodedata
import zlib
from array import array
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.checkpoint import Arrays, Checkpoint
from nlplab.engine.data.cache import cached
from nlplab.engine.data.corpus import UNKNOWN
from nlplab.engine.data.language import HAN, half_width, segment_chinese, simplified
from nlplab.engine.data.sources import hold_out
from nlplab.engine.data.texts import Paragraph, TextReader

Ids = NDArray[np.int32]
Floats = NDArray[np.float32]

_WORD = re.compile(r"[^\s'_]+(?:['_][^\s'_]+)*")  # don't and new_york are one word each


class CorpusReader(TextReader):
    """Vectors are scored on word lists, so only skip-gram's dev loss needs a little text."""

    needs_dev = False

    def first_key(self, example: Paragraph) -> str:
        return example.text

    def matches_first_release(self, train: list[Paragraph], meta: Mapping[str, Any]) -> bool:
        text = Text.of(paragraph.text for paragraph in train).within(meta["words"])
        return bool(zlib.crc32(text.ids.tobytes()) == meta["fingerprint"])

    def divide(
        self, examples: list[Paragraph], given: Collection[str], key: Callable[[Paragraph], str]
    ) -> dict[str, list[Paragraph]]:
        if "dev" in given or self.settings.method == "svd" or len(examples) < 1000:
            return {"train": examples}
        train, dev = hold_out(examples, key, share=0.01, most=200)
        return {"train": train, "dev": dev}


def normalise(word: str) -> str:
    return unicodedata.normalize("NFC", half_width(word)).lower().replace("’", "'")


def folded(word: str) -> str:
    """What all spellings of a word share: `King`, `KING` and `ｋｉｎｇ`; 電腦 and 电脑."""
    if word.isascii():
        return word.lower()
    return simplified(unicodedata.normalize("NFKC", word)).casefold().replace("’", "'")


def words_of(text: str) -> list[str]:
    """Punctuation is dropped, and Chinese is segmented."""
    text = normalise(text).replace(UNKNOWN, " ")
    if text.isascii() and text.isalnum():
        return [text]
    if HAN.search(text):
        text = " ".join(segment_chinese(text))
    # Letters, digits and marks: `\w` would cut Hindi and Thai words at their vowels.
    signs = {ord(c): " " for c in set(text) - {"'", "_"} if unicodedata.category(c)[0] not in "LNM"}
    return _WORD.findall(text.translate(signs))


class _Numbering(dict[str, list[int]]):
    """From what stands between two spaces to its words' numbers. Each is split only once."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def __missing__(self, token: str) -> list[int]:
        found = [self.numbers.setdefault(word, len(self.numbers)) for word in words_of(token)]
        if len(token) < 30:  # a line of Chinese will not come again
            self[token] = found
        return found


def _numbered(paragraphs: list[str], simplify: bool) -> Checkpoint:
    numbering, ids, ends = _Numbering(), array("i"), [0]
    for paragraph in map(simplified, paragraphs) if simplify else paragraphs:
        ids.extend(chain.from_iterable(map(numbering.__getitem__, paragraph.split())))
        ends.append(len(ids))
    arrays: Arrays = {"ids": np.array(ids, np.int32), "lengths": np.diff(ends)}
    return Checkpoint(arrays, {"words": list(numbering.numbers)})


@dataclass(frozen=True)
class Text:
    words: list[str]  # the vocabulary
    ids: Ids  # the running text
    paragraphs: Ids  # for each running word; no window reaches into another paragraph

    @classmethod
    def of(cls, paragraphs: Iterable[str], simplify: bool = False) -> "Text":
        """With the words numbered as they first occur."""
        found = cached(_numbered, list(paragraphs), simplify)
        ids, lengths = found.weights["ids"], found.weights["lengths"]
        places = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        return cls(found.meta["words"], ids, places)

    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.ids, minlength=len(self.words))

    def commonest(self, min_count: int, most: int) -> list[str]:
        counts = self.counts()
        order = np.argsort(-counts, kind="stable")[:most]
        return [self.words[index] for index in order[counts[order] >= min_count].tolist()]

    def within(self, words: list[str]) -> "Text":
        """Numbered by this vocabulary, without the words that it lacks."""
        number = {word: index for index, word in enumerate(words)}
        ids = np.array([number.get(word, -1) for word in self.words], np.int32)[self.ids]
        return Text(words, ids, self.paragraphs).where(ids >= 0)

    def where(self, keep: NDArray[np.bool_]) -> "Text":
        places = np.flatnonzero(keep)
        return Text(self.words, self.ids.take(places), self.paragraphs.take(places))

    def keep_probabilities(self, threshold: float) -> Floats:
        """word2vec's subsampling: the more a word exceeds this share of the text, the less stays.

        Words seen only a few times are never thinned, or nothing would be left of a tiny text.
        """
        if not threshold:
            return np.ones(len(self.words), np.float32)
        ratio = max(threshold * len(self.ids), 5) / np.maximum(self.counts(), 1)
        return np.asarray(np.minimum(1, np.sqrt(ratio) + ratio), np.float32)

    def thinned(self, probabilities: Floats, random: np.random.Generator) -> "Text":
        return self.where(random.random(len(self.ids), np.float32) < probabilities.take(self.ids))

    def stretch(self, start: int, stop: int) -> "Text":
        return Text(self.words, self.ids[start:stop], self.paragraphs[start:stop])

    def by_paragraph(self) -> list[list[int]]:
        starts = np.flatnonzero(np.diff(self.paragraphs)) + 1
        return [ids.tolist() for ids in np.split(self.ids, starts)]

    def has_pairs(self) -> bool:
        return bool((self.paragraphs[1:] == self.paragraphs[:-1]).any())
