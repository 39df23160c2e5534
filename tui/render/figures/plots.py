"""Curves, word maps and dependency trees as figures."""

from itertools import accumulate, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import Bbox
from rich.cells import cell_len

from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.curve import Curve, Series, smoothed
from nlplab.tui.render.figures.paper import CHARACTER, add_axes, colour, label
from nlplab.tui.render.tree import TreePicture, arc_levels
from nlplab.tui.render.word_map import INKS, MapPicture

MARKERS = {"×": "x", "+": "+", "◦": "D", "○": "D", "▪": "s", "*": "*", "^": "^"}
X_NAMES = {
    "s": _("seconds of training"),
    "steps": pgettext("axis", "steps"),
    "probes": pgettext("axis", "probes"),
}
LINE = 0.15  # the height of a label
RISE = 0.26  # from one level of arcs to the next


def curve(figure: Figure, picture: Curve) -> Axes:
    axes = add_axes(figure, 4.8, 3)
    for series in picture.series:
        _trace(axes, series)
    if picture.log and any((series.points()[1] > 0).any() for series in picture.series):
        _log_scale(axes)
    unit = picture.x_unit.strip()
    axes.set_xlabel(picture.x_name or X_NAMES.get(unit or "steps", unit))
    axes.set_ylabel(label(picture.y_name, 60) + (_(" (log scale)") if picture.log else ""))
    axes.set_xlim(left=picture.x_start)
    is_count = not any((series.points()[0] % 1).any() for series in picture.series)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=is_count, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.grid(color=colour("surface"), linewidth=0.7)
    # By hand, since a legend that gathers its own drops the names that start with "_".
    named = {str(line.get_gid()): line for line in reversed(axes.lines) if line.get_gid()}
    names = list(dict.fromkeys(str(line.get_gid()) for line in axes.lines if line.get_gid()))
    if names:
        lines = [named[name] for name in names]
        if len(names) > 3:
            axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1.01, 1))
        else:
            axes.legend(lines, names, loc="best")
    return axes


def _trace(axes: Axes, series: Series) -> None:
    (xs, ys, bad), ink, name = series.points(), colour(series.ink), label(series.name, 48)
    if bad is not None:
        words = _("{name} not finite at {step:,.0f}", name=name, step=bad).strip()
        axes.axvline(bad, color=colour("bad"), linestyle=":", gid=words)
    if not len(xs):
        return
    if series.smooth > 1:
        if series.band:
            axes.plot(xs, ys, color=ink, alpha=0.2, linewidth=0.5)
        ys, name = (
            smoothed(ys, series.smooth),
            _("{name} (mean of ≤{count})", name=name, count=series.smooth),
        )
    marker = MARKERS.get(series.marker, "o") if series.marker else ""
    line = "-" if series.line else ""
    axes.plot(xs, ys, color=ink, linestyle=line, marker=marker, markersize=4, gid=name)


def _log_scale(axes: Axes) -> None:
    axes.set_yscale("log", nonpositive="mask")
    low, high = axes.get_ylim()
    round_numbers = LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,))
    axes.yaxis.set_major_locator(round_numbers if high > 8 * low else MaxNLocator(6))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())


