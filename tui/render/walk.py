"""One stage of a token's way through a block, with its real numbers."""

import math
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from rich.console import Console

from nlplab.engine.inspect.results import Stage, Walk
from nlplab.engine.messages import _
from nlplab.engine.wrapping import padded
from nlplab.tui.render.canvas import Canvas, Drawing, bar, fit
from nlplab.tui.render.heatmap import MASKED, heat_levels, window
from nlplab.tui.render.text import visible
from nlplab.tui.render.theme import heat_shade, heat_style, is_plain

NUMBER = 7  # cells for one number
LIST_WIDTH = 18
EXPLAINS_FROM = 125  # the width at which a stage's explanation fits beside its formula


@dataclass(frozen=True)
class WalkPicture(Drawing):
    """One stage of a token's way through a block, beside the list of stages."""

    walk: Walk
    position: int

    def stages_shown(self, height: int) -> range:
        count = len(self.walk.stages)
        return window(count, height, self.position - height // 2, self.position)

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        stage = self.walk.stages[self.position]
        canvas = Canvas(width, max(height, len(stage.rows) + 2))
        for y, index in enumerate(self.stages_shown(height)):
            ink = "selected" if index == self.position else "muted"
            canvas.put(0, y, padded(f" {self.walk.stages[index].name} ", LIST_WIDTH - 3), ink)
        for y in range(canvas.height):
            canvas.put(LIST_WIDTH - 2, y, "│", "faint")
        x = canvas.put(LIST_WIDTH, 0, stage.formula, "warm.bold") + 3
        if width >= EXPLAINS_FROM:
            canvas.put(x, 0, stage.explanation)
        gutter = min(18, max(cell_len(visible(row)) for row in stage.rows))
        for y, row in enumerate(stage.rows, 2):
            canvas.put_right(LIST_WIDTH + gutter, y, fit(row, gutter))
        if stage.columns:
            _draw_table(canvas, LIST_WIDTH + gutter, stage)
        else:
            _draw_vectors(canvas, LIST_WIDTH + gutter + 1, stage, is_plain(console))
        return canvas


def _draw_table(canvas: Canvas, left: int, stage: Stage) -> None:
    """A row for each key. The newest column also has bars."""
    newest = stage.values[:, -1]
    finite = newest[np.isfinite(newest)]
    low, high = (0.0, 1.0) if stage.name == "softmax" else (finite.min(), finite.max())
    for column, name in enumerate(stage.columns):
        x, last = left + (column + 1) * (NUMBER + 1), column == len(stage.columns) - 1
        decimals = 3 if last and stage.name == "softmax" else 2
        canvas.put_right(x, 1, name, "accent.bold" if last else "muted")
        for y, value in enumerate(stage.values[:, column].tolist(), 2):
            text = f"{value:.{decimals}f}" if value > -math.inf else "−∞"
            canvas.put_right(x, y, text, "text" if last else "muted")
    room = min(40, canvas.width - x - 2)
    for y, value in enumerate(newest.tolist(), 2):
        if value > -math.inf:
            canvas.put(x + 2, y, bar((value - low) / ((high - low) or 1), room), "accent")
        else:
            canvas.put(x + 2, y, MASKED * room, "faint")


def _draw_vectors(canvas: Canvas, left: int, stage: Stage, plain: bool) -> None:
    """Each vector's first numbers, then as many as fit as colours."""
    room, size = canvas.width - left, stage.values.shape[1]
    written = max(1, min(size, 8, room // 2 // NUMBER))
    strip = left + written * NUMBER + 2
    coloured = max(0, min(size, canvas.width - strip))
    reach = float(np.nanpercentile(abs(stage.values), 98)) or 1.0
    canvas.put_right(strip - 2, 1, _("the first {count}", count=written), "muted")
    scale = _("{count} of {size}, {low:.2g} to {high:.2g}")
    if coloured == size:
        scale = _("{size}, {low:.2g} to {high:.2g}")
    canvas.put(strip, 1, scale.format(count=coloured, size=size, low=-reach, high=reach), "muted")
    for y, vector in enumerate(stage.values, 2):
        vector = vector[~np.isnan(vector)]
        canvas.put(left, y, "".join(f"{value:z{NUMBER}.2f}" for value in vector[:written]))
        for x, level in enumerate(heat_levels(vector[:coloured], -reach, reach).tolist(), strip):
            canvas.put(x, y, *((heat_shade(level), "") if plain else (" ", heat_style(level))))
