"""Three networks in training, side by side: what each decides, and its hidden units' weights."""

from dataclasses import dataclass

from rich.console import Console, RenderableType
from rich.text import Text

from nlplab.engine.ideas.symmetry import STEPS, UNITS, Race
from nlplab.engine.messages import _, ngettext
from nlplab.tui.render.canvas import Canvas, Drawing
from nlplab.tui.render.curve import Curve, Series
from nlplab.tui.render.plane import PlanePicture
from nlplab.tui.render.theme import is_plain

STARTS = {  # each one's title, its colour, and its curve's mark where there is no colour
    "zero": (_("all zero"), "bad", "×"),
    "equal": (_("all equal"), "violet", "+"),
    "random": (_("all random"), "good", ""),
}
WEIGHTS_WIDTH = 11
CURVE_FROM = 17  # rows


@dataclass(frozen=True)
class RacePicture(Drawing):
    race: Race
    moment: int

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        pitch, with_curve = (width + 2) // len(STARTS), height >= CURVE_FROM
        room = height * 3 // 5 if with_curve else height
        rows = max(UNITS, min(room - 3, (pitch - WEIGHTS_WIDTH - 3) // 2))
        canvas = Canvas(width, max(height, rows + 3))
        top = 0 if with_curve else (canvas.height - rows - 3) // 2
        for column, start in enumerate(STARTS):
            canvas.paste(self._network(start, rows, console), column * pitch, top)
        if with_curve:
            curve = self.losses(marked=is_plain(console))
            canvas.put(0, rows + 4, _("loss"), "muted")
            canvas.paste(curve.draw(width, height - rows - 5, console), 0, rows + 5)
        return canvas

    def _network(self, start: str, rows: int, console: Console) -> Canvas:
        (title, ink, marker), frame = STARTS[start], self.race.frames[start][self.moment]
        canvas = Canvas(2 * rows + 1 + WEIGHTS_WIDTH, rows + 3)
        canvas.put(0, 0, f"{title} {marker}" if is_plain(console) else title, f"{ink}.bold")
        boundary = PlanePicture(frame.plane(self.race.examples))
        canvas.paste(boundary.draw(2 * rows, rows + 1, console), 0, 1)
        canvas.put_right(canvas.width, 0, _("weights"), "muted")
        for y, (first, second) in enumerate(frame.incoming, 1 + (rows - UNITS) // 2):
            canvas.put_right(canvas.width, y, f"{first:z5.2f} {second:z5.2f}", ink)
        score = _("loss {loss:.2f}, {share:.0%} right", loss=frame.loss, share=frame.accuracy)
        kinds = ngettext("{count} kind of unit", "{count} kinds of unit", frame.different_units)
        canvas.put(0, rows + 1, score, "text")
        canvas.put(0, rows + 2, kinds, "muted")
        return canvas

    def losses(self, marked: bool = False) -> Curve:
        series = []
        for start, (title, ink, marker) in STARTS.items():
            frames = self.race.frames[start][: self.moment + 1]
            steps, losses = [each.step for each in frames], [each.loss for each in frames]
            series.append(Series(losses, steps, ink, marker=marker if marked else "", name=title))
        return Curve(series, x_end=STEPS, y_name=_("loss"), y_spans=[0])

    def plots(self) -> list[RenderableType]:
        return [self.losses(), Text(_("Synthetic points: a ring around a centre."), "muted")]
