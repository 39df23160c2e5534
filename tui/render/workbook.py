"""The exercises as the app shows them: the tracks, a statement with its hints, and code."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from textwrap import dedent, indent

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.style import Style
from rich.syntax import ANSISyntaxTheme, Syntax
from rich.table import Table
from rich.text import Text

from nlplab.engine.exercises.catalogue import Sheet
from nlplab.engine.exercises.progress import Progress
from nlplab.engine.messages import _
from nlplab.engine.wrapping import cells, padded
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.exercises import STATES
from nlplab.tui.render.text import visible

LIST_WIDTH = 24
MOST_HANG = 32  # columns by which a wrapped row of a table is indented
MOST_LINES = 200  # of an answer that are shown
SYNTAX_ROLES = {  # by Pygments' kinds of token
    ("Keyword",): "violet",
    ("Operator", "Word"): "violet",
    ("Name", "Function"): "accent.bold",
    ("Name", "Class"): "accent.bold",
    ("Name", "Builtin"): "accent",
    (
        "Literal",
        "String",
    ): "good",
    ("Literal", "String", "Doc"): "muted",
    ("Comment",): "muted",
    (
        "Literal",
        "Number",
    ): "warm",
}


def track_rows(
    sheets: Sequence[Sheet], progress: Mapping[str, Progress], chosen: str, live: Collection[str]
) -> Iterator[tuple[Sheet | None, Text]]:
    """Each row of the list, and the exercise that it stands for. The `live` ones are in a model."""
    for track, group in groupby(sheets, lambda sheet: sheet.track):
        states = [(sheet, progress.get(sheet.name, Progress()).state) for sheet in group]
        passed = sum(state == "passed" for _sheet, state in states)
        title = _(track)
        count = f"{passed}/{len(states)}".rjust(LIST_WIDTH - cells(title) - 2)
        ink = "good" if passed == len(states) else "muted"
        yield None, Text.assemble(" ", (title, "violet.bold"), (count, ink), no_wrap=True)
        for sheet, state in states:
            mark = Text("▶", "violet") if sheet.name in live else STATES[state]
            name = padded(f" {fit(sheet.name, LIST_WIDTH - 4)} ", LIST_WIDTH - 2)
            label = (name, "selected" if sheet.name == chosen else "")
            yield sheet, Text.assemble(" ", mark, label, no_wrap=True)


def statement_picture(sheet: Sheet, hints: int) -> RenderableType:
    parts: list[RenderableType] = [Text(visible(sheet.title), "bold")]
    for paragraph in sheet.statement.split("\n\n"):
        parts += [Text(), *_reflowed(paragraph)]
    for number, hint in enumerate(sheet.hints[:hints], 1):
        parts += [
            Text(),
            Text.assemble((_("Hint {number}  ", number=number), "gold.bold"), _prose(hint)),
        ]
    return Group(*parts)


def _reflowed(paragraph: str) -> Iterator[RenderableType]:
    """A statement is wrapped for its file. Only what is indented keeps its lines here."""
    if paragraph.startswith(" "):
        for line in indent(dedent(paragraph), "  ").split("\n"):
            last_column = max(gap.end() for gap in re.finditer("^| {2,}", line[:MOST_HANG]))
            head, rest = line[:last_column], line[last_column:]
            yield _hanging(_prose(head, "accent"), _prose(rest, "accent"))
        return
    for item in re.split(r"\n(?=(?:-|\d+\.) )", paragraph):
        words = " ".join(item.split())
        if listed := re.fullmatch(r"(-|\d+\.) (.*)", words):
            yield _hanging(Text(f"{listed[1]} ", "muted"), _prose(listed[2]))
        else:
            yield _prose(words)


def _hanging(head: Text, rest: Text) -> Table:
    """The rest wraps under itself."""
    table = Table.grid()
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row(head, rest)
    return table


def _prose(text: str, ink: str = "") -> Text:
    parts = re.split("`([^`]+)`", visible(text))
    return Text.assemble(*((part, "warm" if n % 2 else ink) for n, part in enumerate(parts)))


class Code:
    """Python in the theme's colours, with its lines numbered and one of them pointed out."""

    def __init__(self, source: str, marked: int | None = None, first: int = 1) -> None:
        self.lines = visible(source.expandtabs(4), keep_lines=True).rstrip().split("\n")
        self.marked, self.first = marked, first

    @classmethod
    def of_answer(cls, source: str, marked: int | None) -> "Code":
        """Without the statement at its top, which is on show already."""
        statement = re.match(r'"""(?s:.*?)"""\s*\n', source)
        first = statement[0].count("\n") + 1 if statement else 1
        return cls(source, marked, min(first, marked or first))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Table | Text]:
        styles: dict[tuple[str, ...], Style]
        styles = {token: console.get_style(role) for token, role in SYNTAX_ROLES.items()}
        shown = self.lines[self.first - 1 :][:MOST_LINES]
        syntax = Syntax("", "python", theme=ANSISyntaxTheme(styles))
        coloured = syntax.highlight("\n".join(line[:500] for line in shown)).split("\n")
        table = Table.grid(padding=(0, 1))
        table.add_column(justify="right", no_wrap=True)
        table.add_column(overflow="fold")
        for number, line in enumerate(coloured, self.first):
            line.no_wrap = False
            mark, ink = ("▶", "bad.bold") if number == self.marked else (" ", "muted")
            table.add_row(Text(f"{mark}{number}", ink), line)
        yield table
        if (more := len(self.lines) - self.first + 1 - len(shown)) > 0:
            yield Text(_("… and {more:,} more lines", more=more), "muted")
