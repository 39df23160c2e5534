"""Tables that are saved as JSON: a record a line, an array, or one of pandas' layouts."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from nlplab.engine.data.sources import split_of
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import valid_text
from nlplab.engine.messages import _

START = re.compile(
    r"""\s*(?:
      (?:\[\s*|[^"\t\n]*\n\s*)?\{\s*"[^"]         # an object: also in an array, or on line 2
    | \[\s*\[\s*["\d[-]                         # an array of arrays
    | \[\s*"[^\t\n]*(?:\][ ]*(?:\n|$)|",[ ]*\n)  # an array of texts, or one on each line
    )""",
    re.VERBOSE,
)
BETWEEN = re.compile(r"[\s,\ufeff]*")
WRAPPERS = ("data", "rows", "records", "examples", "items", "results", "train")
COLUMN_TYPES = "features"  # beside the rows, in a dump from Hugging Face

Record = tuple[int, Any]  # its line or, inside an array, its number


def is_json(text: str) -> bool:
    return START.match(text) is not None


@contextmanager
def json_errors(source: object) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        message = _("this is not valid JSON ({cause}, at character {column}).")
        cause = message.format(cause=error.msg, column=error.colno)
        raise InputError.at(source, error.lineno, cause) from None
    except (RecursionError, ValueError):
        raise InputError(
            _("{source}: this JSON is too deep, or a number too long.", source=source)
        ) from None


def json_rows(
    text: str, source: object, strip: bool = True
) -> tuple[list[str], list[list[str]], list[int]]:
    """(names, rows, the rows' lines). Arrays as records give no names."""
    with json_errors(source):
        records = list(_values(text))
    if len(records) == 1 and (inner := _unwrapped(records[0][1], source)):
        records = list(enumerate(inner, 1))
    lines, values = [line for line, _value in records], [value for _line, value in records]
    kind = list if isinstance(values[0], list) else dict
    for line, value in records:
        if not isinstance(value, kind):
            raise InputError.at(source, line, _('expected an object, such as {"text": "..."}.'))
    if kind is list:
        values = [dict(enumerate(value)) for value in values]
    values = list(map(_fields, values))
    keys = list(dict.fromkeys(key for value in values for key in value))
    if not keys:
        raise InputError(_("{source} holds no rows.", source=source))
    rows = [[cell_of(value.get(key), strip) for key in keys] for value in values]
    return [] if kind is list else list(map(cell_of, keys)), rows, lines


def _fields(record: dict[Any, Any]) -> dict[Any, Any]:
    """A row without what Hugging Face's viewer or Label Studio wraps it in."""
    match record:
        case {"row_idx": _, "row": dict(row)}:
            return row
        case {"data": dict(data), "annotations": list(annotations)}:
            return data | {"annotation": _annotation(annotations)}
    return record


def _annotation(annotations: list[Any]) -> list[Any] | None:
    """Label Studio's choices or spans, from the last annotation that was not cancelled."""
    for annotation in reversed(annotations):
        match annotation:
            case {"result": list(results)} if not annotation.get("was_cancelled"):
                choices, spans = [], []
                for result in results:
                    match result:
                        case {"value": {"choices": list(chosen)}}:
                            choices += chosen
                        case {"value": {"rating": rating}}:
                            choices.append(rating)
                        case {"value": {"start": _} as span}:
                            spans.append(span)
                return spans or choices
    return None


def _values(text: str) -> Iterator[Record]:
    """One after another, however they are spread over lines."""
    decoder, line, end, counted = json.JSONDecoder(), 1, 0, 0
    while (gap := BETWEEN.match(text, end)) and (start := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        value, end = decoder.raw_decode(text, start)
        yield line, value


def _unwrapped(value: Any, source: object) -> list[Any]:
    """The records inside a file's only value. Empty if that is itself a record."""
    if not isinstance(value, dict):
        items = value if isinstance(value, list) else []
        return [item if isinstance(item, dict | list) else [item] for item in items]
    parts = list(value.values())
    if _is_list_of(value.get("data"), list) and _is_list_of(value.get("columns"), str):
        return [dict(zip(value["columns"], row, strict=False)) for row in value["data"]]
    tables = [
        key
        for key, part in value.items()
        if _is_list_of(part, dict) and (key in WRAPPERS or len(part) > 10 or len(value) == 1)
        if key != COLUMN_TYPES
    ]
    found = [key for key in value if _is_list_of(value[key], dict) and key != COLUMN_TYPES]
    if len(found) > 1 and "train" in found and all(map(split_of, found)):
        return [record | {"split": key} for key in found for record in value[key]]
    if tables and len(found) > 1:
        names = ", ".join(map(quoted, found[:5]))
        message = _("{source} holds several tables ({names}). Save each as a file.")
        raise InputError(message.format(source=source, names=names))
    if tables:
        return list(value[tables[0]])
    if str(source).lower().endswith((".jsonl", ".ndjson")) or len(parts) < 2:
        return []
    if _is_list_of(parts, list) and len(set(map(len, parts))) == 1:  # a list for each column
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if _is_list_of(parts, dict) and all(map(str.isdecimal, parts[0])):  # columns, by row number
        return [{name: value[name].get(row) for name in value} for row in parts[0]]
    if _is_list_of(parts, dict):  # records, by id
        return parts
    return list(map(list, value.items())) if len(parts) > 20 and _is_list_of(parts, str) else []


def _is_list_of(value: object, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, kind) for v in value)


def cell_of(value: object, strip: bool = True) -> str:
    """Numbers, lists and objects stay JSON."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return valid_text(text.strip() if strip else text)
