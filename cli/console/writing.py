"""`--force`, for every command that writes a file: none has to remember it, or its checks."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args, get_type_hints
from weakref import WeakSet

from typer import Option, Typer

from nlplab.console.own_code import taking_own_code
from nlplab.console.signatures import add_option, show_as_text
from nlplab.engine.destination import Destination, inputs

FOLDER_ARGUMENTS = ("data", "tests", "target")
Force = Annotated[bool, Option("--force", help="Replace the file if it exists; never an input.")]

_guards: WeakSet[Callable[..., Any]] = WeakSet()


def guard_commands(app: Typer) -> None:
    for command in app.registered_commands:
        if command.callback and command.callback not in _guards:  # groups outlive an app
            command.callback = _guarded(taking_own_code(command.callback))
            _guards.add(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            guard_commands(group.typer_instance)


def _guarded(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command, with its arguments noted as inputs and its destinations checked first."""

    @wraps(command)
    def run(force: bool = False, **arguments: Any) -> Any:
        inputs.begin(_names(arguments))
        for key, value in arguments.items():
            if isinstance(value, Destination):
                arguments[key] = replace(value, force=force)
                arguments[key].check()
        return command(**arguments)

    if any(Destination in (hint, *get_args(hint)) for hint in get_type_hints(command).values()):
        add_option(run, "force", Force, default=False)
        show_as_text(run, Destination)
    return run


def _names(arguments: Mapping[str, object]) -> Iterator[str]:
    """Every argument that names a file, even TEXT by mistake, or a folder of data or a model."""
    for key, value in arguments.items():
        for each in value if isinstance(value, list | tuple) else [value]:
            if isinstance(each, str | Path) and (key in FOLDER_ARGUMENTS or not _mere_folder(each)):
                yield str(each)


def _mere_folder(name: str | Path) -> bool:
    """`solve maze` does not read a folder that happens to be called maze."""
    return os.path.isdir(name) and not os.path.exists(Path(name, "config.json"))  # noqa: PTH110, PTH112
