"""One file a group of commands. Each has `register(app)`, and imports the heavy parts lazily."""

import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from nlplab.console.writing import guard_commands
from nlplab.engine.messages import ENGLISH, N_, language

SECTIONS = {
    N_("Learn"): "learn exercise",
    N_("Every lab"): "tui train eval mistakes runs experiment data",
    N_("Parser and Translate"): "parse translate attend tokenize",
    "BERT": "fill-mask senses predict",
    "GPT": "generate lens",
    N_("Vectors"): "neighbours analogy word-map cooccur",
    N_("Images"): "weights gradcheck knn",
    N_("Contests"): "solve stress",
}


class _ByLab(TyperGroup):
    def main(self, *arguments: Any, **options: Any) -> Any:
        if language() == ENGLISH:
            return super().main(*arguments, **options)
        from nlplab.console.translated import show_usage_error, translate_command

        translate_command(self)
        options["standalone_mode"] = False  # so that Typer hands over its errors unprinted
        try:
            status = super().main(*arguments, **options)
        except typer.TyperException as error:
            show_usage_error(error)
            status = error.exit_code
        sys.exit(status)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Each command's whole first sentence, under its lab."""
        left = dict(self.commands)
        for title, names in (SECTIONS | {N_("Other"): " ".join(left)}).items():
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
    app = typer.Typer(
        cls=_ByLab,
        help="A terminal laboratory for NLP, neural networks and contest algorithms.\n\n"
        "With no command, on a terminal, it opens the app: nlplab tui",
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
