"""Files with a word in each row, cut into cells.

The table reader will not do, since any word may stand there: `"` opens no quotation, `#` no
comment, and `,` ends no cell. What tells them apart is that every row has equally many cells.
"""

import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from statistics import median

from nlplab.engine.data.csv_rows import Row
from nlplab.engine.data.tables import TITLE_ROWS, Table, plain, title_note
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.entities import are_entity_tags, has_place
from nlplab.engine.labs.finetune.formats.columns import Columns, open_table
from nlplab.engine.labs.finetune.formats.labelled_lines import FASTTEXT, labelled_lines
from nlplab.engine.labs.finetune.formats.word_columns import (
    TAG_NAMES,
    WORD_NAMES,
    WordColumns,
    find_word_columns,
    holds_words,
    is_running_text,
)

HEAD, SAMPLE = 50_000, 2000  # the characters, and the rows, that decide what a file is
SPACE = " "
SEPARATORS = "\t,;|"  # the first that nearly every line has; failing those, spaces
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')


def word_table(text: str, source: object, columns: Columns, sure: bool) -> Table | None:
    """The file as a table, if it has a word in each row. `sure`: it is known to be for tagging."""
    word, _, tag = columns
    json = _JSON.match(text)

    def read(part: str) -> Table | None:
        return open_table(part, source, columns) if json else _read_rows(part, source, word, tag)

    is_array = json and json[1]
    head = text if is_array else text[: max(0, text.find("\n", HEAD))] or text
    if _are_labelled_sentences(head):
        return None
    try:
        table = read(head)
        found = table and find_word_columns(table, word, tag)
    except InputError:  # such as a chosen column that is not there: the table reader will say it
        return None
    if table and found and holds_words(table, found) and (sure or is_running_text(table, found)):
        return table if head == text else read(text)
    return None


def _are_labelled_sentences(head: str) -> bool:
    """Sentences of one length have equally many cells too, as `1 Ann NNP B-PER` has."""
    table = labelled_lines(head, "")
    if table is None:
        return False
    is_long = median(len(text.split()) for text in table.cells(0)) > 4
    return bool(FASTTEXT.search(head)) or (is_long and "\n\n" not in head.strip())


def _read_rows(text: str, source: object, word: str, tag: str) -> Table | None:
    """None if the rows are too uneven. `word` and `tag` are the columns that the user chose."""
    lines = [
        (number, line)
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and "-DOCSTART-" not in line
    ]
    sample = [line for _, line in lines if line[0] != "#"][:SAMPLE]
    if not sample:
        return None
    separator = next((s for s in SEPARATORS if _share(sample, s) > 0.7), SPACE)
    lines = [(number, line) for number, line in lines if line.strip(separator + SPACE)]
    spreadsheet = separator in ",;" or all('"' in line for line in sample)
    widths = Counter(len(_cut(line, separator, spreadsheet)) for line in sample)
    width, count = widths.most_common(1)[0]
    if count < 0.6 * len(sample):
        return None
    rows = [(number, _cut(line, separator, spreadsheet, width)) for number, line in lines]
    names, rows = _below_header(rows, width, {plain(word), plain(tag)} - {""})
    even = [(n, cells) for n, cells in rows if len(cells) == width and cells[0][:1] != "#"]
    if not even:
        return None
    columns = find_word_columns(_table(source, names, even[:SAMPLE]), word, tag)
    rows = _without_comments(rows, even, columns, separator)
    fitted = [(n, _fitted(cells, width, columns.word, separator)) for n, cells in rows]
    titles = 0 if names else _title_lines(fitted, dict(lines), columns, separator)
    table = _table(source, names, fitted[titles:])
    return replace(table, notes=[title_note(source, titles)]) if titles else table


def _title_lines(
    rows: list[Row], lines: dict[int, str], columns: WordColumns, separator: str
) -> int:
    """How many of the first rows are a title, since what they have for a tag is none."""
    if columns.tag is None:
        return 0
    for index, (number, cells) in enumerate(rows[:TITLE_ROWS]):
        word, tag = cells[columns.word], cells[columns.tag]
        below = [row for _number, row in rows[index + 1 : SAMPLE]]
        tags = Counter(row[columns.tag] for row in below if row[columns.tag])
        if not tags or tag in tags or has_place(tag):
            return index
        if not tag and any(row[columns.word] == word and row[columns.tag] for row in below):
            return index  # a word whose tag is missing, which is an error
        line = lines[number]
        is_even = len(_cut(line, separator, spreadsheet=True)) == len(cells) and separator in line
        usual = [each for each in tags.elements() if SPACE not in each]
        in_capitals = sum(each == each.upper() for each in usual) > 0.9 * len(usual)
        is_odd = SPACE in tag or (in_capitals and tag != tag.upper()) or are_entity_tags(tags)
        if tag and is_even and not is_odd:
            return index
    return 0


