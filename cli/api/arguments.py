"""Checking what a caller passes, and warning them of what a command would say aside."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from os import PathLike, fspath
from typing import TypeGuard, TypeVar

from nlplab.engine.data.lines import check_lines
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.inspect.protocols import OpenModel
from nlplab.engine.messages import _
from nlplab.engine.models import find_model, open_model
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.starters import starter_for

Name = str | PathLike[str]
Texts = str | Iterable[str]
P = TypeVar("P", bound=OpenModel)
R = TypeVar("R")


def one_text(text: object) -> str:
    checked = string(text)
    check_lines(checked, _("the text"))
    return checked


def string(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(_("Expected a string, not {text}.", text=quoted(repr(text))))
    return text


def count(name: str, number: object, least: int = 1) -> int:
    if not isinstance(number, Integral) or int(number) < least:
        message = _("{name} is a whole number from {least}, not {number}.")
        raise InputError(message.format(name=name, least=least, number=quoted(repr(number))))
    return int(number)


def found_model(model: Name | None, *labs: str, text: str = "") -> Model:
    found = find_model(None if model is None else fspath(model), *labs, text=text)
    if found.note:
        warn([found.note])
    return found


def asked(model: Name | None, protocol: type[P], text: str = "") -> P:
    return open_model(found_model(model or starter_for(text, protocol.starter)), protocol)


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)


class Inputs:
    """Arguments that are each one text or a list of them. One text goes with every row."""

    def __init__(self, *arguments: object, check: Callable[[object], str] = one_text) -> None:
        given = [list(map(check, each)) if _is_list(each) else check(each) for each in arguments]
        lengths = sorted({len(each) for each in given if isinstance(each, list)})
        if len(lengths) > 1:
            message = _("One list has {fewest:,} texts and another {most:,}.")
            raise InputError(message.format(fewest=lengths[0], most=lengths[-1]))
        self.are_lists, size = bool(lengths), max(lengths, default=1)
        columns = (each if isinstance(each, list) else [each] * size for each in given)
        self.rows: list[tuple[str, ...]] = list(zip(*columns, strict=True))

    def shaped(self, results: list[R]) -> R | list[R]:
        return results if self.are_lists else results[0]


def _is_list(given: object) -> TypeGuard[Iterable[object]]:
    return isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
