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
from nlplab.engine.messages import Phrase, _, join_list

MAX_SENTENCES = 200
SENTENCE_NAMES = ("sentence", "text", "句子")
SENSE_NAMES = ("sense", "meaning", "label", "词义")
STARRED = re.compile(r"[*＊]([^*＊\s][^*＊]*)[*＊]")
BAR, COLON = re.compile("[|｜]"), re.compile("[:：]")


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
            message = _(
                "Give some sentences with {word} in them, or choose an example: {examples}."
            )
            raise InputError(message.format(word=quoted(word), examples=join_list(shipped)))
        rows = [(Phrase(sense), each) for sense, group in shipped[name].items() for each in group]
    if not 2 <= len(rows) <= MAX_SENTENCES:
        message = _("It takes 2 to {limit} sentences, and there are {count:,}.")
        raise InputError(message.format(limit=MAX_SENTENCES, count=len(rows)))
    if max(len(sentence) for _sense, sentence in rows) > MAX_VIEWED:
        raise InputError(
            _("A sentence is over the limit of {limit:,} characters.", limit=MAX_VIEWED)
        )
    starred = [STARRED.search(sentence) for _sense, sentence in rows]
    sentences = [STARRED.sub(r"\1", sentence, count=1) for _sense, sentence in rows]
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
            message = _("Sentence {number}, {sentence}, has no {word} in it.")
            raise InputError(
                message.format(number=number, sentence=quoted(sentence), word=quoted(word))
            )
    return Uses(word, tuple(sentences), tuple(spans), tuple(sense for sense, _sentence in rows))


def _shared_word(sentences: Sequence[str]) -> str:
    def units(sentence: str) -> set[str]:
        return {
            *filter(str.isalpha, split_words(half_width(sentence).lower())),
            *HAN.findall(sentence),
        }

    shared = set.intersection(*map(units, sentences)) - {"the", "a", "的"}
    if not shared:
        raise InputError(_("No word is in every sentence. Put *stars* around the one to compare."))
    return max(sorted(shared), key=len)


def read_rows(text: str, name: str) -> list[tuple[str, str]]:
    """(sense, sentence) from a table with those columns, or from lines: `sentence`, or
    `sense<TAB>sentence`. A single line is cut at each |, or else into sentences."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    header = rf"(?i)(^|[\t,;|])\W*({'|'.join(SENTENCE_NAMES)})\W*($|[\t,;|:])"
    if any(re.search(header, line[:1000]) for line in lines[:3]) and len(lines) > 2:
        table = read_table(text, name, (*SENTENCE_NAMES, *SENSE_NAMES))
        column, sense = (table.find(_("a header"), each) for each in (SENTENCE_NAMES, SENSE_NAMES))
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


def split_off_word(text: str) -> tuple[str, str]:
    """`word: sentences` as the two. Text that begins with no such word is all sentences."""
    word, *rest = COLON.split(text, maxsplit=1)
    if is_word(word, []) and (not rest or half_width(word).lower() in half_width(rest[0]).lower()):
        return word.strip(), "".join(rest)
    return "", text


def typed_uses(text: str) -> Uses:
    """`text` is an example's name, or sentences, maybe after `word:`."""
    word, sentences = split_off_word(text)
    return find_uses(word, read_rows(sentences, _("the text")))
