"""The two kinds of failure that users see as a short message, and help with wording one."""

from __future__ import annotations

from nlplab.engine.messages import _, join_list

TYPE_CHECKING = False  # `nlplab solve` loads this file, and importing typing takes milliseconds
if TYPE_CHECKING:
    from typing import Self


class InputError(Exception):
    """Bad input or usage: exit status 2."""

    line = 0

    @classmethod
    def at(cls, source: object, line: int, cause: str) -> Self:
        error = cls(_("{source}, line {line}: {cause}", source=source, line=line, cause=cause))
        error.line = line
        return error


class EncodingError(InputError):
    sample = b""  # from where it went wrong, so that a preview can show it in other encodings
    summary = ""  # the message without its advice


class NotFiniteError(InputError):
    """A model's numbers have become NaN or infinite."""


class ColumnError(InputError):
    """The user must choose among a table's columns, or a folder's languages."""

    def __init__(self, cause: str, advice: str, names: list[str], rows: list[list[str]]) -> None:
        super().__init__(_("{cause}. {advice}", cause=cause, advice=advice))
        self.cause, self.names, self.rows = cause, names, rows


class RunError(Exception):
    """A run, check or download that failed: exit status 1."""


USER_ERRORS = (InputError, RunError, OSError)  # shown; any other is a bug, and is raised


def quoted(text: str, limit: int = 40) -> str:
    """A piece of the user's input, short enough for a message."""
    return f"'{text}'" if len(text) <= limit else f"'{text[:limit]}…'"


def first_few(names: list[str], between: str = "", most: int = 6) -> str:
    shown = between.join(names[:most]) if between else join_list(names[:most])
    more = len(names) - most
    return _("{shown} and {more:,} more", shown=shown, more=more) if more > 0 else shown