def word_map(figure: Figure, picture: MapPicture) -> Axes:
    found = picture.map
    width = min(14, max(6, len(found.words) ** 0.5))
    axes = add_axes(figure, width, 0.75 * width)
    inks = [colour(INKS[group % len(INKS)]) for group in found.groups]
    axes.scatter(found.points[:, 0], found.points[:, 1], 16, inks, zorder=3)
    axes.margins(0.12)
    axes.set_aspect("equal", adjustable="datalim")  # or distances would mislead
    axes.apply_aspect()
    axes.set_xlabel(
        _("first direction (the two show {share:.0%} of the words' spread)", share=found.kept)
    )
    axes.set_ylabel(_("second direction"))
    dots = axes.transData.transform(found.points) / figure.dpi
    marks = list(dots)  # what no label should cover
    for link in picture.links:
        if set(link) <= set(found.words):
            start, end = map(found.words.index, link)
            arrow = {"arrowstyle": "->", "color": colour("muted"), "linestyle": "--"}
            axes.annotate("", found.points[end], found.points[start], arrowprops=arrow)
            marks += list(np.linspace(dots[start], dots[end], 60))
    taken = [Bbox.from_bounds(x - 0.03, y - 0.03, 0.06, 0.06) for x, y in marks]
    for word, point, dot, ink in zip(found.words, found.points, dots, inks, strict=True):
        text = label(word) + (" ≠" if word in picture.marked else "")
        taken.append(place := _free_place(dot, CHARACTER * cell_len(text), taken))
        at_right, lines = place.x0 > dot[0], ((place.y0 + place.y1) / 2 - dot[1]) / LINE
        leader = {"arrowstyle": "-", "color": ink, "linewidth": 0.4, "shrinkA": 0}
        axes.annotate(
            text,
            point,
            (4 if at_right else -4, 72 * LINE * lines),
            textcoords="offset points",
            arrowprops=leader if abs(lines) > 0.9 else None,
            color=ink,
            ha="left" if at_right else "right",
            va="center",
        )
    return axes


def _free_place(dot: np.ndarray, width: float, taken: list[Bbox]) -> Bbox:
    """Right or left of the dot, and as few lines above or below it as it takes."""
    places = [
        Bbox.from_bounds(dot[0] + across, dot[1] + (lines - 0.5) * LINE, width, 0.95 * LINE)
        for lines, across in product((0, 0.6, -0.6, 1, -1, 2, -2, 3, -3), (0.05, -0.05 - width))
    ]
    return min(places, key=lambda place: place.count_overlaps(taken))


def tree(figure: Figure, picture: TreePicture) -> Axes:
    found, levels = picture.tree, arc_levels(picture.tree.heads)
    columns = zip(found.words, found.tags, found.labels, strict=True)
    widths = [
        CHARACTER * max(1.2 * cell_len(label(word)), cell_len(label(tag)), len(relation)) + 0.3
        for word, tag, relation in columns
    ]
    middles = [end - width / 2 for end, width in zip(accumulate(widths), widths, strict=True)]
    top = RISE * (max(levels.values(), default=0) + 1)
    axes = add_axes(figure, sum(widths), top + 0.55)
    axes.set(xlim=(0, sum(widths)), ylim=(-0.45, top + 0.1))
    axes.set_axis_off()
    for x, form, tag in zip(middles, found.words, found.tags, strict=True):
        axes.text(x, -0.2, label(form), size=11, ha="center")
        axes.text(x, -0.38, label(tag), size=7.5, ha="center", color=colour("muted"))
    for word in picture.shown():
        head, x, ink = found.heads[word - 1], middles[word - 1], colour(picture.ink(word))
        # An arc leaves beside the arrow that arrives, on the side that it goes to.
        stem = middles[head - 1] + (0.08 if word > head else -0.08) if head else x
        y = RISE * levels[word] if head else top
        axes.add_patch(PathPatch(_arc(stem, x, y), fill=False, color=ink, linewidth=0.9))
        axes.plot(x, 0.03, marker="v", markersize=4, color=ink)
        relation = axes.text((stem + x) / 2, y, picture.label(word), ha="center", va="center")
        relation.set(size=7.5, color=ink, bbox={"facecolor": "white", "linewidth": 0, "pad": 1})
    return axes


def _arc(start: float, end: float, height: float) -> Path:
    """Up, across and down, with round corners."""
    bend = 0.1 * np.sign(end - start)
    up = [(start, 0.03), (start, height - 0.1), (start, height), (start + bend, height)]
    down = [(end - bend, height), (end, height), (end, height - 0.1), (end, 0.03)]
    corner = [Path.LINETO, Path.CURVE3, Path.CURVE3]
    return Path([*up, *down], [Path.MOVETO, *corner, *corner, Path.LINETO])
