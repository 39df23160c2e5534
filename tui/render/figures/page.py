"""A white page of plots and lines of text, one under another, saved as PNG or PDF."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import assert_never

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.text import Text as Lettering
from matplotlib.transforms import Bbox
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from nlplab.engine.errors import InputError
from nlplab.engine.messages import _
from nlplab.tui.render.attention import Overview
from nlplab.tui.render.curve import Curve
from nlplab.tui.render.figures import grids, plots
from nlplab.tui.render.figures.paper import CHARACTER, add_axes, colour, label
from nlplab.tui.render.figures.parts import Cells, Part
from nlplab.tui.render.fonts import SANS, fonts_for
from nlplab.tui.render.heatmap import Heatmap
from nlplab.tui.render.lens import LensPicture
from nlplab.tui.render.text import visible
from nlplab.tui.render.tree import TreePicture
from nlplab.tui.render.word_map import MapPicture

MOST_PLOTS, MOST_INCHES = 24, 150
DOTS_PER_INCH, MOST_DOTS = 200, 8000  # along the longer side
GAP, LINE_WIDTH, ROW = 0.12, 88, 0.22  # inches, characters, inches
STYLE = {
    "text.parse_math": False,  # $x$ is what the user typed
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": colour("muted"),
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
}


def write_figure(parts: Sequence[Part], path: Path, kind: str) -> None:
    with drawn(parts) as figure:
        box = figure.get_tightbbox().padded(0.15)
        if (longest := max(box.size)) > MOST_INCHES:
            raise InputError(
                _("This figure would be over {most} inches long. Draw less.", most=MOST_INCHES)
            )
        dots = min(DOTS_PER_INCH, MOST_DOTS / longest)
        figure.savefig(path, format=kind.removeprefix("."), dpi=dots, bbox_inches=box)


@contextmanager
def drawn(parts: Sequence[Part]) -> Iterator[Figure]:
    """Without pyplot. A notebook's style does not reach it, and is as it was afterwards."""
    if (count := sum(not isinstance(part, Text) for part in parts)) > MOST_PLOTS:
        message = _("A figure holds up to {most} pictures; this has {count:,}.")
        raise InputError(message.format(most=MOST_PLOTS, count=count))
    with style.context(["default", STYLE]):
        figure = Figure((1, 1))  # so that its coordinates are inches
        FigureCanvasAgg(figure)
        blocks = [_draw(figure, part) for part in parts]
        with _lettered_in_fonts_that_serve(figure):
            _arrange(figure, parts, blocks)
            yield figure


def _draw(figure: Figure, part: Part) -> Axes:
    match part:
        case Text():
            return _words(figure, part)
        case Cells():
            return _table(figure, part.rows)
        case Curve():
            return plots.curve(figure, part)
        case MapPicture():
            return plots.word_map(figure, part)
        case TreePicture():
            return plots.tree(figure, part)
        case Heatmap():
            return grids.heatmap(figure, part)
        case Overview():
            return grids.every_head(figure, part)
        case LensPicture():
            return grids.lens(figure, part)
    assert_never(part)


def _words(figure: Figure, text: Text) -> Axes:
    is_note = text.style in ("muted", "warm", "violet")
    lines = Text(visible(text.plain.strip(), keep_lines=True)).wrap(Console(), LINE_WIDTH)
    axes = add_axes(figure, 0.01, 0.01)
    axes.set_axis_off()
    ink, size = (colour(str(text.style)), 8.5) if is_note else (colour("text"), 10.5)
    axes.text(0, 1, "\n".join(line.plain for line in lines), color=ink, size=size, va="top")
    return axes


def _table(figure: Figure, rows: list[list[str]]) -> Axes:
    rows = [[label(cell, 60) for cell in row] for row in rows]
    widths = [CHARACTER * max(map(cell_len, column)) + 0.25 for column in zip(*rows, strict=True)]
    axes = add_axes(figure, sum(widths), ROW * len(rows))
    axes.set(xlim=(0, sum(widths)), ylim=(len(rows), 0))
    axes.set_axis_off()
    axes.hlines([0, 1, len(rows)], 0, sum(widths), colour("muted"), linewidth=0.6, clip_on=False)
    for y, row in enumerate(rows):
        for column, cell in enumerate(row):
            axes.text(sum(widths[:column]), y + 0.55, cell, va="center")
    return axes


@contextmanager
def _lettered_in_fonts_that_serve(figure: Figure) -> Iterator[None]:
    """Matplotlib's own list of fonts may be older than the font, and is put back afterwards."""
    texts = figure.findobj(Lettering)
    needed = fonts_for("".join(text.get_text() for text in texts), SANS)
    fonts, known = list(dict.fromkeys([SANS, *needed.values()])), list(fontManager.ttflist)
    try:
        for font in fonts[1:]:
            fontManager.addfont(font)
        families = [FontProperties(fname=font).get_name() for font in fonts]
        for text in texts:
            text.set_fontfamily(families)
        yield
    finally:
        fontManager.ttflist[:] = known


def _arrange(figure: Figure, parts: Sequence[Part], blocks: Sequence[Axes]) -> None:
    """Each block is measured with its labels, and goes under the last. Curves go two abreast."""
    top = 0.0
    alone: tuple[float, float] | None = None  # the corner beside a curve that has no neighbour
    for part, axes in zip(parts, blocks, strict=True):
        place = axes.get_position()
        whole = (axes.get_tightbbox() or Bbox.unit()).transformed(figure.transFigure.inverted())
        if alone and isinstance(part, Curve):
            axes.set_position(place.translated(alone[0] - whole.x0, alone[1] - place.y1))
            alone = None
        else:
            axes.set_position(place := place.translated(-whole.x0, top - whole.y1))
            alone = (whole.width + 2 * GAP, place.y1) if isinstance(part, Curve) else None
            top -= whole.height + GAP
