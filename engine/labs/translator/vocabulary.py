"""What a translator knows besides its weights: each side's subwords, and its data's lengths."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.batching import Indices
from nlplab.engine.data.cache import cached, cached_rows
from nlplab.engine.data.familiar import familiar_words
from nlplab.engine.data.language import (
    CHINESE_MARKS,
    HAN,
    half_width,
    main_script,
    simplified,
    with_latin_marks,
)
from nlplab.engine.data.subwords import Subwords
from nlplab.engine.errors import InputError
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.messages import _
from nlplab.engine.runs.models import Model

SPECIALS = ("<pad>", "<s>", "</s>")
PAD, BEGIN, END = range(3)
LEARNT_FROM = 100_000  # pairs: more would hardly change the merges
SINCE_FIRST_RELEASE = ("folds", "simplifies", "familiar")  # stored only if set

Ids = list[int]

AFTER_CHINESE = re.compile(rf"(?<={HAN.pattern}) ?[,.?!:;．](?![.\w](?<!{HAN.pattern})) ?")
WIDE_MARK_BEFORE_WORD = re.compile("[，、。？！：；](?=[A-Za-z])")  # its width stood for the space
CHINESE_QUOTES = str.maketrans("「」『』", "“”‘’")
STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")


def standard_spelling(text: str) -> str:
    """Chinese in simplified characters with its own marks; other text with straight quotes."""
    text = half_width(text)
    if not HAN.search(text):
        return text.translate(STRAIGHT_QUOTES)
    text = simplified(text).translate(CHINESE_QUOTES)
    return AFTER_CHINESE.sub(lambda mark: mark[0].strip().translate(CHINESE_MARKS), text)


@dataclass(frozen=True)
class Vocabulary:
    source: Subwords
    target: Subwords
    scripts: list[str]  # of the source and the target: Han, Latin, ...
    longest: int = 0  # source in training, in pieces
    growth: float = 1.0  # target pieces for each source piece
    folds: bool = False  # full-width sources to half-width; release 0.1 did not
    simplifies: bool = False  # sources to their standard spelling
    familiar: list[str] = field(default_factory=list)  # source words; release 0.1 kept none

    @classmethod
    def learn(cls, pairs: Sequence[Pair], settings: TranslatorSettings) -> "Vocabulary":
        learnt = cached(_learn, pairs, settings.source_pieces, settings.target_pieces)
        return replace(cls.from_json(learnt.meta), simplifies=settings.simplify)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Vocabulary":
        sides = Subwords(**stored["source"]), Subwords(**stored["target"])
        longest, growth = int(stored["longest"]), float(stored["growth"])
        later = {name: stored[name] for name in SINCE_FIRST_RELEASE if name in stored}
        return cls(*sides, stored["scripts"], longest, growth, **later)

    def to_json(self) -> dict[str, Any]:
        stored = vars(self) | {"source": self.source.to_json(), "target": self.target.to_json()}
        return {
            name: each for name, each in stored.items() if each or name not in SINCE_FIRST_RELEASE
        }

    def fold(self, source: str) -> str:
        """As the model reads it."""
        if self.folds and self.scripts[0] == "Latin":
            source = with_latin_marks(WIDE_MARK_BEFORE_WORD.sub(r"\g<0> ", source))
        if self.simplifies:
            return standard_spelling(source)
        return half_width(source) if self.folds else source

    def source_ids(self, text: str) -> Ids:
        return self.source.encode(self.fold(text))

    def encode(self, pair: Pair) -> tuple[Ids, Ids]:
        return [*self.source_ids(pair.source), END], [*self.target.encode(pair.target), END]

    def encode_all(self, pairs: Sequence[Pair]) -> list[tuple[Ids, Ids]]:
        rows = cached_rows(_encode, self, pairs)
        return list(zip(rows[::2], rows[1::2], strict=True))

    def limit(self, source: Sequence[int]) -> int:
        """The most tokens to write for this source."""
        return math.ceil(1.5 * self.growth * len(source)) + 8

    def text(self, target: Sequence[int]) -> str:
        """Always one line, whatever bytes the model wrote."""
        return " ".join(self.target.decode(target).splitlines())


def _learn(pairs: Sequence[Pair], source_pieces: int, target_pieces: int) -> Checkpoint:
    sources, targets = zip(*pairs[:: len(pairs) // LEARNT_FROM + 1], strict=True)
    vocabulary = Vocabulary(
        Subwords.learn(map(half_width, sources), source_pieces, SPECIALS),
        Subwords.learn(targets, target_pieces, SPECIALS),
        scripts_of(pairs),
        folds=True,
        familiar=familiar_words(half_width(pair.source) for pair in pairs),
    )
    return Checkpoint({}, vocabulary.to_json())


def _encode(vocabulary: Vocabulary, pairs: Sequence[Pair]) -> Iterable[Ids]:
    return chain.from_iterable(map(vocabulary.encode, pairs))


def padded_ids(sentences: Sequence[Sequence[int]]) -> Indices:
    table = np.full((len(sentences), max(map(len, sentences))), PAD, np.int64)
    for row, ids in zip(table, sentences, strict=True):
        row[: len(ids)] = ids
    return table


@lru_cache(maxsize=2)  # a run's checkpoints share one
def _from_text(stored: str) -> Vocabulary:
    return Vocabulary.from_json(json.loads(stored))


def vocabulary_in(checkpoint: Checkpoint, model: Model) -> Vocabulary:
    try:
        return _from_text(json.dumps(checkpoint.meta))
    except Exception:  # which is what `tokenizers` raises
        raise InputError(
            _("{model} is damaged: it holds no translator's subwords.", model=model.label)
        ) from None


def scripts_of(pairs: Sequence[Pair]) -> list[str]:
    sample = pairs[:: len(pairs) // 200 + 1]
    return [main_script("".join(side)) for side in zip(*sample, strict=True)]
