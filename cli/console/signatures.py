"""Showing Typer other parameters than a command's own function has."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args


def add_option(command: Callable[..., Any], name: str, annotation: object, default: object) -> None:
    """To a wrapper that takes it. Typer reads the signature and the annotations."""
    kind = inspect.Parameter.KEYWORD_ONLY
    _set(command, inspect.Parameter(name, kind, default=default, annotation=annotation))


def show_as_text(command: Callable[..., Any], kind: type) -> None:
    """Or --help would give the class's name for an argument that is parsed into a `kind`."""
    for parameter in inspect.signature(command).parameters.values():
        if get_args(parameter.annotation)[:1] == (kind,):
            _, argument = get_args(parameter.annotation)
            _set(command, parameter.replace(annotation=Annotated[str, argument]))


def _set(command: Callable[..., Any], parameter: inspect.Parameter) -> None:
    signature = inspect.signature(command)
    parameters = list({**signature.parameters, parameter.name: parameter}.values())
    command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    command.__annotations__ = command.__annotations__ | {parameter.name: parameter.annotation}
