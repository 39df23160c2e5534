"""What the commands that ask a model questions share."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from nlplab.console.streams import named_model, read_input
from nlplab.engine.files import valid_text
from nlplab.engine.inspect.protocols import OpenModel, Translates
from nlplab.engine.inspect.results import Translation
from nlplab.engine.models import open_model
from nlplab.engine.runs.starters import starter_for

P = TypeVar("P", bound=OpenModel)
Translated = tuple[list[Translation], list[str]]  # and notes


def asked_model(spec: str | None, protocol: type[P], text: str = "") -> P:
    """--model, or else the starter that answers the protocol for the text's script."""
    return open_model(named_model(spec or starter_for(text, protocol.starter)), protocol)


def translate_by_script(
    lines: Sequence[str], translate: Callable[[str, Sequence[str]], Translated]
) -> Translated:
    """Each line by its script's starter. One without letters goes with most of the others."""
    usual = starter_for("".join(lines[:200]), Translates.starter)
    chosen = [(line, starter_for(line, usual)) for line in lines]
    found = {
        # With blanks for the other lines, a starter's notes count the lines right.
        starter: translate(starter, [line if own == starter else "" for line, own in chosen])
        for starter in dict.fromkeys(own for _, own in chosen)
    }
    outputs = [found[own][0][index] for index, (_, own) in enumerate(chosen)]
    return outputs, [note for _, notes in found.values() for note in notes]


def read_prompt(text: str | None, file: Path | None, encoding: str) -> str:
    """There need be none. The line break that ends a file is no part of it."""
    if text is None and file is None and sys.stdin.isatty():
        return ""
    content, _ = read_input(text, file, encoding)
    return content.removesuffix("\n") if text is None else valid_text(text)


def lines_of(text: str) -> list[str]:
    """Only a line feed ends a line, so that the output has as many as `wc -l` counts."""
    return text.removesuffix("\n").split("\n") if text else []
