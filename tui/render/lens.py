"""The logit lens: under each token, what every layer would predict to come after it."""

from dataclasses import dataclass
from functools import cached_property

from rich.cells import cell_len, set_cell_size
from rich.console import Console, Group, RenderableType
from rich.text import Text

from nlplab.engine.inspect.next_token import Lens, Prediction
from nlplab.tui.render.canvas import Canvas, Drawing, bar, fit
from nlplab.tui.render.heatmap import Cell, window
from nlplab.tui.render.text import percent
from nlplab.tui.render.theme import heat_level, heat_shade, is_plain, tint

GUTTER = 9
MAX_LABEL = 12
AGREES = "="  # where there is no colour to say it


def layer_name(layer: int) -> str:
    return f"layer {layer}" if layer else "embedded"


@dataclass(frozen=True)
class Band:
    """As many tokens as fit across, with their layers under them."""

    top: int
    lefts: dict[int, int]  # each token's column
    layers: range
    cell_height: int


@dataclass(frozen=True)
class LensPicture(Drawing):
    lens: Lens
    cursor: Cell | None = None  # layer, token. Without one it is drawn whole, for printing

    @cached_property
    def widths(self) -> list[int]:
        def widest(at: int, token: str) -> int:
            labels = [token, *(layer[at].label for layer in self.lens.layers)]
            return max(3, *(cell_len(fit(label, MAX_LABEL)) for label in labels)) + 2

        return [widest(at, token) for at, token in enumerate(self.lens.tokens)]

    def bands(self, width: int, height: int) -> list[Band]:
        columns: list[dict[int, int]] = []
        x = width
        for at, size in enumerate(self.widths):
            if x + size > width:
                columns.append({})
                x = GUTTER
            columns[-1][at] = x
            x += size
        count = len(self.lens.layers)
        layers, cell_height = range(count), 1
        if self.cursor:
            layer, token = self.cursor
            layers = window(count, height - 1, 0, layer)
            cell_height = max(1, min(3, ((height + 1) // len(columns) - 2) // count))
            held = next(number for number, lefts in enumerate(columns) if token in lefts)
            room = max(1, (height + 1) // (len(layers) * cell_height + 2))
            columns = columns[held - held % room :][:room]
        step = len(layers) * cell_height + 2
        return [Band(n * step, lefts, layers, cell_height) for n, lefts in enumerate(columns)]

    def cell_at(self, x: int, y: int, width: int, height: int) -> Cell | None:
        for band in self.bands(width, height):
            row = (y - band.top - 1) // band.cell_height
            for at, left in band.lefts.items():
                if -1 <= row < len(band.layers) and left <= x < left + self.widths[at]:
                    return band.layers[row], at
        return None

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        bands = self.bands(width, height)
        last = bands[-1]
        canvas = Canvas(width, last.top + 1 + len(last.layers) * last.cell_height)
        on_layer, on_token = self.cursor or (None, None)
        for band in bands:
            canvas.put_right(GUTTER - 1, band.top, "after", "muted")
            for at, x in band.lefts.items():
                ink = "selected" if at == on_token else "text.bold"
                canvas.put(x + 1, band.top, fit(self.lens.tokens[at], MAX_LABEL), ink)
            for row, layer in enumerate(band.layers):
                y = band.top + 1 + row * band.cell_height
                ink = "accent.bold" if layer == on_layer and on_token in band.lefts else "muted"
                canvas.put_right(GUTTER - 1, y + (band.cell_height > 2), layer_name(layer), ink)
                for at, x in band.lefts.items():
                    self._draw_cell(canvas, (x, y), (layer, at), band.cell_height, console)
        return canvas

    def _draw_cell(
        self, canvas: Canvas, corner: tuple[int, int], cell: Cell, height: int, console: Console
    ) -> None:
        (x, y), (layer, at) = corner, cell
        guess, width = self.lens.layers[layer][at], self.widths[at]
        agrees, label = guess.final_rank == 1, fit(guess.label, MAX_LABEL)
        ink = tint(console, "good" if agrees else "violet", 0.15 + 0.85 * guess.probability)
        lines = [f" {label}", f" {percent(guess.probability)}"]
        if is_plain(console):
            shade = heat_shade(heat_level(guess.probability))
            ink, lines[0] = console.get_style("none"), shade + label + (AGREES if agrees else "")
        if cell == self.cursor:
            ink = console.get_style("selected")
        for line, text in enumerate(["", *lines] if height > 2 else lines[:height]):
            canvas.put(x, y + line, set_cell_size(text, width), ink)


@dataclass(frozen=True)
class Forming(Drawing):
    """How the last layer's prediction after one token gains, layer by layer."""

    guesses: list[Prediction]
    selected: int

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        layers = window(len(self.guesses), height - 1, 0, self.selected)
        canvas = Canvas(width, len(layers) + 1)
        canvas.put_right(GUTTER + 6, 0, "rank", "muted")
        canvas.put(GUTTER + 8, 0, "probability", "muted")
        for y, layer in enumerate(layers, 1):
            guess, ink = self.guesses[layer], "accent.bold" if layer == self.selected else "muted"
            canvas.put_right(GUTTER - 1, y, layer_name(layer), ink)
            canvas.put_right(GUTTER + 6, y, f"{guess.final_rank:,}", "text")
            filled = bar(guess.final_probability, width - GUTTER - 14) or "▏"
            end = canvas.put(GUTTER + 8, y, filled, "good" if guess.final_rank == 1 else "violet")
            canvas.put(end + 1, y, percent(guess.final_probability), "text")
        return canvas


@dataclass(frozen=True)
class Legend(Drawing):
    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas = Canvas(width, 1)
        if is_plain(console):
            canvas.put(0, 0, f"{AGREES} as the last layer predicts   ░▒▓█ surer and surer", "muted")
            return canvas
        x = 0
        for role, meaning in (("good", "as the last layer predicts"), ("violet", "something else")):
            for share in (0.2, 0.6, 1.0):
                x = canvas.put(x, 0, " ", tint(console, role, share))
            x = canvas.put(x + 1, 0, meaning, "muted") + 2
        canvas.put(x, 0, "stronger is surer", "muted")
        return canvas


def whole_lens(lens: Lens) -> RenderableType:
    return Group(LensPicture(lens), Text(), Legend())
