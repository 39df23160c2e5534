"""A table with a word in each row: which column is which, and where its sentences end."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from statistics import median

from nlplab.engine.data.language import HAN
from nlplab.engine.data.tables import Table, plain
from nlplab.engine.errors import quoted
from nlplab.engine.labs.finetune.entities import OUTSIDE, are_entity_tags, split_tag
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.columns import is_prose
from nlplab.engine.messages import _

# As `plain` spells them, the likeliest first.
WORD_NAMES = ["word", "words", "token", "tokens", "form", "char", "character", "text"]
WORD_NAMES += ["词", "词语", "单词", "字", "文本"]
CLASS_NAMES = ["label", "labels", "class", "标签"]  # these stand above one-word texts too
TAG_NAMES = ["ner", "nertag", "nertags", "entity", "tag", "tags", *CLASS_NAMES]
TAG_NAMES += ["upos", "pos", "postag", "postags", "xpos", "词性", "标注"]
SENTENCE_NAME = re.compile(r"(sent(ence)?|doc(ument)?|句子?)(#|id|idx|index|no|num(ber)?|编?号)?")
COMMON_TAGS = {"NOUN", "VERB", "PROPN", "PUNCT", "DET", "ADP", "NN", "NNP", "NNS", "DT", "VBD"}
FULL_STOPS = {".", "!", "?", "。", "！", "？"}
_NUMBERING = re.compile(r"\D*\d[\d._-]*")  # 7, Sentence: 7, doc3-12


@dataclass(frozen=True)
class WordColumns:
    word: int
    tag: int | None  # None in a file that is yet to be tagged
    numbering: tuple[int, ...]  # those that count words or sentences


def find_word_columns(table: Table, word: str = "", tag: str = "") -> WordColumns:
    """`word` and `tag` are the user's choices, by name or number."""
    cells = [table.cells(column) for column in range(table.width)]
    names = [plain(name) for name in table.names]
    chosen_word = table.find("--text-column", (), word)
    chosen_tag = table.find("--label-column", (), tag)
    numeric = [c for c, column in enumerate(cells) if _is_numbering(column)]
    if chosen_word is None:
        chosen_word = _named(names, WORD_NAMES)
    if chosen_tag is None:
        others = [column for column in range(table.width) if column != chosen_word]
        chosen_tag = _tag_column(cells, names, others, numeric, chosen_word is not None)
    if chosen_word is None:
        free = [column for column in range(table.width) if column != chosen_tag] or [0]
        variety = {c: len(set(cells[c])) for c in [c for c in free if c not in numeric] or free}
        chosen_word = next(c for c in variety if 2 * variety[c] >= max(variety.values()))
    numbering = (
        column
        for column in range(table.width)
        if column not in (chosen_word, chosen_tag)
        and (
            (column in numeric and column < chosen_word)
            or (names and SENTENCE_NAME.fullmatch(names[column]))
        )
    )
    return WordColumns(chosen_word, chosen_tag, tuple(numbering))


def _named(names: list[str], usual: Sequence[str]) -> int | None:
    return next((names.index(name) for name in usual if name in names), None)


def _is_numbering(cells: list[str]) -> bool:
    return all(_NUMBERING.fullmatch(cell) for cell in cells if cell)


def _tag_column(
    cells: list[list[str]], names: list[str], free: list[int], numeric: list[int], word_known: bool
) -> int | None:
    """Entities if there are any; else the column that is named so, or has the fewest values."""
    counts = {column: Counter(filter(None, cells[column])) for column in free}
    if spans := [column for column in free if _marks_entities(counts[column])]:
        # CoNLL-2003 has phrases before its entities. GermEval has nested entities after them.
        types = {column: {split_tag(tag)[1] for tag in counts[column]} - {""} for column in spans}
        nested = {inner for outer, inner in combinations(spans, 2) if types[inner] <= types[outer]}
        return max(set(spans) - nested)
    if (named := _named(names, TAG_NAMES)) is not None and named in free:
        return named
    if names:
        free = [column for column in free if not SENTENCE_NAME.fullmatch(names[column])]
    first_text = next((c for c in range(len(cells)) if c not in numeric), 0)
    free = [column for column in free if column >= first_text]  # numbers before it only count
    if len(free) < (1 if word_known else 2):
        return None
    varied = [column for column in free if len(counts[column]) > 1] or free
    capitals = [c for c in varied if _is_in_capitals(counts[c])]
    worded = [column for column in varied if column not in numeric and column != first_text]
    return min(reversed(capitals or worded or varied), key=lambda column: len(counts[column]))


