"""The one reader of tables: CSV, TSV and JSON lines, as people and spreadsheets save them."""

import ast
import json
import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

from nlplab.engine.data.csv_rows import SAMPLE, SEPARATORS, Row, find_separator, split_rows
from nlplab.engine.data.json_rows import cell_of, is_json, json_errors, json_rows
from nlplab.engine.data.sources import split_hinted
from nlplab.engine.errors import ColumnError, InputError, quoted
from nlplab.engine.messages import _, join_and, join_list

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".data", ".jsonl", ".ndjson", ".json")
TOUTIAO = "_!_"  # parts the cells of a much used set of Chinese headlines
TITLE_ROWS = 10
ROW_NUMBERS = ("id", "idx", "index", "unnamed:0", "")  # headings that name no data
NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?")
NO_TABLES = {
    r"\s*<(!doctype html|html)": _("a web page, not the data. Download the raw file"),
    r"\s*<\?xml": _("XML, which is not read. Save it as CSV or JSON lines"),
    r"\s*\[?\{'[^'\n]+': ": _("printed by Python, and is no JSON. Write it with json.dumps"),
}


@dataclass(frozen=True)
class Table:
    """Rows of equal width, with no blank row and no space around a cell."""

    source: object
    names: list[str]  # the header as it was spelt; empty if there is none
    rows: list[list[str]]
    lines: list[int]  # where each row starts in the file
    notes: list[str] = field(default_factory=list)  # what was left out, for the user
    decimal_comma: bool = False

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def find(self, option: str, usual: Iterable[str], chosen: str = "") -> int | None:
        """The column that `option` chose, by name or number from 1, else the one of a usual name.

        None if nothing was chosen and no name is usual.
        """
        wanted = {plain(name) for name in ([chosen] if chosen else usual)}
        found = [index for index, name in enumerate(self.names) if plain(name) in wanted]
        if len(found) > 1:
            both = join_and(quoted(self.names[index]) for index in found)
            raise self.ask(_("both {columns} could be meant", columns=both), by_option(option))
        if chosen and not found:
            if chosen.isdecimal() and len(chosen) < 9 and 1 <= int(chosen) <= self.width:
                return int(chosen) - 1
            raise self.ask(
                _("there is no column {column}", column=quoted(chosen)), by_option(option)
            )
        return found[0] if found else None

    def ask(self, cause: str, advice: str) -> InputError:
        """An error that lists the columns, and says what to do."""
        shown = [f"{n} {quoted(name, 24)}" for n, name in enumerate(self.names or self.rows[0], 1)]
        listing = join_list(shown if len(shown) <= 16 else [*shown[:12], "…", *shown[-3:]])
        if self.names:
            message = _("The columns are: {columns}. {advice}")
        else:
            message = _("It has no header; the columns begin: {columns}. {advice}")
        advice = message.format(columns=listing, advice=advice)
        cause = _("{source}: {cause}", source=self.source, cause=cause)
        return ColumnError(cause, advice, self.column_names(), self.rows[:20])

    def column_names(self) -> list[str]:
        """What to call each column in a setting: its name, or else its number."""
        uses = Counter(map(plain, self.names))
        names = enumerate(self.names or [""] * self.width, 1)
        return [name if name and uses[plain(name)] == 1 else str(n) for n, name in names]

    def unnested(self) -> "Table":
        """A column `translation` of objects like {"de": …} becomes `translation.de`, and so on."""
        columns: dict[str, list[str]] = {}
        for column, name in enumerate(self.names):
            cells = self.cells(column)
            objects = list(takewhile(lambda each: each is not None, map(_object_of_texts, cells)))
            keys = dict.fromkeys(key for each in objects for key in each or ())
            if keys and len(objects) == len(cells):
                columns |= {
                    f"{name}.{k}": [cell_of((e or {}).get(k)) for e in objects] for k in keys
                }
            else:
                columns[name] = cells
        if columns.keys() <= set(self.names):
            return self
        rows = list(map(list, zip(*columns.values(), strict=True)))
        return replace(self, names=list(columns), rows=rows)

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.rows]

    def split_column(self) -> int | None:
        """The one that says of every row whether it is for training, dev or test."""
        for column, first in enumerate(self.rows[0]):
            if len(first) < 16 and split_hinted(first):
                splits = {len(cell) < 16 and split_hinted(cell) for cell in set(self.cells(column))}
                if all(splits) and {"train"} < splits:
                    return column
        return None

    def splits(self) -> list[str]:
        """Each row's, if a column gives them."""
        if (column := self.split_column()) is None:
            return []
        splits = {cell: split_hinted(cell) or "train" for cell in set(self.cells(column))}
        return [splits[cell] for cell in self.cells(column)]

    def numbers(self, column: int) -> list[float]:
        numbers, cells = [], self.cells(column)
        # Beside 3.5, the comma of 1,200 is no decimal mark.
        comma = "," if self.decimal_comma and "." not in "".join(cells) else "."
        signs = str.maketrans(f"−－．{comma}", "--..")
        for index, cell in enumerate(cells):
            try:
                plainly = cell.isascii() and comma == "."
                numbers.append(float(cell if plainly else cell.translate(signs)))
            except ValueError:
                numbers.append(math.nan)
            if not math.isfinite(numbers[-1]):
                name = quoted(self.names[column]) if self.names else column + 1
                message = _("column {column} needs a number, not {cell}.")
                raise self.error(index, message.format(column=name, cell=quoted(cell)))
        return numbers

    def error(self, row: int, cause: str) -> InputError:
        return InputError.at(self.source, self.lines[row], cause)


