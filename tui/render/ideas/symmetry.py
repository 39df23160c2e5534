"""Three networks in training, side by side: what each decides, and its hidden units' weights."""

from dataclasses import dataclass

import numpy as np
from rich.console import Console, RenderableType
from rich.text import Text

from nlplab.engine.ideas.symmetry import STEPS, UNITS, Frame, Race
from nlplab.engine.labs.images.browsing import Plane
from nlplab.engine.messages import _, ngettext
from nlplab.engine.nn.softmax import softmax
from nlplab.tui.render.canvas import Canvas, Drawing
from nlplab.tui.render.curve import Curve, Series
from nlplab.tui.render.plane import PlanePicture

STARTS = {
    "zero": (_("all zero"), "bad", "×"),
    "equal": (_("all equal"), "violet", "+"),
    "random": (_("all random"), "good", ""),
}
WEIGHTS_WIDTH = 11
REACH, GRID = 1.7, 40  # the plane's half-width, and the points tried along a side
CURVE_FROM = 18  # rows


@dataclass(frozen=True)
class RacePicture(Drawing):
    race: Race
    moment: int

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        pitch = (width + 2) // len(STARTS)
        room = height * 3 // 5 if height >= CURVE_FROM else height
        rows = max(UNITS, min(room - 3, (pitch - WEIGHTS_WIDTH - 3) // 2))
        canvas = Canvas(width, max(height, rows + 3))
        for column, (start, (title, ink, marker)) in enumerate(STARTS.items()):
            frame, left = self.race.frames[start][self.moment], column * pitch
            columns = min(pitch - WEIGHTS_WIDTH - 3, 2 * rows + 2)
            legend = f"{marker or '─'} " if height >= CURVE_FROM else ""
            canvas.put(left, 0, legend + title, f"{ink}.bold")
            plane = Canvas(columns, rows)  # which leaves its legend out
            plane.paste(PlanePicture(self._plane(frame)).draw(2 * rows, rows + 1, console), 0, 0)
            canvas.paste(plane, left, 1)
            end = left + min(columns, 2 * rows) + 1 + WEIGHTS_WIDTH
            canvas.put_right(end, 0, _("weights"), "muted")
            for y, (first, second) in enumerate(frame.incoming, 1 + (rows - UNITS) // 2):
                canvas.put_right(end, y, f"{first:z5.2f} {second:z5.2f}", ink)
            score = _("loss {loss:.2f}, {share:.0%} right", loss=frame.loss, share=frame.accuracy)
            kinds = ngettext("{count} kind of unit", "{count} kinds of unit", frame.different_units)
            canvas.put(left, rows + 1, score, "text")
            canvas.put(left, rows + 2, kinds, "muted")
        if height >= CURVE_FROM:
            canvas.put(0, rows + 4, _("loss"), "muted")
            canvas.paste(self.losses().draw(width, height - rows - 5, console), 0, rows + 5)
        return canvas

    def _plane(self, frame: Frame) -> Plane:
        line = np.linspace(-REACH, REACH, GRID, dtype=np.float32)
        grid = np.stack(np.meshgrid(line, line[::-1]), -1).reshape(-1, 2)
        probabilities = softmax(frame.network.forward(grid)[1]).T.reshape(-1, GRID, GRID)
        corner = np.full(2, REACH)
        return Plane(-corner, corner, grid, probabilities.round(4), self.race.examples, [])

    def losses(self) -> Curve:
        series = []
        for start, (title, ink, marker) in STARTS.items():
            frames = self.race.frames[start][: self.moment + 1]
            steps, losses = [each.step for each in frames], [each.loss for each in frames]
            series.append(Series(losses, steps, ink, marker=marker, name=title))
        return Curve(series, x_end=STEPS, y_name=_("loss"), y_spans=[0])

    def plots(self) -> list[RenderableType]:
        return [self.losses(), Text(_("Synthetic points: a ring around a centre."), "muted")]
