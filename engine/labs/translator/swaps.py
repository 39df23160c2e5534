"""New pairs from old: a word and its translation give way to another of their kind.

From 我丢了钥匙 / I lost my keys comes 我丢了钱包 / I lost my wallets. So a word that the data has
once or never is met in many sentences (Fadaee, Bisazza and Monz 2017). The pairs are synthetic.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from nlplab.engine.errors import InputError
from nlplab.engine.labs.translator.glossary import Word, glossary, inflections
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.labs.translator.vocabulary import scripts_of
from nlplab.engine.messages import _

LONGEST = 8  # characters in a Chinese word or number
HASTY = 0.2  # the share of new sources with no capital and no last mark, as people type them
TWO_NUMERALS = re.compile(r"[\d.,:零一二两三四五六七八九十百千万亿几]{2}")
MEASURE_WORD = re.compile("[一两三几这那哪][本台辆张条只件部把支双顶首门封间座块]$")


class Slot(NamedTuple):
    """A pair with a hole in each side: the text before the hole, and after it."""

    chinese: tuple[str, str]
    english: tuple[str, str]
    inflection: int

    def filled(self, word: Word) -> tuple[str, str]:
        before, after = self.english
        english = inflections(word.english)[self.inflection]
        article = r"\1n " if re.match("(?i)[aeio]|u[mnprg](?!i)", english) else r"\1 "
        sentence = re.sub(r"\b([Aa])n? $", article, before) + english + after
        return word.chinese.join(self.chinese), sentence[0].upper() + sentence[1:]


def swapped(pairs: Sequence[Pair], count: int) -> list[Pair]:
    """`count` new pairs, which hold every word of the glossary about equally often."""
    scripts = scripts_of(pairs)
    if sorted(scripts) != ["Han", "Latin"]:
        raise InputError(_("--swaps needs pairs of Chinese and English, which its glossary holds."))
    from_chinese = scripts[0] == "Han"
    words = glossary()
    slots = _slots_by_kind([pair if from_chinese else pair[::-1] for pair in pairs], words)
    dice = random.Random(0)  # the same pairs for every seed, as the subwords are learnt from them
    made = []
    for word in islice(cycle([word for word in words if word.kind in slots]), count):
        chinese, english = dice.choice(slots[word.kind]).filled(word)
        source, target = (chinese, english) if from_chinese else (english, chinese)
        if dice.random() < HASTY:
            source = source[0].lower() + source[1:].rstrip("。？！.?!")
        made.append(Pair(source, target))
    return made


def _slots_by_kind(pairs: Sequence[tuple[str, ...]], words: list[Word]) -> dict[str, list[Slot]]:
    meanings = defaultdict(list)
    for word in words:
        meanings[word.chinese].append(word)
    slots: dict[str, list[Slot]] = defaultdict(list)
    for (chinese, english), copies in Counter(pairs).items():
        for start, end in _longest_matches(chinese, meanings):
            around = chinese[:start], chinese[end:]
            for word in meanings[chinese[start:end]]:
                if slot := _slot(word, around, english):
                    slots[word.kind] += [slot] * copies
    return slots


def _longest_matches(chinese: str, known: dict[str, list[Word]]) -> Iterator[tuple[int, int]]:
    """Maximum matching, from the left. Half of a number is no match."""
    start = 0
    while start < len(chinese):
        ends = range(min(len(chinese), start + LONGEST), start, -1)
        end = next((end for end in ends if chinese[start:end] in known), start)
        if end > start and not any(
            TWO_NUMERALS.match(chinese, at - 1) for at in (start, end) if at
        ):
            yield start, end
        start = max(end, start + 1)


def _slot(word: Word, chinese: tuple[str, str], english: str) -> Slot | None:
    """Only if the translation is there exactly once, and no measure word ties the noun down."""
    if MEASURE_WORD.search(chinese[0]):
        return None
    for inflection, form in enumerate(inflections(word.english)):
        before, found, after = english.partition(form)
        if not found and english.startswith(form.capitalize()):
            before, found, after = english.partition(form.capitalize())
        is_whole = not re.search(r"[\w-]$", before) and not re.match(r"[\w-]", after)
        if found and is_whole and form not in after:
            return Slot(chinese, (before, after), inflection)
    return None
