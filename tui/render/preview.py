"""The two things that a preview shows: what was read, or why nothing could be."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import SegmentLines
from rich.text import Text

from nlplab.engine.data.report import DataReport
from nlplab.engine.messages import join_sentences
from nlplab.engine.preview import Unreadable
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.intake import sections
from nlplab.tui.render.text import visible
from nlplab.tui.wording import without_options

# What a pick changes comes first, since a small screen shows no more.
ORDER = ("warnings", "examples", "splits", "notes", "classes", "files")
ROOMY = 24  # lines; with fewer, sections stand apart only if all still fit
NARROWEST = 12  # cells of a column, before columns are left out instead


@dataclass(frozen=True)
class PreviewPicture:
    report: DataReport

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        notes = list(map(without_options, self.report.notes))
        warnings = list(map(without_options, self.report.warnings))
        drawn = sections(replace(self.report, notes=notes, warnings=warnings), options.max_width)
        parts = [console.render_lines(drawn[title], options) for title in ORDER if title in drawn]
        spaced = sum(len(lines) + 1 for lines in parts) <= options.max_height
        for lines in parts:
            if spaced or options.max_height >= ROOMY:
                yield Text()
            yield SegmentLines(lines, new_lines=True)


@dataclass(frozen=True)
class UnreadablePicture:
    problem: Unreadable

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        problem = self.problem
        cause = visible(without_options(problem.cause))
        line = Text(join_sentences(cause, problem.advice))
        line.stylize("bad", 0, len(cause))
        yield line
        if problem.rows:
            yield Text()
            yield from _table([problem.headings, *problem.rows], options.max_width)


def _table(rows: list[list[str]], width: int) -> Iterator[Text]:
    """The first row is the heading. Wide columns are cut first, and then the last are left out."""
    most = max(1, (width + 2) // 4)
    cells = [[visible(cell) for cell in row[:most]] for row in rows]
    sizes = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    while sum(sizes) + 2 * (len(sizes) - 1) > width and len(sizes) > 1:
        if max(sizes) > NARROWEST:
            sizes[sizes.index(max(sizes))] -= 1
        else:
            sizes.pop()
    for row in cells:
        pairs = zip(row, sizes, strict=False)
        line = "  ".join(set_cell_size(fit(cell, size), size) for cell, size in pairs)
        yield Text(line, "accent.bold" if row is cells[0] else "", no_wrap=True)
