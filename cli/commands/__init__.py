"""One file a group of commands. Each has `register(app)`, and imports the heavy parts lazily."""

import gc
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

HELP = """A terminal laboratory for NLP, neural networks and contest algorithms.

Start with: nlplab tui"""


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"nlplab {version('nlplab')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """Typer wants a function to hang the top-level options on."""


def build_app(arguments: list[str]) -> typer.Typer:
    gc.set_threshold(50_000)  # imports and readers make many objects, and almost no cycles
    app = typer.Typer(
        help=HELP,
        callback=_options,
        no_args_is_help=True,
        rich_markup_mode=None,  # help texts hold [MASK] and the like
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    groups = [module.name for module in iter_modules(__path__)]
    # A command that has a file to itself needs no other.
    for group in [name for name in groups if [name] == arguments[:1]] or groups:
        import_module(f"{__name__}.{group}").register(app)
    return app
