"""The words that a model met often enough in training to have learnt them."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sized

from nlplab.engine.data.language import HAN, segment_chinese

OFTEN_ENOUGH = 3
_LETTERS = re.compile(r"[^\W\d_]+")
_COUNTING = re.compile("^[第这那每]?[零一二两三四五六七八九十百千万亿几]+多?")


def words_in(text: str) -> list[str]:
    """As typed, with no numbers or punctuation."""
    return _LETTERS.findall(" ".join(segment_chinese(text)) if HAN.search(text) else text)


def familiar_words(texts: Iterable[str]) -> list[str]:
    """In lower case. Copies of one text count once."""
    counts = Counter(word for text in set(texts) for word in words_in(text.lower()))
    return sorted(word for word, count in counts.items() if count >= OFTEN_ENOUGH)


def is_familiar(word: str, familiar: Container[str]) -> bool:
    """The segmenter joins what a model learnt apart: 三 本书, 考试 成绩."""
    word = _COUNTING.sub("", word.lower())
    if not word or word in familiar:
        return True
    cuts = range(1, len(word)) if HAN.match(word) and len(word) > 2 else ()
    return any(word[:cut] in familiar and word[cut:] in familiar for cut in cuts)


def in_many_pieces(text: str, pieces_of: Callable[[str], Sized]) -> list[str]:
    """For a model that kept no counts: byte-pair encoding has few pieces for a frequent word."""
    words = dict.fromkeys(words_in(text))
    return [word for word in words if len(pieces_of(word)) > (len(word) if HAN.match(word) else 2)]
