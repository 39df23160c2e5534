"""Curves in braille dots. Each column shows its points' whole range, so no spike is lost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rich.cells import cell_len
from rich.console import Console

from nlplab.engine.messages import _
from nlplab.tui.render.canvas import Canvas, Drawing
from nlplab.tui.render.text import compact
from nlplab.tui.render.theme import has_braille, is_plain

Floats = NDArray[np.float64]

GUTTER = 6  # for the y labels and the axis
_DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])


def smoothed(values: Floats, window: int) -> Floats:
    """A trailing mean. It never looks ahead, so a point stays put as the curve grows.

    The window opens gradually: a full one would blur the steep start.
    """
    level = float(values[0]) if len(values) else 0.0  # a constant then has no rounding errors
    sums = np.concatenate([[0], np.cumsum(values - level)])
    index = np.arange(1, min(len(values), 12 * window) + 1)
    size = np.minimum(window, index // 12 + 1)
    opening, rest = (sums[index] - sums[index - size]) / size, sums[len(index) + 1 :]
    later = (rest - sums[len(index) + 1 - window :][: len(rest)]) / window
    return np.asarray(np.append(opening, later) + level)


@dataclass(frozen=True)
class Series:
    ys: ArrayLike
    xs: ArrayLike | None = None  # ascending; by default 1, 2, 3, ...
    ink: str = "accent"
    smooth: int = 1  # above 1, a trailing mean is drawn over a faint band of the raw values
    marker: str = ""  # drawn on every point
    band: bool = True
    line: bool = True
    name: str = ""  # for a figure's legend

    def copy(self) -> "Series":
        """As it is now. A live run's arrays go on growing."""
        xs = None if self.xs is None else np.array(self.xs, float)
        return replace(self, ys=np.array(self.ys, float), xs=xs)

    def points(self) -> tuple[Floats, Floats, float | None]:
        """The finite points, and the x of the first other one."""
        ys = np.array(self.ys, float)
        xs = np.arange(1.0, len(ys) + 1) if self.xs is None else np.array(self.xs, float)
        finite = np.isfinite(ys)
        if finite.all():
            return xs, ys, None
        return xs[finite], ys[finite], float(xs[finite.argmin()])