def _table(source: object, names: list[str], rows: list[Row]) -> Table:
    return Table(source, names, [cells for _, cells in rows], [number for number, _ in rows])


def _share(lines: list[str], separator: str) -> float:
    return sum(separator in line for line in lines) / len(lines)


def _cut(line: str, separator: str, spreadsheet: bool, width: int = 0) -> list[str]:
    """Quotes are a `spreadsheet`'s only if it wrote the file; elsewhere `"` is a word."""
    if separator == SPACE or (separator == "\t" and separator not in line):
        cells = line.split()
    else:
        cells = line.split(separator)
    if '"' in line and (spreadsheet or '""""' in cells):
        with suppress(csv.Error):
            unquoted = next(csv.reader([line.strip(SPACE)], delimiter=separator, strict=True))
            cells = unquoted if len(unquoted) >= width else cells
    return [cell.strip() for cell in cells]


def _below_header(rows: list[Row], width: int, chosen: set[str]) -> tuple[list[str], list[Row]]:
    """The header, if there is one, and the rows. A first word such as `text` is no header."""
    for index, (_, cells) in enumerate(rows[:TITLE_ROWS]):
        if len(cells) != width:
            continue
        below = [row for _, row in rows[index + 1 : SAMPLE] if len(row) == width]
        names = {plain(cell.lstrip("#")) for cell in cells}
        if width == 1:
            is_header = plain(cells[0]) in {*WORD_NAMES, *chosen} - {"text", "form", "character"}
        else:
            named = not names.isdisjoint({*WORD_NAMES, *chosen})
            is_header = any(
                _heads_tags(cell, [row[column] for row in below], named, chosen)
                for column, cell in enumerate(cells)
            )
        if is_header and below:
            return [cell.removeprefix("#").strip() or cell for cell in cells], rows[index + 1 :]
        if cells[0][:1] != "#" and any(cells[1:]):
            break
    return [], rows


def _heads_tags(cell: str, below: list[str], beside_a_name: bool, chosen: set[str]) -> bool:
    if cell in below or has_place(cell) or cell[:1] == "#":
        return False
    if beside_a_name and plain(cell) in {*TAG_NAMES, *chosen, "id", "sentenceid", "sentence#"}:
        return not cell.isdecimal()
    return len(below) > 1 and (
        all(map(has_place, below)) or (all(map(str.isupper, below)) and cell != cell.upper())
    )


def _without_comments(
    rows: list[Row], even: list[Row], columns: WordColumns, separator: str
) -> list[Row]:
    """A line that starts with # is a word only if it has a row's shape and a likely tag."""
    width, column = len(even[0][1]), columns.tag or 0
    tags = {"#", *(cells[column] for _, cells in even)}

    def is_a_word(cells: list[str], in_a_sentence: bool) -> bool:
        if len(cells) != width or 0 in columns.numbering or SPACE in cells[0]:
            return False
        tag = cells[column]
        return separator != SPACE or in_a_sentence or tag in tags or has_place(tag)

    kept: list[Row] = []
    for number, cells in rows:
        if cells[0][:1] != "#" or is_a_word(cells, bool(kept) and kept[-1][0] == number - 1):
            kept.append((number, cells))
    return kept


def _fitted(cells: list[str], width: int, word: int, separator: str) -> list[str]:
    """A row with too many cells had the separator in its word: `1,000` or `New York`."""
    if separator == SPACE and len(cells) == width - 1 and has_place(cells[-1]):
        return [*cells[:word], "", *cells[word:]]  # the word was a space
    if len(cells) <= width or separator == "\t":
        return (cells + [""] * width)[:width]
    index = word
    while len(cells) > width and cells[index : index + 2] == ["", ""]:
        cells[index : index + 2] = [separator]
        index += 1
    end = word + len(cells) - width + 1
    return [*cells[:word], separator.join(cells[word:end]), *cells[end:]]
