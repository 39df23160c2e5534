"""What the commands that ask a model questions share."""

import sys
from pathlib import Path
from typing import TypeVar

from nlplab.console.streams import named_model, read_input
from nlplab.engine.inspect.protocols import OpenModel
from nlplab.engine.models import open_model

P = TypeVar("P", bound=OpenModel)


def asked_model(spec: str | None, protocol: type[P]) -> P:
    """--model, or else a starter that answers the protocol."""
    return open_model(named_model(spec or protocol.starter), protocol)


def read_prompt(text: str | None, file: Path | None, encoding: str) -> str:
    """There need be none. The line break that ends a file is no part of it."""
    if text is None and file is None and sys.stdin.isatty():
        return ""
    content, _ = read_input(text, file, encoding)
    # Stray surrogates come from a command line that is not UTF-8.
    return content.removesuffix("\n") if text is None else text.encode(errors="replace").decode()


def lines_of(text: str) -> list[str]:
    """Only a line feed ends a line, so that the output has as many as `wc -l` counts."""
    return text.removesuffix("\n").split("\n") if text else []