@dataclass(frozen=True)
class Curve(Drawing):
    series: Sequence[Series]
    log: bool = False
    x_end: float = 0  # leaves room for what is still to come
    ticks: Sequence[float] = ()  # marked on the x axis
    cursor: float | None = None
    x_unit: str = ""  # in English, by which a figure names its axis
    height: int | None = None
    x_start: float = 0
    y_name: str = ""  # for a figure's axis
    x_name: str = ""  # likewise, where it is not time
    y_spans: Sequence[float] = ()  # values that the y axis reaches, so that it holds still

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas = Canvas(width, self.height or height)
        columns, rows = width - GUTTER, canvas.height - 1
        if columns < 2 or rows < 1:
            return canvas
        raw = [series.points() for series in self.series]
        means = [
            smoothed(ys, s.smooth) if s.smooth > 1 else ys
            for s, (_, ys, _) in zip(self.series, raw, strict=True)
        ]
        # The top is the highest raw value, so that spikes show; dips below the lines are clipped.
        values = np.concatenate([self.y_spans, *means, [ys.max() for _, ys, _ in raw if len(ys)]])
        floor = values[values > 0].min(initial=np.inf)
        log = self.log and floor < np.inf
        low, high = (floor if log else values.min(), values.max()) if len(values) else (0.0, 1.0)
        plot = _Plot(columns, rows, self.x_start, self.last_x(), low, high, log)
        self._draw_axes(canvas, plot, labelled=len(values) > 0)
        drawn = list(zip(self.series, raw, strict=True))
        for series, (xs, ys, _bad) in drawn:
            if series.smooth > 1 and series.band and not is_plain(console):
                plot.trace(canvas, xs, ys, "faint")
        for (series, (xs, _raw, _bad)), ys in zip(drawn[::-1], means[::-1], strict=True):
            if series.line:  # a cell has one colour, and the first line wins it
                plot.trace(canvas, xs, ys, series.ink)
        for series, (xs, ys, bad) in drawn:
            for x, y in zip(xs, ys, strict=True) if series.marker else ():
                canvas.put(plot.column(x), int(plot.dot_rows(y)) // 4, series.marker, series.ink)
            if bad is not None:
                _mark_not_finite(canvas, plot.column(bad), bad)
        return canvas

    def last_x(self) -> float:
        ends = [np.size(s.ys) if s.xs is None else np.max(s.xs, initial=0) for s in self.series]
        return float(max([self.x_end, self.x_start + 1e-9, *ends]))

    def x_at(self, column: int, width: int) -> float:
        """The x under a column of the picture, for the mouse."""
        share = (column - GUTTER) / max(1, width - GUTTER - 1)
        return self.x_start + min(1, max(0, share)) * (self.last_x() - self.x_start)

    def _draw_axes(self, canvas: Canvas, plot: "_Plot", labelled: bool) -> None:
        axis = plot.rows
        gaps = max(1, (plot.rows - 1) // 3)
        marked = {round(i * (plot.rows - 1) / gaps) for i in range(gaps + 1)} if labelled else ()
        for row in range(plot.rows):
            canvas.put(GUTTER - 1, row, "┤" if row in marked else "│", "faint")
            if row in marked:
                value = plot.value_at(1 - row / max(1, plot.rows - 1))
                canvas.put_right(GUTTER - 1, row, _label(value), "muted")
        canvas.put(GUTTER - 1, axis, "└" + "─" * plot.columns, "faint")
        for tick in self.ticks:
            canvas.put(plot.column(tick), axis, "┴", "muted")
        if self.cursor is not None:
            for row in range(plot.rows):
                canvas.put(plot.column(self.cursor), row, "│", "violet")
            canvas.put(plot.column(self.cursor), axis, "▲", "violet.bold")
        if labelled:
            canvas.put_right(GUTTER - 1, axis, f"{compact(plot.start)} ", "muted")
            canvas.put_right(canvas.width, axis, f" {compact(plot.end)}{_(self.x_unit)}", "muted")


def _mark_not_finite(canvas: Canvas, column: int, step: float) -> None:
    """The words stand on the side that has more room, so that they never cover the axis."""
    before, after = column - GUTTER, canvas.width - column - 1
    words = _("not finite at {step:,.0f}", step=step)
    if cell_len(words) >= max(before, after):
        words = f"{step:,.0f}"
    if before > after:
        canvas.put_right(column + 1, 0, f"{words} ✕", "bad.bold")
    else:
        canvas.put(column, 0, f"✕ {words}", "bad.bold")


def _label(value: float) -> str:
    texts = compact(float(f"{value:.2g}") if abs(value) < 1 else value), f"{value:.0e}"
    return next((text for text in texts if len(text) < GUTTER), texts[-1]).replace("e-0", "e-")


def _outline(columns: NDArray[np.int64], ys: Floats) -> tuple[NDArray[np.int64], Floats]:
    """Of the points in a column, only the first, lowest, highest and last can be seen."""
    first = np.append(0, np.flatnonzero(columns[1:] != columns[:-1]) + 1)
    last = np.append(first[1:], len(ys)) - 1
    kept = ys[first], np.minimum.reduceat(ys, first), np.maximum.reduceat(ys, first), ys[last]
    return np.repeat(columns[first], len(kept)), np.column_stack(kept).ravel()


@dataclass(frozen=True)
class _Plot:
    """From data to cells, each of which is 2 dots wide and 4 high."""

    columns: int
    rows: int
    start: float
    end: float
    low: float
    high: float
    log: bool

    def value_at(self, share: float) -> float:
        if self.log:
            return float(self.low * (self.high / self.low) ** share)
        return self.low + (self.high - self.low) * share

    def dot_columns(self, xs: Floats | float) -> NDArray[np.int64]:
        share = np.clip((xs - self.start) / (self.end - self.start), 0, 1)
        return np.asarray(np.rint(share * (2 * self.columns - 1)), np.int64)

    def dot_rows(self, ys: Floats | float) -> Floats:
        scale = np.log if self.log else np.positive
        low, high = scale(self.low), scale(self.high)
        share = (high - scale(np.clip(ys, self.low, self.high))) / (high - low or 1)
        return np.asarray(np.rint(share * (4 * self.rows - 1)))

    def column(self, x: float) -> int:
        return GUTTER + int(self.dot_columns(x)) // 2

    def trace(self, canvas: Canvas, xs: Floats, ys: Floats, ink: str) -> None:
        if not len(xs):
            return
        across, ys = _outline(self.dot_columns(xs), ys)
        down = self.dot_rows(ys)
        span = np.arange(across.min(), across.max() + 1)
        # From where the line leaves the column before, to where it leaves this one...
        leaving = np.rint(np.interp(span, across, down))
        entering = np.concatenate([leaving[:1], leaving[:-1]])
        entering += np.sign(leaving - entering)
        top, bottom = np.full(2 * self.columns, np.inf), np.full(2 * self.columns, -np.inf)
        top[span], bottom[span] = np.minimum(entering, leaving), np.maximum(entering, leaving)
        # ...and through every point in it.
        np.minimum.at(top, across, down)
        np.maximum.at(bottom, across, down)
        dot_row = np.arange(4 * self.rows)[:, None]
        dots = ((top <= dot_row) & (dot_row <= bottom)).reshape(self.rows, 4, self.columns, 2)
        cells = (dots * _DOT_BITS[:, None]).sum(axis=(1, 3))
        braille = has_braille()
        for row, column in np.argwhere(cells).tolist():
            glyph = chr(0x2800 + cells[row, column]) if braille else "·"
            canvas.put(GUTTER + column, row, glyph, ink)
