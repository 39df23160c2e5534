"""A classifier's confusion matrix and scores by class, and the texts that it got wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from nlplab.engine.inspect.confusion import ClassScore, Graded
from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.canvas import Canvas, Drawing, fit
from nlplab.tui.render.heatmap import Heatmap, Meaning
from nlplab.tui.render.number_grid import NumberGrid

if TYPE_CHECKING:
    from nlplab.engine.labs.finetune.mistakes import TextReview

CONFUSION = _("Rows are the true classes, and columns the guesses")
BAR = 20  # cells, at an F1 of 100


def confusion_picture(graded: Graded, before: Graded | None = None) -> Heatmap:
    counts = graded.confusion()
    comparable = before is not None and before.classes == graded.classes
    marked = before.confusion() != counts if before and comparable else None
    values, high = counts.astype(np.float32), float(counts.max())
    names, cells = graded.classes, _("count, of {total:,}", total=counts.sum())
    meaning = Meaning(_("true class"), pgettext("classifier", "guess"), cells)
    return NumberGrid(values, names, names, high=high, marked=marked, centred=True, meaning=meaning)


def class_scores_picture(scores: Sequence[ClassScore], bar_width: int = BAR) -> Table:
    table = Table(box=None, header_style="muted", pad_edge=False)
    table.add_column(no_wrap=True)
    for name in (_("count"), _("precision"), _("recall"), "F1"):
        table.add_column(name, justify="right", no_wrap=True)
    table.add_column(no_wrap=True, overflow="crop")
    for each in scores:
        numbers = (Text(f"{number:.1f}") for number in (each.precision, each.recall, each.f1))
        bar = Text("━" * round(bar_width * each.f1 / 100), "accent")
        table.add_row(Text(fit(each.name, 24)), Text(f"{each.count:,}", "muted"), *numbers, bar)
    return table


@dataclass(frozen=True)
class TextMistakes(Drawing):
    """A line for each of these rows: the guess, the truth, and the text or word."""

    review: "TextReview"
    rows: Sequence[int]

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        review, canvas = self.review, Canvas(width, max(1, len(self.rows)))
        if not self.rows:
            canvas.put(0, 0, _("None."), "muted")
        names = [fit(name, max(4, width // 6)) for name in review.classes]
        column = max(map(cell_len, names))
        for y, row in enumerate(self.rows):
            mark, ink = ("✓", "good") if review.right[row] else ("✕", "bad")
            canvas.put(0, y, f"{mark} {names[review.guesses[row]]}", ink)
            canvas.put(column + 3, y, f"{review.confidence[row]:4.0%}", ink)
            canvas.put(column + 9, y, _("is {label}", label=names[review.labels[row]]), "muted")
            x, (before, text, after) = (
                2 * column + 11 + cell_len(_("is {label}", label="")),
                review.shown[row],
            )
            while cell_len(before) > (width - x) // 2:
                before = before.partition(" ")[2]
            x = canvas.put(x, y, f"{before} " if before else "", "muted")
            x = canvas.put(x, y, fit(text, width - x), "accent.bold" if before or after else "")
            canvas.put(x, y, fit(f" {after}", width - x), "muted")
        return canvas
