"""A text, with each token coloured by its loss."""

import math
from dataclasses import dataclass
from functools import cached_property

from rich.cells import cell_len
from rich.console import Console
from rich.style import Style
from rich.text import Text

from nlplab.engine.data.subwords import shown
from nlplab.engine.inspect.next_token import Surprise, Surprised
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
        return line + Text("comes first, so nothing predicts it", "muted")
    line.append(f"loss {part.loss:.2f}")
    line.append(f" = −ln {percent(math.exp(-part.loss))}", "muted")
    if part.tokens > 1:
        line.append(f", over {part.tokens} tokens", "muted")
    if part.expected:
        line.append("   likeliest was ", "muted")
        line.append(fit(part.expected.label, MAX_LABEL), "good.bold")
        line.append(f" {percent(part.expected.probability)}", "muted")
    return line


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

    def _page(self, width: int, height: int, plain: bool) -> tuple[list[Line], int]:
        """The lines on the cursor's page, and the height of each with its bars."""
        lines = self.lines(width)
        each = max(1 + plain, min(5, height // len(lines)))
        room = max(1, height // each)
        at = line_of(lines, self.cursor or 0)
        return lines[at - at % room :][:room], each

    def part_under(self, x: int, y: int, width: int, height: int, plain: bool) -> int | None:
        lines, each = self._page(width, height, plain)
        return token_at(lines[y // each], x) if y // each < len(lines) else None

    def _share(self, at: int) -> float:
        return min(1, (self.surprise.parts[at].loss or 0) / self.surprise.uniform_loss)

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        def ink_of(at: int) -> Ink:
            if at == self.cursor:
                return console.get_style("gold.bold") + Style(reverse=True)
            return "" if is_plain(console) else tint("surprise", self._share(at))

        lines, each = self._page(width, height, is_plain(console))
        canvas = Canvas(width, len(lines) * each)
        for number, line in enumerate(lines):
            y = number * each + each - 1
            put_line(canvas, 0, y, line, ink_of)
            for run in line:
                self._draw_bar(canvas, run, y, rows=min(each - 1, max(1, each - 2)))
        return canvas

    def _draw_bar(self, canvas: Canvas, run: Run, y: int, rows: int) -> None:
        size = cell_len(run.text.lstrip(" ") or run.text)
        eighths = round(self._share(run.token) * 8 * rows)
        for row in range(rows):
            glyph = HEIGHTS[max(0, min(8, eighths - 8 * row))]
            ink = "gold" if run.token == self.cursor else "faint"
            canvas.put(run.x + run.width - size, y - 1 - row, glyph * size, ink)


@dataclass(frozen=True)
class Scale(Drawing):
    highest: float

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas, steps = Canvas(width, 1), len(TINTS["surprise"][0])
        x = canvas.put(0, 0, "Each token's loss, from 0 (foreseen) ", "muted")
        for step in range(steps):
            if is_plain(console):
                x = canvas.put(x, 0, HEIGHTS[step + 2] * 2)
            else:
                x = canvas.put(x, 0, "  ", tint("surprise", (step + 0.5) / steps))
        canvas.put(x, 0, f" to {self.highest:.1f} (a blind guess)", "muted")
        return canvas


@dataclass(frozen=True)
class MostSurprising(Drawing):
    surprise: Surprise
    cursor: int

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        places = most_surprising(self.surprise)[: max(0, height - 1)]
        canvas, expected = Canvas(width, len(places) + 1), width - MAX_LABEL - 6
        canvas.put(MAX_LABEL + 2, 0, "loss", "muted")
        canvas.put(expected, 0, "likeliest was", "muted")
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
