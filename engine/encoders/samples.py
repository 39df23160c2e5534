"""The example sentences that ship with the lab, and reading a user's own set for `senses`."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from nlplab.assets import ASSETS
from nlplab.engine.data.language import HAN, half_width, split_sentences, split_words
from nlplab.engine.data.lines import MAX_VIEWED
from nlplab.engine.data.tables import read_table
from nlplab.engine.errors import InputError, quoted

MAX_SENTENCES = 200
SENTENCE_NAMES = ("sentence", "text", "句子")
SENSE_NAMES = ("sense", "meaning", "label", "词义")
STARRED = re.compile(r"[*＊]([^*＊\s][^*＊]*)[*＊]")
BAR = re.compile("[|｜]")


@cache
def samples() -> dict[str, Any]:
    return tomllib.loads((ASSETS / "bert" / "samples.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Uses:
    """One word in several sentences."""

    word: str
    sentences: tuple[str, ...]
    spans: tuple[tuple[int, int], ...]
    senses: tuple[str, ...]  # empty strings where they are not named


def find_uses(word: str, rows: Sequence[tuple[str, str]] = ()) -> Uses:
    """`rows` are (sense, sentence); without any, the word must be one of the examples.

    *Stars* pick the place in a sentence. Without a `word`, it is the longest that all share.
    """
    if not rows:
        name, shipped = half_width(word).lower(), samples()["senses"]
        if name not in shipped:
            raise InputError(
                f"Give some sentences with {quoted(word)} in them, or choose an example: "
                f"{', '.join(shipped)}."
            )
        rows = [(sense, each) for sense, group in shipped[name].items() for each in group]
    if not 2 <= len(rows) <= MAX_SENTENCES:
        raise InputError(f"It takes 2 to {MAX_SENTENCES} sentences, and there are {len(rows):,}.")
    if max(len(sentence) for _, sentence in rows) > MAX_VIEWED:
        raise InputError(f"A sentence is over the limit of {MAX_VIEWED:,} characters.")
    starred = [STARRED.search(sentence) for _, sentence in rows]
    sentences = [STARRED.sub(r"\1", sentence, count=1) for _, sentence in rows]
    word = word or next((each[1] for each in starred if each), "") or _shared_word(sentences)
    # A whole word, or else part of one: `bank` in `banks`.
    part = re.escape(half_width(word))
    whole = rf"(?<![a-z]){part}(?![a-z])"
    spans = []
    for number, (sentence, star) in enumerate(zip(sentences, starred, strict=True), 1):
        folded = half_width(sentence)
        found = re.search(whole, folded, re.I) or re.search(part, folded, re.I)
        if star:
            spans.append((star.start(), star.end() - 2))
        elif found:
            spans.append(found.span())
        else:
            raise InputError(f"Sentence {number}, {quoted(sentence)}, has no {quoted(word)} in it.")
    return Uses(word, tuple(sentences), tuple(spans), tuple(sense for sense, _ in rows))


def _shared_word(sentences: Sequence[str]) -> str:
    def units(sentence: str) -> set[str]:
        return {
            *filter(str.isalpha, split_words(half_width(sentence).lower())),
            *HAN.findall(sentence),
        }

    shared = set.intersection(*map(units, sentences)) - {"the", "a", "的"}
    if not shared:
        raise InputError("No word is in every sentence. Put *stars* around the one to compare.")
    return max(sorted(shared), key=len)


def read_rows(text: str, name: str) -> list[tuple[str, str]]:
    """(sense, sentence) from a table with those columns, or from lines: `sentence`, or
    `sense<TAB>sentence`. A single line is cut at each |, or else into sentences."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    header = rf"(?i)(^|[\t,;|])\W*({'|'.join(SENTENCE_NAMES)})\W*($|[\t,;|:])"
    if any(re.search(header, line[:1000]) for line in lines[:3]) and len(lines) > 2:
        table = read_table(text, name, (*SENTENCE_NAMES, *SENSE_NAMES))
        column, sense = (table.find("a header", each) for each in (SENTENCE_NAMES, SENSE_NAMES))
        if column is not None:
            return [("" if sense is None else row[sense], row[column]) for row in table.rows]
    if len(lines) == 1:
        lines = BAR.split(lines[0]) if BAR.search(lines[0]) else split_sentences(lines[0])
    cells = [sorted(line.split("\t", 1), key=len) for line in lines if line.strip()]
    return [(each[0].strip() if len(each) > 1 else "", each[-1].strip()) for each in cells]


def is_word(first: str, others: Sequence[str]) -> bool:
    """Whether the first argument of `senses` is the word, and not a sentence."""
    if others:
        word = half_width(first).lower()
        return any(word in half_width(each).lower() for each in others) or (
            word.isalpha() and word.isascii()
        )
    return len(first.split()) <= 2 and len(read_rows(first, "")) == 1


def typed_uses(text: str) -> Uses:
    """`text` is an example's name, or sentences, maybe after `word:`."""
    word, colon, rest = text.replace("：", ":", 1).partition(":")
    if is_word(word, []) and (half_width(word).lower() in half_width(rest).lower() or not colon):
        return find_uses(word.strip(), read_rows(rest, "the text"))
    return find_uses("", read_rows(text, "the text"))
