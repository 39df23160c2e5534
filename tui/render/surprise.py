"""A text, with each token coloured by its loss."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.style import Style
from rich.text import Text

from nlplab.engine.data.subwords import shown
from nlplab.engine.inspect.next_token import Surprise, Surprised
from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.canvas import Canvas, Drawing, Ink, bar, fit
from nlplab.tui.render.prose import Line, Run, line_of, put_line, token_at, wrap
from nlplab.tui.render.text import percent, with_breaks_shown
from nlplab.tui.render.theme import TINTS, is_plain, tint

HEIGHTS = " ▁▂▃▄▅▆▇█"
MAX_LABEL = 12


def label_of(part: Surprised) -> str:
    return fit(with_breaks_shown(shown(part.text)), MAX_LABEL)


def most_surprising(surprise: Surprise) -> list[int]:
    scored = [at for at, part in enumerate(surprise.parts) if part.loss is not None]
    return sorted(scored, key=lambda at: -(surprise.parts[at].loss or 0))


def reading(part: Surprised) -> Text:
    line = Text.assemble((label_of(part), "gold.bold"), "  ", no_wrap=True, overflow="ellipsis")
    if part.loss is None:
        return line + Text(_("comes first, so nothing predicts it"), "muted")
    line.append(_("loss {loss:.2f}", loss=part.loss))
    line.append(f" = −ln {percent(math.exp(-part.loss))}", "muted")
    if part.tokens > 1:
        line.append(_(", over {count} tokens", count=part.tokens), "muted")
    if part.expected:
        line.append(_("   likeliest was "), "muted")
        line.append(fit(part.expected.label, MAX_LABEL), "good.bold")
        line.append(f" {percent(part.expected.probability)}", "muted")
    return line


class Page(NamedTuple):
    lines: list[Line]
    line_height: int  # with its bars
    number: int
    of: int

    def part_under(self, x: int, y: int) -> int | None:
        row = y // self.line_height
        return token_at(self.lines[row], x) if row < len(self.lines) else None


@dataclass(frozen=True)
class SurprisePicture(Drawing):
    """Where there is room, or no colour, a bar over each token shows its loss too."""

    surprise: Surprise
    cursor: int | None = None

    @cached_property
    def _texts(self) -> tuple[str, ...]:
        return tuple(part.text for part in self.surprise.parts)

    def lines(self, width: int) -> list[Line]:
        return wrap(self._texts, width)

    def page(self, width: int, height: int, plain: bool) -> Page:
        """The one that the cursor is on."""
        lines = self.lines(max(1, width))
        each = max(1 + plain, min(5, height // len(lines)))
        room = max(1, height // each)
        number = line_of(lines, self.cursor or 0) // room
        return Page(lines[number * room :][:room], each, number + 1, math.ceil(len(lines) / room))

    def _share(self, at: int) -> float:
        return min(1, (self.surprise.parts[at].loss or 0) / self.surprise.uniform_loss)

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        def ink_of(at: int) -> Ink:
            if at == self.cursor:
                return console.get_style("gold.bold") + Style(reverse=True)
            return "" if is_plain(console) else tint("surprise", self._share(at))

        lines, each, _, _ = self.page(width, height, is_plain(console))
        # With colour, a blank line stays between one line's text and the next one's bars.
        rows, bars = (max(1, each - 2), "muted") if is_plain(console) else (each - 2, "faint")
        canvas = Canvas(width, len(lines) * each)
        for number, line in enumerate(lines):
            y = number * each + each - 1
            put_line(canvas, 0, y, line, ink_of)
            for run in line:
                self._draw_bar(canvas, run, y, rows, "gold" if run.token == self.cursor else bars)
        return canvas

    def _draw_bar(self, canvas: Canvas, run: Run, y: int, rows: int, ink: str) -> None:
        size = cell_len(run.text.lstrip(" ") or run.text)
        eighths = round(self._share(run.token) * 8 * rows)
        for row in range(rows):
            glyph = HEIGHTS[max(0, min(8, eighths - 8 * row))]
            canvas.put(run.x + run.width - size, y - 1 - row, glyph * size, ink)


@dataclass(frozen=True)
class Scale(Drawing):
    highest: float

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas, steps = Canvas(width, 1), len(TINTS["surprise"][0])
        x = canvas.put(0, 0, _("Each token's loss, from 0 (foreseen) "), "muted")
        for step in range(steps):
            if is_plain(console):
                x = canvas.put(x, 0, HEIGHTS[step + 2] * 2)
            else:
                x = canvas.put(x, 0, "  ", tint("surprise", (step + 0.5) / steps))
        canvas.put(x, 0, _(" to {highest:.1f} (a blind guess)", highest=self.highest), "muted")
        return canvas


@dataclass(frozen=True)
class MostSurprising(Drawing):
    surprise: Surprise
    cursor: int

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        places = most_surprising(self.surprise)[: max(0, height - 1)]
        canvas, expected = Canvas(width, len(places) + 1), width - MAX_LABEL - 6
        canvas.put(MAX_LABEL + 2, 0, pgettext("metric", "loss"), "muted")
        canvas.put(expected, 0, _("likeliest was"), "muted")
        highest = max((self.surprise.parts[at].loss or 0 for at in places), default=0) or 1
        for y, at in enumerate(places, 1):
            part, loss = self.surprise.parts[at], self.surprise.parts[at].loss or 0
            canvas.put(0, y, label_of(part), "gold.bold" if at == self.cursor else "text")
            canvas.put_right(MAX_LABEL + 6, y, f"{loss:.1f}", "text")
            canvas.put(MAX_LABEL + 7, y, bar(loss / highest, expected - MAX_LABEL - 9), "bad")
            if part.expected:
                canvas.put(expected, y, fit(part.expected.label, MAX_LABEL), "good")
                canvas.put_right(width, y, percent(part.expected.probability), "muted")
        return canvas
