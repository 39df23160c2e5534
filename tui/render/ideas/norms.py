"""A batch beside its layer norm and its batch norm, with the numbers that one result comes from."""

from dataclasses import dataclass

import numpy as np
from rich.console import Console, RenderableType
from rich.text import Text

from nlplab.engine.ideas.norms import Normed
from nlplab.engine.messages import _
from nlplab.engine.nn.softmax import Floats
from nlplab.tui.render.canvas import Canvas, Drawing
from nlplab.tui.render.heatmap import Cell, Meaning
from nlplab.tui.render.number_grid import NumberGrid

ROWS = 4  # of the largest batch
NAMES = "ABCD"


@dataclass(frozen=True)
class NormsPicture(Drawing):
    normed: Normed
    cursor: Cell

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        cell, pitch = max(6, min(11, (width - 8) // 11)), max(1, min(3, (height - 8) // ROWS))
        narrow, (row, column), batch = cell - 3, self.cursor, self.normed.batch
        gap = min(8, max(1, (width - 3 - 4 * narrow - 8 * cell) // 2))
        air = int(height >= 10)
        under = 2 + air + (ROWS - 1) * pitch + 1 + air
        picture = Canvas(3 + 4 * narrow + 8 * cell + 2 * gap, under + 2)
        rows = range(2 + air, under, pitch)

        picture.put(0, 0, _("a batch"), "text.bold")
        picture.put(0, 1, _("a row an example"), "muted")
        for y, name in zip(rows, NAMES[: len(batch)], strict=False):
            picture.put(0, y, name, "muted")
        for (r, c), value in np.ndenumerate(batch):
            ink = "accent" if r == row else "warm" if c == column else "muted"
            self._put(picture, 2 + (c + 1) * narrow, rows[r], f"{value:.0f}", (r, c), ink)

        left = 3 + 4 * narrow + gap
        sides = (
            (_("layer norm"), _("↔ along each row"), "accent", self.normed.layer_norm, 1),
            (_("batch norm"), _("↕ down each column"), "warm", self.normed.batch_norm, 0),
        )
        for title, direction, ink, values, axis in sides:
            picture.put(left + 1, 0, title, f"{ink}.bold")
            picture.put(left + 1, 1, direction, "muted")
            for (r, c), value in np.ndenumerate(values):
                shares = r == row if axis else c == column
                end, text = left + (c + 1) * cell - 1, f"{value:z.2f}"
                self._put(picture, end, rows[r], text, (r, c), ink if shares else "muted")
            used = batch[row] if axis else batch[:, column]
            self._put_working(picture, left + 1, under, used, values[self.cursor], ink)
            left += 4 * cell + gap
        canvas = Canvas(width, max(height, picture.height))
        canvas.paste(picture, (width - picture.width) // 2, (canvas.height - picture.height) // 2)
        return canvas

    def _put(self, canvas: Canvas, end: int, y: int, text: str, at: Cell, ink: str) -> None:
        canvas.put_right(end, y, text, "selected" if at == self.cursor else ink)

    def _put_working(
        self, canvas: Canvas, x: int, y: int, used: Floats, result: float, ink: str
    ) -> None:
        numbers = " ".join(f"{value:.0f}" for value in used)
        canvas.put(x, y, _("from {numbers}:", numbers=numbers), "muted")
        if deviation := used.std():
            working = f"({self.normed.batch[self.cursor]:.0f}-{used.mean():g})/{deviation:.2f}"
        else:
            working = f"{self.normed.batch[self.cursor]:.0f}-{used.mean():g}"
        canvas.put(x, y + 1, f"{working} = {result:z.2f}", ink)

    def plots(self) -> list[RenderableType]:
        names, meaning = (
            NAMES[: len(self.normed.batch)],
            Meaning(_("example"), _("feature"), _("number")),
        )

        def grid(values: Floats, low: float, high: float) -> NumberGrid:
            return NumberGrid(
                values.astype(np.float32), names, "1234", None, low, high, meaning=meaning
            )

        return [
            *(Text(_("a batch")), grid(self.normed.batch, 0, 9)),
            *(Text(_("layer norm")), grid(self.normed.layer_norm, -2, 2)),
            *(Text(_("batch norm")), grid(self.normed.batch_norm, -2, 2)),
        ]
