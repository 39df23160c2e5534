"""Chinese and English words and numbers, in kinds whose members can stand in for one another."""

import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from nlplab.assets import ASSETS
from nlplab.engine.labs.translator.numerals import in_chinese, in_english, ordinal

ROUND = [digits * size for size in (10, 100, 1000) for digits in range(10, 100, 5)]
LARGE = [*ROUND, *range(101, 1000, 37), *range(1200, 10_000, 700), 100_000, 500_000, 2_000_000]


class Word(NamedTuple):
    kind: str
    chinese: str
    english: str


def glossary() -> list[Word]:
    kinds = tomllib.loads((ASSETS / "data" / "glossary-zh-en.toml").read_text("utf-8"))
    words = [
        Word(kind, *entry.strip().split(" ", 1))
        for kind, entries in kinds.items()
        for entry in entries.split(",")
    ]
    return [*words, *_numbers()]


def _numbers() -> Iterator[Word]:
    for number in [*range(2, 100), *LARGE]:
        kind = "hour" if number <= 12 else "amount"  # so that no clock strikes forty
        yield Word(kind, in_chinese(number), in_english(number))
        yield Word(f"{kind} in digits", str(number), str(number))
    for year in range(1980, 2031):
        yield Word("year", f"{year}年", str(year))
    for day in range(1, 32):
        yield Word("day", in_chinese(day).replace("两", "二") + "号", ordinal(day))
        yield Word("day", f"{day}日", ordinal(day))


def inflections(english: str) -> tuple[str, str, str, str]:
    """The word, and its regular forms in -s, -ed and -ing."""
    if re.search("[^aeiou]y$", english):
        return english, english[:-1] + "ies", english[:-1] + "ied", english + "ing"
    stem, hisses = english.removesuffix("e"), english.endswith(("s", "x", "ch", "sh"))
    return english, english + ("es" if hisses else "s"), stem + "ed", stem + "ing"
