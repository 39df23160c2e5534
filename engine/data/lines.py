"""Limits on the text that a model is asked about. They apply before anything tokenizes it."""

import json

from nlplab.engine.errors import InputError
from nlplab.engine.messages import _

MAX_LINE = 1_000_000  # characters: a novel on one line
MAX_VIEWED = 50_000  # characters that are read for a picture, which holds far fewer


def check_lines(text: str, name: object, or_json: bool = False) -> None:
    """Refuse a line that is too long. `or_json` lets through a data set that is one JSON line."""
    start = _first_long_stretch(text, "\n")
    if start is not None and not (or_json and _is_json_of_short_strings(text)):
        message = _("it is over the limit of {limit:,} characters. Break it into shorter lines.")
        cause = message.format(limit=MAX_LINE)
        raise InputError.at(name, text.count("\n", 0, start) + 1, cause)


def _first_long_stretch(text: str, separator: str) -> int | None:
    """Where it starts. This copies nothing: the text may be most of the memory."""
    start = 0
    while len(text) - start > MAX_LINE:
        end = text.rfind(separator, start, start + MAX_LINE + 1)
        if end < 0:
            return start
        start = end + 1
    return None


def _is_json_of_short_strings(text: str) -> bool:
    if _first_long_stretch(text.replace('\\"', "'"), '"') is not None:
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
