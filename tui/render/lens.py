"""The logit lens: under each token, what every layer would predict to come after it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise, starmap

from rich.cells import cell_len, set_cell_size
from rich.console import Console, Group, RenderableType
from rich.text import Text

from nlplab.engine.inspect.next_token import Lens, Prediction
from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.canvas import Canvas, Drawing, bar, fit
from nlplab.tui.render.heatmap import Cell, window
from nlplab.tui.render.text import percent
from nlplab.tui.render.theme import heat_level, heat_shade, is_plain, tint

GUTTER = 9
MAX_LABEL, MOST_PADDING = 12, 6
AGREES = "="  # where there is no colour to say it


def layer_name(layer: int) -> str:
    return _("layer {number}", number=layer) if layer else _("embedded")


@dataclass(frozen=True)
class Band:
    """As many tokens as fit across, with their layers under them."""

    top: int
    columns: dict[int, range]  # by token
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

    def _columns(self, width: int, tokens: Iterable[int]) -> list[dict[int, range]]:
        """These tokens, in this order, shared out among as few bands as they fit in."""
        spare = (width - GUTTER - sum(self.widths)) // len(self.widths) if self.cursor else 0
        widths = [size + max(0, min(MOST_PADDING, spare)) for size in self.widths]
        bands: list[list[int]] = []
        x = width
        for at in tokens:
            if x + widths[at] > width:
                bands.append([])
                x = GUTTER
            bands[-1].append(at)
            x += widths[at]
        columns = []
        for band in sorted(map(sorted, bands)):
            edges = accumulate((widths[at] for at in band), initial=GUTTER)
            columns.append(dict(zip(band, starmap(range, pairwise(edges)), strict=True)))
        return columns

    def bands(self, width: int, height: int) -> list[Band]:
        tokens = range(len(self.widths))
        columns = self._columns(width, tokens)
        count = len(self.lens.layers)
        layers, cell_height = range(count), 1
        if self.cursor:
            layer, token = self.cursor
            layers = window(count, height - 1, 0, layer)
            room = max(1, min(len(columns), (height + 1) // (len(layers) + 2)))
            cell_height = max(1, min(4, ((height + 1) // room - 2) // count))
            if len(columns) > room:  # the end matters most, so its page is the full one
                columns = self._columns(width, reversed(tokens))
            held = next(number for number, band in enumerate(columns) if token in band)
            end = len(columns) - (len(columns) - 1 - held) // room * room
            columns = columns[max(0, end - room) : end]
        step = len(layers) * cell_height + 2
        return [Band(n * step, each, layers, cell_height) for n, each in enumerate(columns)]

    def cell_at(self, x: int, y: int, width: int, height: int) -> Cell | None:
        for band in self.bands(width, height):
            row = (y - band.top - 1) // band.cell_height
            for at, column in band.columns.items():
                if -1 <= row < len(band.layers) and x in column:
                    return band.layers[row], at
        return None

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        bands = self.bands(width, height)
        last = bands[-1]
        canvas = Canvas(width, last.top + 1 + len(last.layers) * last.cell_height)
        on_layer, on_token = self.cursor or (None, None)
        for band in bands:
            canvas.put_right(GUTTER - 1, band.top, pgettext("lens", "after"), "muted")
            for at, column in band.columns.items():
                ink = "selected" if at == on_token else "text.bold"
                canvas.put(column.start + 1, band.top, fit(self.lens.tokens[at], MAX_LABEL), ink)
            for row, layer in enumerate(band.layers):
                y = band.top + 1 + row * band.cell_height
                ink = "accent.bold" if layer == on_layer and on_token in band.columns else "muted"
                canvas.put_right(GUTTER - 1, y + (band.cell_height > 2), layer_name(layer), ink)
                rows = range(y, y + band.cell_height)
                for at, column in band.columns.items():
                    self._draw_cell(canvas, (layer, at), column, rows, is_plain(console))
        if min(bands[0].columns) > 0:
            canvas.put(0, 0, "◀", "warm")
        if max(last.columns) < len(self.widths) - 1:
            canvas.put(width - 1, last.top, "▶", "warm")
        return canvas

    def _draw_cell(self, canvas: Canvas, cell: Cell, xs: range, ys: range, plain: bool) -> None:
        guess = self.lens.layers[cell[0]][cell[1]]
        agrees, label = guess.final_rank == 1, fit(guess.label, MAX_LABEL)
        ink = tint("agrees" if agrees else "differs", guess.probability)
        lines = [f" {label}", f" {percent(guess.probability)}"]
        if plain:
            shade = heat_shade(heat_level(guess.probability))
            ink, lines[0] = "", shade + label + (AGREES if agrees else "")
        if cell == self.cursor:
            ink = "selected"
        for y, text in zip(ys, ["", *lines, ""] if len(ys) > 2 else lines, strict=False):
            canvas.put(xs.start, y, set_cell_size(text, len(xs)), ink)


@dataclass(frozen=True)
class Forming(Drawing):
    """How the last layer's prediction after one token gains, layer by layer."""

    guesses: list[Prediction]
    selected: int

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        layers = window(len(self.guesses), height - 1, 0, self.selected)
        canvas = Canvas(width, len(layers) + 1)
        canvas.put_right(GUTTER + 6, 0, _("rank"), "muted")
        canvas.put(GUTTER + 8, 0, _("probability"), "muted")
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
            canvas.put(
                0,
                0,
                _("{mark} as the last layer predicts   ░▒▓█ surer and surer", mark=AGREES),
                "muted",
            )
            return canvas
        x = 0
        for scale, meaning in (
            ("agrees", _("as the last layer")),
            ("differs", _("something else")),
        ):
            for share in (0, 0.25, 0.5, 0.75):
                x = canvas.put(x, 0, "  ", tint(scale, share))
            x = canvas.put(x + 1, 0, meaning, "muted") + 2
        canvas.put(x, 0, _("stronger is surer"), "muted")
        return canvas


def whole_lens(lens: Lens) -> RenderableType:
    return Group(LensPicture(lens), Text(), Legend())