def _is_in_capitals(values: Counter[str]) -> bool:
    """As `NOUN`, `PRP$` and `,` are together. Chinese words and numbers have no case."""
    return "".join(values).isupper() and "".join(values).isascii()


def _marks_entities(tags: Counter[str]) -> bool:
    return are_entity_tags(tags) or 2 * tags[OUTSIDE] > tags.total()


def sentence_starts(table: Table, columns: WordColumns) -> list[int]:
    """The rows after an empty line, a new sentence number, or a word number that starts again."""
    gaps = [after - before for before, after in pairwise(table.lines)]
    usual_gap = min(gaps, default=1)  # 2 in a file with an empty line after every row
    starts = {row for row, gap in enumerate(gaps, 1) if gap > usual_gap}
    numbered: set[int] = set()
    for column in columns.numbering:
        filled = [(row, cell) for row, cell in enumerate(table.cells(column)) if cell]
        changes = [(row, a, b) for (_, a), (row, b) in pairwise(filled) if a != b]
        if len(changes) < 0.7 * len(gaps):
            numbered |= {row for row, _, _ in changes}
        elif all(cell.isdecimal() and len(cell) < 10 for _, cell in filled):
            starts |= {row for row, before, after in changes if int(after) < int(before)}
    # Beside sentences' numbers an empty line is a stray. Beside documents', there are more.
    return [0, *sorted(numbered if len(numbered) >= len(starts) else numbered | starts)]


def holds_words(table: Table, columns: WordColumns) -> bool:
    """Whether a row has one word, with at most one tag."""
    words = table.cells(columns.word)
    tags = [] if columns.tag is None else table.cells(columns.tag)
    size = median(len(word) + 3 * len(HAN.findall(word)) for word in words)
    lists = sum(" " in tag or tag[:2] in ("['", '["') for tag in tags)
    return size <= 12 and not is_prose(words) and lists <= 0.2 * len(tags)


def is_running_text(table: Table, columns: WordColumns) -> bool:
    """Whether the words form sentences. If not they are one-word texts, such as surnames."""
    starts = [*sentence_starts(table, columns), len(table.rows)]
    if columns.tag is None:
        return len(starts) > 2
    words, tags = table.cells(columns.word), table.cells(columns.tag)
    several_sentences = len(starts) > 2
    if are_entity_tags(set(tags)) and any(len(tag) > 2 or tag == OUTSIDE for tag in tags):
        return True
    others = (table.cells(c) for c in range(table.width) if c not in columns.numbering)
    if any(is_prose(cells) for cells in others):  # then the word is its author, or its topic
        return False
    names = [plain(name) for name in table.names] or [""] * table.width
    named_so = names[columns.tag] in {*TAG_NAMES} - {*CLASS_NAMES} and names[columns.word] != "text"
    punctuated = sum(word in FULL_STOPS for word in words) > 0.015 * len(words)
    mixed = sum(len(set(tags[start:end])) > 1 for start, end in pairwise(starts))
    # A few empty lines in a long list are strays: the fewer they are, the less they may part.
    longest = min(300, 6 * len(starts))
    parted = several_sentences and 4 * mixed >= len(starts) - 1
    parted = parted and len(words) < longest * (len(starts) - 1)
    return named_so or punctuated or parted or not COMMON_TAGS.isdisjoint(tags)


def read_sentences(table: Table, columns: WordColumns) -> list[Example]:
    """Where nothing else parts the sentences, full stops do. A row whose word is a space goes."""
    words = table.cells(columns.word)
    starts = sentence_starts(table, columns)
    if starts == [0]:
        starts += [row for row, word in enumerate(words, 1) if word in FULL_STOPS]
    blocks = (range(start, end) for start, end in pairwise([*starts, len(words)]))
    sentences = [rows for block in blocks if (rows := [row for row in block if words[row]])]
    if columns.tag is None:
        return [Example.of_words([words[row] for row in rows]) for rows in sentences]
    tags = table.cells(columns.tag)
    for row, (word, tag) in enumerate(zip(words, tags, strict=True)):
        if word and not tag:
            raise table.error(row, _("the word {word} has no tag.", word=quoted(word)))
    return [
        Example.of_words([words[row] for row in rows], [tags[row] for row in rows])
        for rows in sentences
    ]
