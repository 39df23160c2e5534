"""One file a group of commands. Each has `register(app)`, and imports the heavy parts lazily."""

import gc
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from nlplab.console.writing import guard_commands

HELP = """A terminal laboratory for NLP, neural networks and contest algorithms.

With no command, on a terminal, it opens the app: nlplab tui"""
SECTIONS = {
    "Learn": "exercise",
    "Every lab": "tui train eval mistakes runs experiment data",
    "Parser and Translate": "parse translate attend tokenize",
    "BERT": "fill-mask senses predict",
    "GPT": "generate lens",
    "Vectors": "neighbours analogy word-map cooccur",
    "Images": "weights gradcheck knn",
    "Contests": "solve stress",
}


class _ByLab(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Each command's whole first sentence, under its lab."""
        left = dict(self.commands)
        for title, names in (SECTIONS | {"Other": " ".join(left)}).items():
            commands = {name: left.pop(name) for name in names.split() if name in left}
            rows = [(name.ljust(10), c.get_short_help_str(500)) for name, c in commands.items()]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)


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


def _groups_for(command: str) -> list[str]:
    """The file named for the command or for its section, if there is one. Otherwise, all."""
    groups = [module.name for module in iter_modules(__path__)]
    sections = [title.lower() for title, names in SECTIONS.items() if command in names.split()]
    names = [command.replace("-", "_"), *sections]
    return [name for name in names if name in groups][:1] or groups


def build_app(arguments: list[str]) -> typer.Typer:
    gc.set_threshold(50_000)  # imports and readers make many objects, and almost no cycles
    app = typer.Typer(
        cls=_ByLab,
        help=HELP,
        callback=_options,
        no_args_is_help=True,
        rich_markup_mode=None,  # help texts hold [MASK] and the like
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for group in _groups_for(arguments[0] if arguments else ""):
        import_module(f"{__name__}.{group}").register(app)
    guard_commands(app)
    return app
