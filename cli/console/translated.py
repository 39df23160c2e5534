"""`--help` and usage errors in another language than English.

A command's docstring and its `help=` texts are messages as they stand: `make messages` reads them.
Typer passes only a few of its own words through gettext, and wraps lines by counting characters.
So it writes its English, in which its phrases are then replaced, and the layout is done here.
"""

import inspect
import re
import sys
from collections.abc import Sequence
from io import StringIO
from typing import Any

from typer import Context

from nlplab.engine.messages import N_, _, paragraphs
from nlplab.engine.wrapping import cells, padded, wrap

AS_IT_IS = "\b\n"  # begins a paragraph that is not to be wrapped
EXAMPLE = "Example: "
# A placeholder at the end takes the rest of its line, so the inner phrases come last.
TYPER_PHRASES = (
    N_("Try '{command}' for help."),
    N_("Error: {cause}"),
    N_("Missing command."),
    N_("Missing argument '{name}'."),
    N_("Missing option '{name}'."),
    N_("No such command '{name}'."),
    N_(" Did you mean {names}?"),
    N_("No such option: {name}"),
    N_(" (Possible options: {names})"),
    N_("Option '{name}' requires an argument."),
    N_("Option '{name}' does not take a value."),
    N_("Got unexpected extra argument(s) ({words})"),
    N_("Invalid value for {name}: {cause}"),
    N_("Input should be a valid integer, unable to parse string as an integer"),
    N_("Input should be a valid number, unable to parse string as a number"),
    N_("Unable to parse input string as an integer, exceeded maximum size"),
    N_("Input should be greater than or equal to {least}"),
    N_("Input should be less than or equal to {most}"),
    N_("Value error, {value} is not one of {choices}."),
    N_("Path '{path}' is not readable."),
    N_("Show this message and exit."),
    N_("Install completion for the current shell."),
    N_("Show completion for the current shell, to copy it or customize the installation."),
    N_("[default: {value}]"),
    N_("[required]"),
)
TYPER_HEADINGS = N_("Arguments"), N_("Options"), N_("Commands")


def translate_command(command: Any) -> None:
    """Its help, its parameters' and its subcommands'."""
    command.context_class = _Context
    command.help = "\n\n".join(map(_paragraph, paragraphs(inspect.cleandoc(command.help or ""))))
    command.short_help = command.help.partition("\n")[0].partition("。")[0].rstrip("。")
    for parameter in command.params:
        parameter.help = _(parameter.help or "")
    for subcommand in getattr(command, "commands", {}).values():
        translate_command(subcommand)


def show_usage_error(error: Any) -> None:
    error.show(english := StringIO())
    sys.stderr.write(_typer_words(english.getvalue()))


def _paragraph(text: str) -> str:
    if text.startswith(EXAMPLE):  # on one line, so that it can be copied
        return AS_IT_IS + _("Example: {command}", command=text.removeprefix(EXAMPLE))
    if text.startswith(AS_IT_IS):
        return AS_IT_IS + _(text.removeprefix(AS_IT_IS))
    return _(text)


def _typer_words(text: str) -> str:
    for phrase in TYPER_PHRASES:
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+?)", re.escape(phrase))
        if found := re.search(pattern + "$" if phrase.endswith("}") else pattern, text, re.M):
            text = text.replace(found[0], _(phrase, **found.groupdict()))
    return text


class _Formatter(Context.formatter_class):  # type: ignore[misc, valid-type]
    """Its base is reached through the context, since the module that defines it is private."""

    WIDEST_TERM = 24  # a longer option has its help on the next line

    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        self.write_text(_("Usage: {command}", command=f"{prog} {args}"))

    def write_heading(self, heading: str) -> None:
        self.write_text(_("{heading}:", heading=_(heading)))

    def write_text(self, text: str) -> None:
        for number, paragraph in enumerate(paragraphs(text)):
            if number:
                self.write("\n")
            if paragraph.startswith(AS_IT_IS):
                self._write_lines(paragraph.removeprefix(AS_IT_IS).splitlines())
            else:
                self._write_lines(wrap(paragraph, self.width - self.current_indent))

    def write_dl(
        self, rows: Sequence[tuple[str, str]], col_max: int = WIDEST_TERM, col_spacing: int = 2
    ) -> None:
        column = min(col_max, max(cells(term) for term, _help in rows)) + col_spacing
        for term, text in rows:
            lines = wrap(_typer_words(text), self.width - self.current_indent - column)
            if cells(term) + col_spacing > column:
                lines.insert(0, "")
            first, *rest = lines
            self._write_lines([padded(term, column) + first, *(" " * column + r for r in rest)])

    def _write_lines(self, lines: list[str]) -> None:
        for line in lines:
            self.write(" " * self.current_indent + line.rstrip() + "\n")


class _Context(Context):
    formatter_class = _Formatter
