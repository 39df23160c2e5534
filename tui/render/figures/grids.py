"""Heatmaps as figures: one matrix, every head at once, and the logit lens."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from rich.cells import cell_len

from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.attention import Overview, meaning_of
from nlplab.tui.render.figures.paper import CHARACTER, add_axes, colour, label
from nlplab.tui.render.heatmap import Heatmap, short_number
from nlplab.tui.render.lens import LensPicture, layer_name
from nlplab.tui.render.number_grid import NumberGrid
from nlplab.tui.render.text import percent

LONGEST_SIDE, LABEL_PITCH, NUMBERED_CELL = 11, 0.13, 0.27
MASKED = "#d9d9d9"


def heatmap(figure: Figure, picture: Heatmap) -> Axes:
    values, meaning = picture.values, picture.meaning
    wide, high = (_cell_size(count) for count in values.shape[::-1])
    axes = add_axes(figure, wide * values.shape[1], high * values.shape[0])
    shown = np.ma.masked_array(values, False if picture.masked is None else picture.masked)
    scale = _scale(picture.low, picture.high)
    _fill(axes, scale.to_rgba(shown))
    _name_cells(axes.xaxis, picture.columns, wide)
    _name_cells(axes.yaxis, picture.rows, high)
    if max(cell_len(label(name)) for name in picture.columns) * CHARACTER > wide:
        for text in axes.get_xticklabels():
            text.set(
                rotation=45 if wide > 0.2 else 90, rotation_mode="anchor", ha="right", va="center"
            )
    keys = [_("grey: masked")] if np.ma.is_masked(shown) else []
    if picture.marked is not None and picture.marked.any():
        keys.append(_("outlined: differs"))
        for row, column in np.argwhere(picture.marked):
            xs, ys = column + np.array([0, 1, 1, 0, 0]), row + np.array([0, 0, 1, 1, 0])
            axes.plot(xs, ys, color=colour("warm"), linewidth=1.2, scalex=False, scaley=False)
    key = _(" ({remark})", remark=pgettext("list", "; ").join(keys)) if keys else ""
    axes.set_xlabel(meaning.columns + key)
    axes.set_ylabel(meaning.rows)
    counts = isinstance(picture, NumberGrid) and bool((values == values.round()).all())
    if min(wide, high) >= NUMBERED_CELL:
        _write_numbers(axes, shown, scale, counts)
    _colour_bar(axes, scale, meaning.values, counts)
    return axes


def _cell_size(count: int) -> float:
    return min(max(0.3, min(0.8, 3.6 / count)), LONGEST_SIDE / count)


def _scale(low: float, high: float) -> ScalarMappable:
    colours = colormaps["RdBu_r" if low == -high else "Blues"].with_extremes(bad=MASKED)
    return ScalarMappable(Normalize(low, high if high > low else low + 1), colours)


def _fill(axes: Axes, colours: np.ndarray) -> None:
    """Cell (row, column) spans one unit from there, and the first row is at the top."""
    rows, columns = colours.shape[:2]
    axes.pcolormesh(colours, rasterized=rows * columns > 2500)
    axes.set(xlim=(0, columns), ylim=(rows, 0))
    axes.spines[:].set_visible(True)
    axes.tick_params(length=0, pad=5)


def _name_cells(axis: Axis, names: Sequence[str], cell: float) -> None:
    every = int(np.ceil(LABEL_PITCH / cell))
    axis.set_ticks(np.arange(len(names))[::every] + 0.5, [label(name) for name in names[::every]])


def _write_numbers(axes: Axes, values: np.ndarray, scale: ScalarMappable, counts: bool) -> None:
    faintest = 0 if counts else 0.005
    for row, column in np.argwhere(np.ma.filled(abs(values), 0) > faintest):
        value = values[row, column]
        text = f"{value:.0f}" if counts else short_number(value)
        _write(axes, row, column, text, np.array(scale.to_rgba(value)))


def _write(axes: Axes, row: float, column: float, text: str, paper: np.ndarray) -> None:
    ink = "white" if paper[:3] @ [0.3, 0.59, 0.11] < 0.5 else colour("text")
    axes.text(column + 0.5, row + 0.5, text, color=ink, size=7.5, ha="center", va="center")


def _colour_bar(axes: Axes, scale: ScalarMappable, name: str, counts: bool = False) -> None:
    width, height = axes.get_position().size
    tall = min(3.2, max(1.4, height)) / height
    bar = axes.inset_axes((1 + 0.15 / width, 1 - tall, 0.14 / width, tall))
    ticks = MaxNLocator(6, integer=counts, steps=[1, 2, 5, 10])
    axes.figure.colorbar(scale, bar, label=name, ticks=ticks)


def every_head(figure: Figure, picture: Overview) -> Axes:
    attention = picture.attention
    layers, heads = attention.weights.shape[:2]
    tile = min(1.3, LONGEST_SIDE / max(layers, heads))
    axes, scale = add_axes(figure, tile * heads, tile * layers), _scale(attention.low, 1)
    for layer, head in np.ndindex(layers, heads):
        weights = attention.weights[layer, head]
        shares = weights / max(1e-9, weights.max())
        shown = np.ma.masked_array(shares, False if attention.masked is None else attention.masked)
        box = head + 0.04, head + 0.96, layer + 0.96, layer + 0.04
        axes.imshow(shown, scale.cmap, vmin=attention.low, vmax=1, aspect="auto", extent=box)
        if (layer, head) in attention.off:
            axes.text(
                head + 0.5,
                layer + 0.5,
                pgettext("setting", "off"),
                color=colour("bad"),
                ha="center",
            )
    axes.set(xlim=(0, heads), ylim=(layers, 0), ylabel=_("layer"))
    meaning = meaning_of(attention.kind)
    message = _("head\nin each tile, down: {rows}; across: {columns}")
    axes.set_xlabel(message.format(rows=meaning.rows, columns=meaning.columns))
    _name_cells(axes.xaxis, [str(head + 1) for head in range(heads)], tile)
    _name_cells(axes.yaxis, [str(layer + 1) for layer in range(layers)], tile)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    _colour_bar(axes, scale, _("share of the head's peak"))
    return axes


def lens(figure: Figure, picture: LensPicture) -> Axes:
    found, scale = picture.lens, _scale(0, 1)
    longest = max(cell_len(label(each.label, 14)) for layer in found.layers for each in layer)
    wide, high = max(0.62, CHARACTER * longest + 0.05), 0.38
    axes = add_axes(figure, wide * len(found.tokens), high * len(found.layers))
    colours = scale.to_rgba(np.array([[each.probability for each in row] for row in found.layers]))
    _fill(axes, colours)
    for row, column in np.ndindex(colours.shape[:2]):
        guess = found.layers[row][column]
        text = f"{label(guess.label, 14)}\n{percent(guess.probability)}"
        _write(
            axes, row, column, text + (" =" if guess.final_rank == 1 else ""), colours[row, column]
        )
    _name_cells(axes.xaxis, [label(token, 12) for token in found.tokens], wide)
    _name_cells(axes.yaxis, [layer_name(layer) for layer in range(len(found.layers))], high)
    axes.set_xlabel(_("after this token (= marks what the last layer predicts too)"))
    axes.set_ylabel(_("likeliest next token at"))
    _colour_bar(axes, scale, _("probability"))
    return axes
