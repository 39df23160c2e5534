"""Induction heads forming: every head's score along a run, over the fall in loss."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rich.console import Console

from nlplab.engine.inspect.next_token import Induction
from nlplab.engine.messages import N_, _, pgettext
from nlplab.tui.render.canvas import Canvas, Drawing, bar
from nlplab.tui.render.curve import GUTTER, Curve, Series
from nlplab.tui.render.heatmap import Cell, Heatmap, Meaning

SKETCH = "A  B  C  D  A  B  ?"
WEAK = 0.2
KINDS = {False: _("induction score"), True: _("previous-token score")}


def scores_of(found: Induction, previous: bool) -> NDArray[np.float32]:
    return found.previous_token if previous else found.scores


@dataclass(frozen=True)
class Heads(Drawing):
    """Every head's score and, where there is room, a sketch of what that measures."""

    found: Induction
    previous: bool
    cursor: Cell | None = None

    @property
    def heatmap(self) -> Heatmap:
        scores = scores_of(self.found, self.previous)
        rows = [f"L{layer + 1}" for layer in range(scores.shape[0])]
        columns = [f"H{head + 1}" for head in range(scores.shape[1])]
        meaning = Meaning(_("layer"), pgettext("attention", "head"), KINDS[self.previous])
        return Heatmap(scores, rows, columns, cursor=self.cursor, centred=True, meaning=meaning)

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        grid = self.heatmap.draw(width, height, console)
        canvas = Canvas(width, height)
        canvas.paste(grid, 0, 0)
        if height - grid.height >= 5:
            self._draw_sketch(canvas, (width - len(SKETCH)) // 2, grid.height + 1)
        return canvas

    def _draw_sketch(self, canvas: Canvas, x: int, y: int) -> None:
        query = SKETCH.rindex("B")
        key = SKETCH.rindex("A") if self.previous else SKETCH.index("C")
        canvas.put(x, y, SKETCH, "muted")
        canvas.put(x + query, y, "B", "text.bold")
        canvas.put(x + key, y, SKETCH[key], "gold.bold")
        canvas.put(x + key, y + 1, "╰" + "─" * (query - key - 1) + "╯", "gold")
        lines = [_("B's attention to {letter}", letter=SKETCH[key])]
        if scores_of(self.found, self.previous).max() < WEAK:
            lines.append(_("No head does that here."))
        for below, line in enumerate(lines, y + 2):
            canvas.put_centred(canvas.width // 2, below, line, "muted")


@dataclass(frozen=True)
class AlongTheRun(Drawing):
    by_step: Mapping[int, Induction]
    step: int
    head: Cell
    previous: bool

    def scores(self) -> Curve:
        steps = list(self.by_step)
        scores = np.stack([scores_of(each, self.previous) for each in self.by_step.values()], -1)
        name = _("layer {layer}, head {head}", layer=self.head[0] + 1, head=self.head[1] + 1)
        series = [Series(scores[self.head], steps, "gold", marker="●", name=name)]
        others = (head for head in np.ndindex(scores.shape[:2]) if head != self.head)
        series += [Series(scores[head], steps, "accent", name=_("other heads")) for head in others]
        series.append(Series([0, 1], [0, 0], line=False))  # so that the axis is always the same
        return Curve(series, ticks=steps, cursor=self.step, y_name=KINDS[self.previous])

    def losses(self) -> Curve:
        steps, found = list(self.by_step), self.by_step.values()
        again = Series(
            [each.repeat_loss for each in found], steps, "good", marker="●", name=_("repeat")
        )
        first = Series([each.first_loss for each in found], steps, "warm", name=_("first time"))
        zero = Series([0], [0], line=False)
        return Curve(
            [again, first, zero],
            ticks=steps,
            cursor=self.step,
            x_unit=N_(" steps"),
            y_name=pgettext("metric", "loss"),
        )

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas, half = Canvas(width, height), (height + 1) // 2
        layer, head = self.head
        x = canvas.put(0, 0, f"{KINDS[self.previous]}  ", "text")
        x = canvas.put(
            x, 0, _("● layer {layer} head {head}  ", layer=layer + 1, head=head + 1), "gold"
        )
        canvas.put(x, 0, _("─ others"), "accent")
        canvas.paste(self.scores().draw(width, half - 1, console), 0, 1)
        x = canvas.put(0, half, _("loss  "), "text")
        x = canvas.put(x, half, _("● the second time  "), "good")
        canvas.put(x, half, _("─ the first time"), "warm")
        canvas.paste(self.losses().draw(width, height - half - 1, console), 0, half + 1)
        return canvas


@dataclass(frozen=True)
class TwoLosses(Drawing):
    """For a model with no history."""

    found: Induction

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas = Canvas(width, 2)
        rows = (
            (_("loss the first time"), self.found.first_loss, "warm"),
            (_("and the second"), self.found.repeat_loss, "good"),
        )
        highest = max(self.found.first_loss, self.found.repeat_loss) or 1
        for y, (name, loss, ink) in enumerate(rows):
            canvas.put_right(19, y, name, "muted")
            end = canvas.put(20, y, bar(loss / highest, width - 21 - GUTTER), ink)
            canvas.put(end + 1, y, f"{loss:.2f}", "text")
        return canvas
