"""Table cells that hold lists or answers, as JSON, pandas and NumPy write them."""

import re
import warnings
from ast import literal_eval
from contextlib import suppress

from nlplab.engine.data.tables import parse_json
from nlplab.engine.errors import InputError

_ITEM = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d++"""
_LIST = re.compile(rf"\[(?:\s*+(?:{_ITEM})\s*+,?)++\s*\]")  # NumPy leaves the commas out
_ARRAY = re.compile(r"array\((\[.*?\])(?:,\s*dtype=[^)]*)?\)", re.DOTALL)


def structure(cell: str) -> object:
    """A cell that holds a list or an object; None for plain text, such as `[1] a note`."""
    if cell[0] not in "[{":
        return None
    with suppress(InputError):
        return parse_json(cell, "")
    failures = ValueError, SyntaxError, TypeError, RecursionError, MemoryError
    with suppress(*failures), warnings.catch_warnings(action="ignore"):
        if _LIST.fullmatch(cell):
            return list(map(literal_eval, re.findall(_ITEM, cell)))
        value = literal_eval(_ARRAY.sub(r"\1", cell))
        return value if isinstance(value, list | dict) else None
    return None


def items(cell: str) -> list[str]:
    """A list, or words with spaces between them."""
    value = structure(cell)
    return [str(item) for item in value] if isinstance(value, list) else cell.split()


def answers_in(cell: str, hint: str) -> list[tuple[str, int]]:
    value = structure(cell)
    if value is None:
        return [(cell, int(hint) if hint.isdecimal() and len(hint) < 10 else 0)]
    return answers_of(value)


def answers_of(value: object) -> list[tuple[str, int]]:
    """Texts and offsets from SQuAD's list of objects, an object of lists, or a list of texts."""
    if isinstance(value, list):
        return [answer for each in value for answer in answers_of(each)]
    if not isinstance(value, dict):
        return [] if value is None else [(str(value), 0)]
    texts, starts = (value.get(key, []) for key in ("text", "answer_start"))
    texts, starts = (each if isinstance(each, list) else [each] for each in (texts, starts))
    offsets = [start if isinstance(start, int) else 0 for start in starts] + [0] * len(texts)
    return list(zip(map(str, texts), offsets, strict=False))
