"""Attention heads against gold dependency arcs."""

from dataclasses import dataclass

import numpy as np
from rich.console import Console

from nlplab.engine.inspect.results import HeadScores
from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.canvas import Canvas, Drawing, bar, fit
from nlplab.tui.render.heatmap import Heatmap, Layout, Meaning
from nlplab.tui.render.theme import is_plain

TABLE = 38  # cells that the relations need


def summary(scores: HeadScores) -> str:
    layer, head = np.unravel_index(scores.uas.argmax(), scores.uas.shape)
    return _(
        "best head {layer}.{head}: {best:.0f}% · next word {following:.0f}% · "
        "previous word {previous:.0f}%",
        layer=layer + 1,
        head=head + 1,
        best=scores.uas.max(),
        following=scores.following,
        previous=scores.previous,
    )


def head_grid(scores: HeadScores) -> Heatmap:
    rows, columns = ([str(n + 1) for n in range(count)] for count in scores.uas.shape)
    shares = (scores.uas / 100).astype(np.float32)
    meaning = Meaning(_("layer"), pgettext("attention", "head"), _("share of gold arcs found"))
    return Heatmap(shares, rows, columns, high=max(0.4, float(shares.max())), meaning=meaning)


@dataclass(frozen=True)
class SyntaxPicture(Drawing):
    scores: HeadScores

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        scores = self.scores
        layers, heads = scores.uas.shape
        cell = max(1, min(6, (width - TABLE - 6) // heads))
        tall = 2 if cell >= 5 and 2 * layers + 2 <= height else 1
        layout = Layout(3, 1, cell, tall, range(layers), range(heads), 3)
        grid = head_grid(scores).paint(layout, 4 + heads * cell, is_plain(console))
        relations = scores.relations[: max(1, height - 1)]
        canvas = Canvas(width, max(grid.height + 1, len(relations) + 1))
        canvas.put(0, 0, fit(_("layer ↓  head →"), grid.width), "muted")
        canvas.paste(grid, 0, 1)

        left = grid.width + 2
        meter = max(0, min(30, (width - left - TABLE) // 2))
        ends = left + 16, left + 22, left + 31 + meter, left + 37 + meter
        canvas.put(left, 0, _("relation"), "muted")
        for end, title in zip(
            ends, (pgettext("attention", "head"), _("finds"), _("offset"), _("finds")), strict=True
        ):
            canvas.put_right(end, 0, title, "muted")
        for y, each in enumerate(relations, 1):
            ink = "good" if each.accuracy > each.baseline else "text"
            canvas.put(left, y, fit(each.label, 10))
            canvas.put_right(ends[0], y, f"{each.layer + 1}.{each.head + 1}", "muted")
            canvas.put_right(ends[1], y, f"{each.accuracy:.0f}%", ink)
            canvas.put(
                ends[1] + 1, y, bar(each.accuracy / 100, meter), ink.replace("text", "accent")
            )
            canvas.put_right(ends[2], y, f"{each.offset:+}", "muted")
            canvas.put_right(ends[3], y, f"{each.baseline:.0f}%")
            canvas.put(ends[3] + 1, y, bar(each.baseline / 100, meter), "muted")
        return canvas
