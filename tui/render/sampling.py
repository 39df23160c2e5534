"""One draw: the distribution through temperature, top-k and top-p, and where the number fell."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.style import Style
from rich.text import Text

from nlplab.engine.decoding.sampling import Distribution, Sampled, Sampling, distribution
from nlplab.engine.messages import _, pgettext
from nlplab.engine.nn.softmax import Floats
from nlplab.tui.render.canvas import Canvas, Drawing, bar, fit
from nlplab.tui.render.text import percent
from nlplab.tui.render.theme import is_plain

MAX_LABEL = 16
NUMBER_WIDTH = 6
SLIDER_WIDTH = 24
TRACED_ROWS = 5
STRIP_HEIGHT = 2


@dataclass(frozen=True)
class Knob:
    field: str  # of `Sampling`
    name: str
    notches: tuple[float, ...]  # from the fewest choices to the most
    off: float | None = None

    def value(self, sampling: Sampling) -> float:
        return float(getattr(sampling, self.field))

    def notch(self, sampling: Sampling) -> int:
        return int(np.abs(np.subtract(self.notches, self.value(sampling))).argmin())

    def set(self, sampling: Sampling, notch: int) -> Sampling:
        change: dict[str, Any] = {self.field: self.notches[notch]}
        return replace(sampling, **change)

    def label(self, sampling: Sampling) -> str:
        value = self.value(sampling)
        shown = pgettext("setting", "off") if value == self.off else f"{value:g}"
        return f"{self.name} {shown}"


TEMPERATURE = Knob("temperature", _("temperature"), (0, 0.2, 0.4, 0.6, 0.8, 1, 1.2, 1.5, 2, 3, 5))
TOP_K = Knob("top_k", "top-k", (1, 2, 3, 5, 10, 40, 0), off=0)
TOP_P = Knob("top_p", "top-p", (0.2, 0.5, 0.7, 0.8, 0.9, 0.95, 1), off=1)
KNOBS = (TEMPERATURE, TOP_K, TOP_P)


@dataclass(frozen=True)
class Layout:
    left: int  # where the first stage's column starts
    column: int  # the width of each
    top: int  # the first candidate's line
    ranks: list[int]  # of the candidates that have a line
    rest: bool  # whether a line sums up the others
    slider: int  # its width; 0 if there are none

    @property
    def strip(self) -> int:
        """The line that the probabilities are laid along."""
        return self.top + len(self.ranks) + self.rest + 1


@dataclass(frozen=True)
class DrawPicture(Drawing):
    stages: Distribution
    sampling: Sampling
    label: Callable[[int], str]
    token: int | None = None  # None before the draw
    random_number: float | None = None
    rows: int | None = None  # for printing: so many candidates, and no sliders

    @cached_property
    def rank(self) -> int | None:
        return None if self.token is None else self.stages.rank_of(self.token)

    @cached_property
    def possible(self) -> int:
        return int(np.count_nonzero(self.stages.model))

    @property
    def _columns(self) -> list[Floats]:
        stages = self.stages
        return [stages.model, stages.tempered, stages.after_top_k, stages.after_top_p]

    def layout(self, width: int, height: int) -> Layout:
        sliders = self.rows is None and height >= 8
        top = 1 + sliders
        room = self.rows + 1 if self.rows else max(1, height - top - STRIP_HEIGHT)
        rest = self.possible > room > 2
        ranks = list(range(min(self.possible, room - rest)))
        if self.rank is not None and self.rank not in ranks:
            ranks[-1] = self.rank
        left = 2 + min(MAX_LABEL, max(12, width // 7))
        column = max(NUMBER_WIDTH, (width - left) // 4)
        return Layout(left, column, top, ranks, rest, min(SLIDER_WIDTH, column - 2) * sliders)

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        layout = self.layout(width, height)
        canvas = Canvas(width, layout.strip + 1)
        self._draw_headings(canvas, layout)
        shares = np.array([column[layout.ranks] for column in self._columns]).T
        others = np.array([np.delete(column, layout.ranks).sum() for column in self._columns])
        scale = 1 / (shares.max() or 1)  # the longest bar fills its column
        for row, rank in enumerate(layout.ranks):
            y, drawn = layout.top + row, rank == self.rank
            place = f" #{rank + 1:,}" if rank >= len(layout.ranks) else ""
            label = fit(self._label_of(rank), layout.left - 3 - len(place))
            canvas.put(0, y, "▸" if drawn else "", "gold.bold")
            canvas.put(canvas.put(2, y, label, "gold.bold" if drawn else "text"), y, place, "muted")
            self._draw_bars(canvas, layout, y, shares[row], scale, "gold" if drawn else "accent")
        if layout.rest:  # figures alone: together they would dwarf the others
            y = layout.top + len(layout.ranks)
            canvas.put(2, y, _("{count:,} more", count=self.possible - len(layout.ranks)), "muted")
            self._draw_bars(canvas, layout, y, others, 0, "muted")
        self._draw_strip(canvas, layout.strip, console)
        return canvas

    def _label_of(self, rank: int) -> str:
        return self.label(int(self.stages.tokens[rank]))

    def _draw_headings(self, canvas: Canvas, layout: Layout) -> None:
        canvas.put(2, 0, _("next token"), "muted")
        canvas.put(layout.left, 0, _("model"), "text")
        for number, knob in enumerate(KNOBS, 1):
            x, label = layout.left + number * layout.column, knob.label(self.sampling)
            if cell_len(label) >= layout.column:
                label = label.replace("temperature", "temp.")
            canvas.put(x, 0, label, "muted" if knob.value(self.sampling) == knob.off else "text")
            if layout.slider:
                share = knob.notch(self.sampling) / (len(knob.notches) - 1)
                canvas.put(x, 1, "─" * layout.slider, "faint")
                canvas.put(x, 1, "━" * round(share * (layout.slider - 1)) + "●", "violet")

    def _draw_bars(
        self, canvas: Canvas, layout: Layout, y: int, shares: Floats, scale: float, ink: str
    ) -> None:
        """A stage that changes nothing is faint, and what a stage cuts is crossed out there."""
        columns, room = self._columns, layout.column - NUMBER_WIDTH - 1
        for number, share in enumerate(shares):
            x = layout.left + number * layout.column
            idle = number > 0 and columns[number] is columns[number - 1]
            if share:
                filled = (bar(share * scale, room) or "▏") + " " if scale else ""
                end = canvas.put(x, y, filled, "faint" if idle else ink)
                canvas.put(end, y, percent(share), "text" if scale and not idle else "muted")
            elif number and shares[number - 1]:
                canvas.put(x, y, _("✕ cut"), "bad")
            else:
                canvas.put(x, y, "·", "faint")

    def _ranks_along(self, width: int) -> list[int]:
        """For each cell from 0 to 1, the token that a random number there would draw."""
        ends = np.cumsum(self.stages.after_top_p)
        numbers = (np.arange(width) + 0.5) / width
        if self.random_number is not None:
            numbers[int(self.random_number * width)] = self.random_number
        return list(np.searchsorted(ends, numbers * ends[-1], side="right").tolist())

    def _draw_strip(self, canvas: Canvas, y: int, console: Console) -> None:
        width, x = max(1, canvas.width - 4), 2
        canvas.put(0, y, "0", "muted")
        canvas.put(canvas.width - 1, y, "1", "muted")
        for rank, cells in groupby(self._ranks_along(width)):
            size = len(list(cells))
            role = "gold" if rank == self.rank else ("accent", "violet")[rank % 2]
            if size == 1:  # narrower than a cell, most likely
                canvas.put(x, y, "█" if rank == self.rank else "░", role)
            elif is_plain(console):
                fill = "█" if rank == self.rank else "─"
                canvas.put(x, y, "├" + _centred(self._label_of(rank), size - 1, fill), role)
            else:
                ink = console.get_style(role) + Style(reverse=True)
                canvas.put(x, y, _centred(self._label_of(rank), size, " "), ink)
            x += size
        if self.random_number is not None:
            x, words = (
                2 + int(self.random_number * width),
                _("random {number:.3f}", number=self.random_number),
            )
            canvas.put(x, y - 1, "▼", "gold.bold")
            canvas.put(x + 2 if x < width / 2 else x - cell_len(words) - 1, y - 1, words, "gold")

    def token_under(self, x: int, y: int, width: int, height: int) -> int | None:
        layout = self.layout(width, height)
        if 0 <= y - layout.top < len(layout.ranks):
            return int(self.stages.tokens[layout.ranks[y - layout.top]])
        if y == layout.strip and 2 <= x < width - 2:
            return int(self.stages.tokens[self._ranks_along(width - 4)[x - 2]])
        return None

    def notch_under(self, x: int, y: int, width: int, height: int) -> tuple[Knob, int] | None:
        layout = self.layout(width, height)
        number, along = divmod(x - layout.left, layout.column)
        if not (layout.slider and y == 1 and 1 <= number <= len(KNOBS)):
            return None
        knob = KNOBS[number - 1]
        return knob, round(min(1, along / (layout.slider - 1)) * (len(knob.notches) - 1))


def _centred(label: str, width: int, fill: str) -> str:
    label = fit(label, width) if width > 3 or cell_len(label) <= width else ""
    spare = width - cell_len(label)
    return fill * (spare // 2) + label + fill * (spare - spare // 2)


def traced_draw(
    sampled: Sampled, label: Callable[[int, Sequence[int]], str], index: int
) -> RenderableType:
    """`label` is given a token and the new ones before it."""
    draw, before = sampled.draws[index], sampled.tokens[:index]

    def label_here(token: int) -> str:
        if token == draw.token:  # what follows tells which character it begins
            return draw.label
        return label(token, before)

    stages = distribution(draw.logits, sampled.sampling)
    return Group(
        Text.assemble(
            (_("token {number}  ", number=index + 1), "muted"), (fit(draw.label, 40), "gold.bold")
        ),
        DrawPicture(
            stages, sampled.sampling, label_here, draw.token, draw.random_number, TRACED_ROWS
        ),
    )


def whole_trace(sampled: Sampled, label: Callable[[int, Sequence[int]], str]) -> RenderableType:
    """Every draw, for printing."""
    draws = (traced_draw(sampled, label, index) for index in range(len(sampled.draws)))
    return Group(*(Group(draw, Text()) for draw in draws))
