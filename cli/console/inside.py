"""What the commands that ask a model questions share."""

from typing import TypeVar

from nlplab.console.streams import named_model
from nlplab.engine.inspect.protocols import OpenModel
from nlplab.engine.models import open_model

P = TypeVar("P", bound=OpenModel)


def asked_model(spec: str | None, protocol: type[P]) -> P:
    """--model, or else a starter that answers the protocol."""
    return open_model(named_model(spec or protocol.starter), protocol)


def lines_of(text: str) -> list[str]:
    """Only a line feed ends a line, so that the output has as many as `wc -l` counts."""
    return text.removesuffix("\n").split("\n") if text else []
