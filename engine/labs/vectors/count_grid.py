"""The counting method on a few typed sentences, small enough to see every number."""

import re
from dataclasses import dataclass

import numpy as np

from nlplab.engine.data.language import split_sentences
from nlplab.engine.errors import InputError
from nlplab.engine.labs.vectors.data import Floats, Text
from nlplab.engine.labs.vectors.projection import MAX_WORDS, WordMap, project
from nlplab.engine.messages import _


@dataclass(frozen=True)
class CountGrid:
    words: list[str]
    values: Floats  # (words, words): counts, or their positive PMI
    weighted: bool = False  # whether they are the PMI

    def as_map(self) -> WordMap:
        """Each row is a word's vector."""
        lengths = np.linalg.norm(self.values, axis=1, keepdims=True)
        return project(self.words, [0] * len(self.words), self.values / np.maximum(lengths, 1e-9))


def count_grid(typed: str, window: int, weighted: bool) -> CountGrid:
    from nlplab.engine.labs.vectors.counting import cooccurrence, ppmi

    # People leave out capitals here, so a full stop before any longer word's space ends a sentence.
    lines = re.split(r"\n|(?<=[a-z]{3}[.!?])\s+(?=[a-z])|(?<=[!?])\s|[|｜]", typed)
    text = Text.of(sentence for line in lines for sentence in split_sentences(line))
    if not text.has_pairs():
        raise InputError(_("Give a sentence of two words or more, to have something to count."))
    if len(text.words) > MAX_WORDS:
        message = _(
            "The grid holds {limit} different words, and this text has {count:,}. For more, use "
            "`nlplab train vectors --method svd`."
        )
        raise InputError(message.format(limit=MAX_WORDS, count=len(text.words)))
    counts = cooccurrence(text, window)
    return CountGrid(text.words, (ppmi(counts) if weighted else counts).toarray(), weighted)
