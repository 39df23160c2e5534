"""A labelled grid of numbers as colours. It scrolls under its labels to follow a cursor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.style import Style

from nlplab.engine.inspect.attention_map import Flags, Floats
from nlplab.engine.messages import pgettext
from nlplab.tui.render.canvas import Canvas, Drawing, Ink, fit
from nlplab.tui.render.theme import HEAT_LEVELS, heat_shade, heat_style, is_plain

Cell = tuple[int, int]  # row, column
MASKED = "╱"
MAX_LABEL = 14
RULER_STEP = 8
NUMBER_WIDTH = 4  # a cell this wide has room for its number


@dataclass(frozen=True)
class Layout:
    left: int
    top: int  # also the number of lines over which the column labels are staggered
    cell_width: int
    cell_height: int
    rows: range
    columns: range
    gutter: int

    def cell_at(self, x: int, y: int) -> Cell | None:
        row = self.rows.start + (y - self.top) // self.cell_height
        column = self.columns.start + (x - self.left) // self.cell_width
        return (row, column) if row in self.rows and column in self.columns else None


@dataclass(frozen=True)
class Meaning:
    """For the axes and the colour bar of a figure."""

    rows: str = pgettext("axis", "row")
    columns: str = pgettext("axis", "column")
    values: str = pgettext("axis", "value")


@dataclass(frozen=True)
class Heatmap(Drawing):
    values: Floats  # (rows, columns)
    rows: Sequence[str]
    columns: Sequence[str]
    masked: Flags | None = None
    low: float = 0.0
    high: float = 1.0
    cursor: Cell | None = None
    origin: Cell = (0, 0)  # the first cell shown, unless the cursor needs it to move
    marked: Flags | None = None  # cells to point out, such as those that differ from another map's
    centred: bool = False
    meaning: Meaning = Meaning()

    @cached_property
    def _label_widths(self) -> tuple[int, int]:
        def widest(labels: Sequence[str]) -> int:
            return max((cell_len(fit(label, MAX_LABEL)) for label in labels), default=0)

        return widest(self.rows), 0 if self._ruled else widest(self.columns)

    @cached_property
    def _ruled(self) -> bool:
        """Many columns that are only numbered from 1 get a ruler, and may be narrow."""
        count = len(self.columns)
        return count > 2 * RULER_STEP and list(self.columns) == [str(n + 1) for n in range(count)]

    def layout(self, width: int, height: int) -> Layout:
        row_count, column_count = self.values.shape
        gutter, label = min(self._label_widths[0], width // 4) + 1, self._label_widths[1] + 1
        room = max(2, width - gutter - 1)
        narrowest = 2 if label > 1 else 1
        cell = max(narrowest, min(room // max(1, column_count), max(label, NUMBER_WIDTH + 1), 9))
        top = (
            min(-(-label // cell), max(2 + (cell < 3), min(5, height - row_count)))
            if label > 1
            else 1
        )
        # Cells are about twice as tall as wide, so wide ones may have more lines.
        cell_height = max(1, min((height - top) // max(1, row_count), cell // 2, 3))
        cursor = self.cursor or (None, None)
        rows = window(row_count, (height - top) // cell_height, self.origin[0], cursor[0])
        columns = window(column_count, room // cell, self.origin[1], cursor[1])
        margin = (room - len(columns) * cell) // 2 if self.centred else 0
        return Layout(gutter + margin, top, cell, cell_height, rows, columns, gutter)

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        return self.paint(self.layout(width, height), width, is_plain(console))

    def paint(self, layout: Layout, width: int, plain: bool) -> Canvas:
        canvas = Canvas(width, layout.top + len(layout.rows) * layout.cell_height)
        self._draw_labels(canvas, layout)
        span = slice(layout.columns.start, layout.columns.stop)
        count = min(len(layout.columns), max(0, width - layout.left) // layout.cell_width)
        for index, row in enumerate(layout.rows):
            levels = heat_levels(self.values[row, span], self.low, self.high).tolist()
            for line in range(layout.cell_height):
                y = layout.top + index * layout.cell_height + line
                middle = line == (layout.cell_height - 1) // 2
                for at, column in enumerate(layout.columns[:count]):
                    text, ink = self._cell(
                        row, column, levels[at], layout.cell_width, middle, plain
                    )
                    x = layout.left + at * layout.cell_width
                    canvas.glyphs[y][x : x + len(text)] = text
                    canvas.inks[y][x : x + len(text)] = [ink] * len(text)
        return canvas

    def _cell(
        self, row: int, column: int, level: int, width: int, middle: bool, plain: bool
    ) -> tuple[str, Ink]:
        ink: Ink
        if self.masked is not None and self.masked[row, column]:
            fill, ink, number = MASKED, "faint", ""
        else:
            fill, ink = (heat_shade(level), "") if plain else (" ", heat_style(level))
            worth_reading = middle and width >= NUMBER_WIDTH and level > 1 and not plain
            number = short_number(self.values[row, column]) if worth_reading else ""
            if plain and middle and fill == " ":
                number = "·"
            if middle and self.marked is not None and self.marked[row, column]:
                number = "≠" + number
        text = number.center(width, fill)[:width]
        if (row, column) == self.cursor:
            if len(number) > width - 2 and width >= NUMBER_WIDTH:  # brackets would cover a part
                return text, "selected"
            text = f"[{number.center(width - 2, fill)[: width - 2]}]" if width > 1 else "+"
            ink = _cursor_style(level) if isinstance(ink, Style) else "selected"
        return text, ink

    def _draw_labels(self, canvas: Canvas, layout: Layout) -> None:
        at_row, at_column = self.cursor or (None, None)
        for index, row in enumerate(layout.rows):
            y = layout.top + index * layout.cell_height + (layout.cell_height - 1) // 2
            ink = "selected" if row == at_row else "text"
            canvas.put_right(layout.left - 1, y, fit(self.rows[row], layout.gutter - 1), ink)
        for index, column in enumerate(layout.columns):
            if self._ruled:
                if column % RULER_STEP == 0:
                    x = layout.left + index * layout.cell_width
                    canvas.put(x, 0, self.columns[column], "muted")
                continue
            x, y = layout.left + index * layout.cell_width, layout.top - 1 - column % layout.top
            room = layout.top * layout.cell_width
            label = fit(self.columns[column], min(max(2, room - 1), canvas.width - x))
            x += max(0, layout.cell_width - cell_len(label)) // 2
            canvas.put(x, y, label, "selected" if column == at_column else "text")
        right = layout.left + len(layout.columns) * layout.cell_width
        more = (
            (layout.rows.start > 0, right, layout.top, "▲"),
            (layout.rows.stop < len(self.rows), right, canvas.height - 1, "▼"),
            (layout.columns.start > 0, layout.left - 1, max(0, layout.top - 1), "◀"),
            (layout.columns.stop < len(self.columns), right, max(0, layout.top - 1), "▶"),
        )
        for beyond, x, y, arrow in more:
            if beyond:
                canvas.put(x, y, arrow, "warm")


@dataclass(frozen=True)
class Whole:
    """A heatmap for printing: every row, and as many bands of columns as it takes."""

    heatmap: Heatmap
    label_lines: int = 5

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Canvas]:
        width, (rows, columns) = options.max_width, self.heatmap.values.shape
        layout = replace(self.heatmap.layout(width, rows + self.label_lines), cell_height=1)
        for start in range(0, columns, max(1, len(layout.columns))):
            band = range(start, min(columns, start + len(layout.columns)))
            yield self.heatmap.paint(replace(layout, columns=band), width, is_plain(console))


def window(count: int, room: int, start: int, cursor: int | None) -> range:
    """`room` of `count` items from about `start`, moved as little as it takes to hold `cursor`."""
    room = max(1, room)
    if cursor is not None:
        start = max(min(start, cursor), cursor - room + 1)
    start = max(0, min(start, count - room))
    return range(start, min(count, start + room))


def heat_levels(values: Floats, low: float = 0.0, high: float = 1.0) -> NDArray[np.int64]:
    shares = np.nan_to_num((values - low) / ((high - low) or 1)).clip(0, 1)
    return np.asarray(np.minimum(shares * HEAT_LEVELS, HEAT_LEVELS - 1).astype(int))


def short_number(value: float) -> str:
    """Three or four characters: .85, -.32, 1.0, 12."""
    if abs(value) < 0.995:
        return f"{value:.2f}".replace("0.", ".")
    return f"{value:.{int(abs(value) < 9.95)}f}"


@cache
def _cursor_style(level: int) -> Style:
    return heat_style(level) + Style(bold=True)
