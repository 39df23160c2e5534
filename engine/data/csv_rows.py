"""Lines of CSV or TSV, cut into cells: which separator they have, and what their quotes mean."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from nlplab.engine.errors import InputError
from nlplab.engine.messages import _

SEPARATORS = "\t;,|"  # of two that fit equally well the earlier wins: prose is full of commas
SAMPLE = 200  # rows that decide the separator and the header

Row = tuple[int, list[str]]  # the line that it starts on, and its cells


def find_separator(lines: list[str]) -> str:
    """The one that cuts most rows into equally many cells. A single column has only tabs."""
    sample = list(islice((line for line in lines if line.strip(SEPARATORS + " \n")), SAMPLE))

    def agreement(separator: str) -> float:
        quote = None if separator == "\t" else '"'
        rows = csv.reader(sample, delimiter=separator, quotechar=quote, skipinitialspace=True)
        widths = Counter(len(cells) for cells in rows)
        most = max((count for width, count in widths.items() if width > 1), default=0)
        return most / max(1, widths.total())

    csv.field_size_limit(1 << 30)
    shares = {separator: agreement(separator) for separator in SEPARATORS}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0.5 and shares["\t"] < 0.8 else "\t"


def split_rows(lines: list[str], separator: str, source: object) -> list[Row]:
    """In a TSV file quotes are the spreadsheet's only if all of them are; else they are text."""
    try:
        rows = list(_rows(lines, separator, source, quotes=True))
        if separator != "\t" or not any("\t" in c and "\n" in c for _, row in rows for c in row):
            return rows
    except InputError:
        if separator != "\t" and any('\\"' in line for line in lines):  # as MySQL and Spark write
            return list(_rows(lines, separator, source, quotes=True, escape="\\"))
        if separator != "\t":
            raise
    return list(_rows(lines, separator, source, quotes=False))


def _rows(
    lines: list[str], separator: str, source: object, quotes: bool, escape: str | None = None
) -> Iterator[Row]:
    quote = '"' if quotes else None
    reader = csv.reader(
        lines,
        delimiter=separator,
        quotechar=quote,
        escapechar=escape,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        cause = _('a quote here does not close where its cell ends. Inside quotes, write " as "".')
        raise InputError.at(source, line, cause) from None