def by_option(option: str) -> str:
    return _("Choose by name or number with {option}.", option=option)


def _object_of_texts(cell: str) -> dict[str, object] | None:
    """As JSON, or as Python prints it, which is how `to_csv` saves one. A blank cell is empty."""
    if not cell.startswith("{"):
        return None if cell else {}
    try:
        value = json.loads(cell) if cell.startswith('{"') else ast.literal_eval(cell)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    is_flat = isinstance(value, dict) and all(isinstance(v, str | None) for v in value.values())
    return value if is_flat else None


def plain(name: str) -> str:
    """`Sentence A`, `sentence_a` and `SENTENCE-A` are one name."""
    return re.sub(r"[\s_-]+", "", name).casefold()


def read_table(text: str, source: object, known: Iterable[str] = ()) -> Table:
    """`known` holds the column names that the caller will look for: they mark a header.

    Other headers are recognised by standing above a column of numbers or of a few classes.
    """
    if is_json(text):
        return Table(source, *json_rows(text, source))
    for pattern, kind in NO_TABLES.items():
        if re.match(pattern, text, re.IGNORECASE):
            raise InputError(_("{file} is {what}.", file=source, what=kind))
    # Files that were joined have a BOM inside; an old DOS file ends in Ctrl-Z.
    text = text.replace("\n\ufeff", "\n").removesuffix("\x1a")
    if text.partition("\n")[0].count(TOUTIAO) > 1:
        text = text.replace(TOUTIAO, "\t")
    lines = [line.rstrip(" ") + "\n" for line in text.split("\n")]
    names = {name for name in map(plain, known) if name and not name.isdecimal()}
    separator = "\t" if _is_one_column(lines, names) else find_separator(lines)
    rows = split_rows(lines, separator, source)
    if not rows:
        raise InputError(_("{source} holds no rows.", source=source))
    titles, has_header = _preamble([cells for _line, cells in rows[:SAMPLE]], names)
    notes = [title_note(source, titles)] if titles else []
    rows = rows[titles:]
    if has_header:
        rows = _below_one_header(rows, notes, source)
    if has_header and len(rows) == 1:
        raise InputError.at(source, rows[0][0], _("there is a header, but no row below it."))
    plain_to_see = has_header and (
        names.intersection(map(plain, rows[0][1])) or any(map(NUMBER.fullmatch, rows[1][1]))
    )
    if has_header and not plain_to_see:
        notes.append(_("{source}: took line {line} for a header.", source=source, line=rows[0][0]))
    cells = _squared(rows, has_header, separator, source)
    return Table(
        source,
        cells[0] if has_header else [],
        cells[has_header:],
        [line for line, _cells in rows[has_header:]],
        notes,
        decimal_comma=separator != ",",
    )


