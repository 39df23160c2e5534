"""A grid of terminal cells to draw on, which knows that 我 is two cells wide."""

from collections.abc import Iterator
from itertools import groupby

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions
from rich.segment import Segment
from rich.style import Style

from nlplab.tui.render.text import visible

Ink = str | Style  # a role of the theme, or an exact style
EIGHTHS = " ▏▎▍▌▋▊▉"


def fit(text: str, width: int) -> str:
    """Made visible, and cut with an ellipsis if it is wider than `width` cells."""
    text = visible(text)
    if cell_len(text) <= width:
        return text
    return set_cell_size(text, width - 1).rstrip() + "…" if width > 0 else ""


def bar(share: float, width: int) -> str:
    """A bar that fills `share` of `width` cells, to an eighth of a cell."""
    full, part = divmod(round(min(1, share) * width * 8) if share > 0 else 0, 8)
    return "█" * full + EIGHTHS[part].strip()


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = max(0, width), max(0, height)
        # The right half of a wide character is held as an empty string.
        self.glyphs = [[" "] * self.width for _ in range(self.height)]
        self.inks: list[list[Ink]] = [[""] * self.width for _ in range(self.height)]

    def put(self, x: int, y: int, text: str, ink: Ink = "") -> int:
        """Write from (x, y), clipped at the edges. Returns the x after the text."""
        if len(text) == 1 and cell_len(text) == 1 and text.isprintable():
            self._set(x, y, text, 1, ink)
            return x + 1
        for glyph, size in _clusters(visible(text)):
            self._set(x, y, glyph, size, ink)
            x += size
        return x

    def put_right(self, end: int, y: int, text: str, ink: Ink = "") -> None:
        self.put(end - cell_len(visible(text)), y, text, ink)

    def put_centred(self, middle: int, y: int, text: str, ink: Ink = "") -> None:
        self.put(middle - (cell_len(visible(text)) - 1) // 2, y, text, ink)

    def at(self, x: int, y: int) -> str:
        return self.glyphs[y][x] if 0 <= x < self.width and 0 <= y < self.height else " "

    def paste(self, other: "Canvas", left: int, top: int) -> None:
        for y, (glyphs, inks) in enumerate(zip(other.glyphs, other.inks, strict=True), top):
            for x, (glyph, ink) in enumerate(zip(glyphs, inks, strict=True), left):
                if glyph and (glyph != " " or ink):
                    self._set(x, y, glyph, cell_len(glyph), ink)

    def _set(self, x: int, y: int, glyph: str, size: int, ink: Ink) -> None:
        if not (0 <= y < self.height and 0 <= x <= self.width - size):
            return
        row = self.glyphs[y]
        if row[x] == "":  # half of a wide character cannot stay
            row[x - 1] = " "
        if x + size < self.width and row[x + size] == "":
            row[x + size] = " "
        row[x : x + size] = [glyph] + [""] * (size - 1)
        self.inks[y][x : x + size] = [ink] * size

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        styles: dict[Ink, Style | None] = {"": None}
        for glyphs, inks in zip(self.glyphs, self.inks, strict=True):
            x = 0
            for ink, cells in groupby(inks):
                if ink not in styles:
                    styles[ink] = console.get_style(ink)
                end = x + len(list(cells))
                text = "".join(glyphs[x:end])
                yield Segment(text.rstrip() if end == self.width and not ink else text, styles[ink])
                x = end
            yield Segment.line()


def _clusters(text: str) -> list[tuple[str, int]]:
    """Characters with their widths. Accents and joined emoji stay with their first character."""
    if text.isascii():
        return [(letter, 1) for letter in text]
    clusters: list[str] = []
    for letter in text:
        if clusters and (cell_len(letter) == 0 or clusters[-1][-1] == "\u200d"):
            clusters[-1] += letter
        else:
            clusters.append(letter)
    return [(cluster, size) for cluster in clusters if (size := cell_len(cluster))]


class Drawing:
    """A renderable that draws itself for the room it is given. It may be taller, and scroll."""

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        raise NotImplementedError

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Canvas]:
        yield self.draw(options.max_width, options.height or options.max_height, console)
