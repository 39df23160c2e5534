"""Giving a command an option that its own function never sees."""

import inspect
from collections.abc import Callable
from typing import Any


def add_option(command: Callable[..., Any], name: str, annotation: object, default: object) -> None:
    """To a wrapper that takes it. Typer reads the signature and the annotations."""
    signature, kind = inspect.signature(command), inspect.Parameter.KEYWORD_ONLY
    option = inspect.Parameter(name, kind, default=default, annotation=annotation)
    parameters = [*signature.parameters.values(), option]
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    command.__annotations__ = command.__annotations__ | {name: annotation}