def _below_one_header(rows: list[Row], notes: list[str], source: object) -> list[Row]:
    """Without Markdown's rule, or the header again where two files were joined."""
    (line, header), *rest = rows
    if rest and re.fullmatch(r"(:?--+:?)+", "".join(rest[0][1])):
        del rest[0]
    kept = [row for row in rest if row[1] != header or len(header) == 1]
    if len(kept) < len(rest):
        message = _("{source}: left out {count} repeat(s) of the header.")
        notes.append(message.format(source=source, count=len(rest) - len(kept)))
    numbered = all(len(cells) == len(header) + 1 and cells[0].isdecimal() for _line, cells in kept)
    if kept and numbered and len({cells[0] for _line, cells in kept}) == len(kept) > 1:
        header = ["", *header]  # R gives its row numbers no heading
    return [(line, header), *kept]


def title_note(source: object, lines: int) -> str:
    message = _("{source}: took the {count} line(s) above the table for a title.")
    return message.format(source=source, count=lines)


def _is_one_column(lines: list[str], known: set[str]) -> bool:
    """Under a header of one name, commas are text. But `Reviews` may be the title of a table."""
    first, *rest = [*islice(filter(str.strip, lines), TITLE_ROWS), ""]
    cells = re.split(f'[{SEPARATORS}\n"]', "".join(rest))
    return plain(first) in known and known.isdisjoint(map(plain, cells))


def _preamble(rows: list[list[str]], known: set[str]) -> tuple[int, bool]:
    """How many rows are a title, and whether a header follows them."""
    filled = [sum(map(bool, cells)) for cells in rows]
    numbered = len(rows) > 1 and all(row[0].isdecimal() for row in rows[1:])
    if numbered and not rows[0][0] and filled[0] == max(filled) - 1:
        return 0, True  # pandas gives its row numbers no heading
    usual = max(Counter(filled).items(), key=lambda pair: (pair[1], pair[0]))[0]
    short = next(index for index, count in enumerate(filled) if count >= usual or count > 2)
    for index, cells in enumerate(rows[:TITLE_ROWS]):
        names = known.intersection(map(plain, cells))
        below = {plain(cell) for row in rows[index + 1 :] for cell in row}
        if len(names) > 1 or (index == short and names - below):
            return index, True
    titles = short if short <= TITLE_ROWS else 0
    first, *rest = rows[titles:]
    columns = ([row[i] for row in rest if i < len(row) and row[i]] for i in range(len(first)))
    has_numbers = any(map(NUMBER.fullmatch, first)) and not first[0].isalpha()
    # 英文句子 beside 中文句子: Chinese has no spaces at which to find the known names.
    stems = tuple(name for name in known if not name.isascii())
    compounds = sum(cell.startswith(stems) and cell.isalpha() and len(cell) < 7 for cell in first)
    return titles, not has_numbers and (compounds > 1 or any(map(_heads, first, columns)))


def _heads(cell: str, below: list[str]) -> bool:
    """Whether `cell` is a name for the cells below it, and not one more of them."""
    if not cell or not below or NUMBER.fullmatch(cell):
        return False
    if all(map(NUMBER.fullmatch, below)):
        return True
    if re.fullmatch(r"[A-Za-z]+(_[A-Za-z]+)+", cell) and "_" not in "".join(below):
        return True  # review_text
    classes = Counter(each.casefold() for each in below)
    few = len(below) >= 4 and min(classes.values()) > 1
    return few and cell.casefold() not in classes


def _squared(rows: list[Row], has_header: bool, separator: str, source: object) -> list[list[str]]:
    """Short rows are padded, and columns with nothing in them are dropped."""
    widths = Counter(len(cells) for _line, cells in rows)
    width = len(rows[0][1]) if has_header else widths.most_common(1)[0][0]
    if separator == "\t" and not has_header:
        width = max(widths)  # text holds no stray tabs, so this is an optional column
    for line, cells in rows:
        if len(cells) > width:
            message = _("this row has {count} cells, and the table {width} column(s).")
            cause = message.format(count=len(cells), width=width)
            if separator != "\t":
                cause += " " + _(
                    "Put double quotes around a cell with '{separator}' in it.", separator=separator
                )
            raise InputError.at(source, line, cause)
        cells += [""] * (width - len(cells))
    used = [i for i in range(width) if any(cells[i] for _line, cells in rows)]
    return [cells if len(used) == width else [cells[i] for i in used] for _line, cells in rows]


def parse_json(text: str, source: object) -> object:
    with json_errors(source):
        return json.loads(text)
