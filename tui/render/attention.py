"""Attention as pictures: one head, or every head at a glance."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from rich.console import Console
from rich.style import Style

from nlplab.engine.inspect.attention_map import AttentionMap, Floats
from nlplab.engine.messages import N_, _, pgettext, translate_phrase
from nlplab.tui.render.canvas import Canvas, Drawing, Ink
from nlplab.tui.render.heatmap import MASKED, Cell, Heatmap, Layout, Meaning, heat_levels, window
from nlplab.tui.render.theme import heat_colour, heat_shade, is_plain

GUTTER = 4  # for "L12 "
KIND_NAMES = {
    N_("cross"): _("cross-attention"),
    N_("encoder"): _("encoder self-attention"),
    N_("decoder"): _("decoder self-attention"),
}
MEANINGS = {
    "cross": Meaning(_("output token (query)"), _("source token (key)"), _("attention weight")),
    "positional encoding": Meaning(_("position"), _("dimension")),
    "cosine of positions": Meaning(_("position"), _("position"), _("cosine")),
}


def head_heatmap(attention: AttentionMap, layer: int, head: int | None) -> Heatmap:
    queries, keys = attention.queries.pieces, attention.keys.pieces
    keys = [translate_phrase(key) for key in keys]  # a gate's name
    values, meaning = attention.head(layer, head), meaning_of(attention.kind)
    return Heatmap(values, queries, keys, attention.masked, attention.low, meaning=meaning)


def meaning_of(kind: str) -> Meaning:
    if kind.endswith("gates"):
        return Meaning(_("token"), _("gate"), _("how open, mean over units"))
    if kind.endswith("gate"):
        return Meaning(_("token"), pgettext("network", "unit"), _("how open"))
    return MEANINGS.get(kind, Meaning(_("query token"), _("key token"), _("attention weight")))


def head_title(attention: AttentionMap, layer: int, head: int | None) -> str:
    """Layers and heads are numbered from 1 wherever users see them."""
    layers, heads = attention.weights.shape[:2]
    parts = [kind_name(attention)]
    if layers * heads > 1:
        which = _("mean of heads") if head is None else _("head {number}", number=head + 1)
        off = _(" (off)") if (layer, head) in attention.off else ""
        parts.append(_("layer {number}, {head}", number=layer + 1, head=which) + off)
    return " · ".join(parts)


def kind_name(attention: AttentionMap) -> str:
    return KIND_NAMES.get(attention.kind, _(attention.kind))


@dataclass(frozen=True)
class Overview(Drawing):
    """A small picture of each head: layers down, heads across. Each is scaled to its own peak."""

    attention: AttentionMap
    selected: Cell | None = None  # layer, head
    origin: Cell = (0, 0)
    whole: bool = False  # every layer, however tall that is

    def layout(self, width: int, height: int) -> Layout:
        """A cell is a tile, with a gap at its right and, if tiles are tall, a gap below."""
        layers, heads, queries, keys = self.attention.weights.shape
        across = max(2 if self.whole else 4, min((width - GUTTER) // heads, 3 * keys + 1))
        square = -(-(across - 1) * queries // (2 * keys)) + 1
        down = min(square, 12) if self.whole else max(3, min(square, height // layers))
        across = min(across, max(6, 4 * (down - 1) * keys // queries + 1))  # not too flat
        at = self.selected or (None, None)
        rows = window(layers, layers if self.whole else height // down, self.origin[0], at[0])
        columns = window(heads, (width - GUTTER) // across, self.origin[1], at[1])
        return Layout(GUTTER, 1, across, max(2, down), rows, columns, GUTTER)

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        layout, plain = self.layout(width, height), is_plain(console)
        across, down = layout.cell_width - 1, layout.cell_height - 1
        canvas = Canvas(max(width, GUTTER + across), len(layout.rows) * layout.cell_height)
        dots = down * (1 if plain else 2)  # a half block shows two
        shown = self.attention.weights[layout.rows.start : layout.rows.stop]
        tiles = _resized(shown, dots, across)
        # Every third level only: neighbours merge more often, and a frame is a third of the size.
        levels = heat_levels(tiles / tiles.max((2, 3), keepdims=True).clip(1e-9)) // 3 * 3
        if self.attention.masked is not None:
            levels[..., _resized(~self.attention.masked * np.float32(1), dots, across) == 0] = -1
        for row, layer in enumerate(layout.rows):
            y = 1 + row * layout.cell_height
            chosen = self.selected is not None and self.selected[0] == layer
            canvas.put(0, y + (down - 1) // 2, f"L{layer + 1}", "selected" if chosen else "muted")
            for column, head in enumerate(layout.columns):
                x = GUTTER + column * layout.cell_width
                _draw_tile(canvas, x, y, levels[row, head].tolist(), plain)
                if (layer, head) in self.attention.off:
                    canvas.put_centred(
                        x + across // 2, y + (down - 1) // 2, pgettext("setting", "off"), "bad.bold"
                    )
                if (layer, head) == self.selected:
                    canvas.put(x, y - 1, f"H{head + 1}".center(across), "selected")
                elif row == 0:
                    canvas.put(x, 0, f"H{head + 1}"[across < 3 :].center(across), "muted")
        if layout.rows.start:
            canvas.put(1, 0, "▲", "warm")
        if layout.rows.stop < len(self.attention.weights):
            canvas.put(1, canvas.height - 1, "▼", "warm")
        return canvas


def _draw_tile(canvas: Canvas, x: int, top: int, levels: list[list[int]], plain: bool) -> None:
    lines = (
        zip(levels, levels, strict=True) if plain else zip(levels[::2], levels[1::2], strict=True)
    )
    for y, (upper, lower) in enumerate(lines, top):
        cells = [_dots(above, below, plain) for above, below in zip(upper, lower, strict=True)]
        canvas.glyphs[y][x : x + len(cells)] = [glyph for glyph, _ink in cells]
        canvas.inks[y][x : x + len(cells)] = [ink for _glyph, ink in cells]


@cache
def _dots(above: int, below: int, plain: bool) -> tuple[str, Ink]:
    """Two levels as one cell; -1 is masked."""
    if above < 0 and below < 0:
        return MASKED, "faint"
    if plain:
        return heat_shade(above).replace(" ", "·"), ""
    if above < 0 or below < 0:
        return "▄" if above < 0 else "▀", Style(color=heat_colour(max(above, below)))
    if above == below:
        return " ", Style(bgcolor=heat_colour(below))
    return "▀", Style(color=heat_colour(above), bgcolor=heat_colour(below))


def _resized(values: Floats, rows: int, columns: int) -> Floats:
    """The last two axes stretched, or shrunk to each block's maximum so that peaks survive."""
    for size in (rows, columns):
        edges = np.arange(size + 1) * values.shape[-2] // size
        blocks = [values[..., a : max(b, a + 1), :].max(-2) for a, b in pairwise(edges.tolist())]
        values = np.stack(blocks, -1)  # which also turns the other axis to the front
    return values
