"""The words that a model met often enough in training to have learnt them."""

import re
from collections import Counter
from collections.abc import Iterable

from nlplab.engine.data.language import HAN, segment_chinese

OFTEN_ENOUGH = 3
_LETTERS = re.compile(r"[^\W\d_]+")


def words_in(text: str) -> list[str]:
    """As typed, with no numbers or punctuation."""
    return _LETTERS.findall(" ".join(segment_chinese(text)) if HAN.search(text) else text)


def familiar_words(texts: Iterable[str]) -> list[str]:
    """In lower case. Copies of one text count once."""
    counts = Counter(word for text in set(texts) for word in words_in(text.lower()))
    return sorted(word for word, count in counts.items() if count >= OFTEN_ENOUGH)
