"""Which class a classifier took for which, with a cursor to look inside each cell."""

from dataclasses import replace
from typing import TypeVar

from rich.console import RenderableType

from nlplab.engine.inspect.confusion import Graded
from nlplab.engine.messages import N_, _
from nlplab.tui.render.confusion import confusion_picture
from nlplab.tui.render.heatmap import Heatmap
from nlplab.tui.views.model_view import ModelView
from nlplab.tui.views.view import CURSOR_KEYS, Box
from nlplab.tui.widgets.picture import Picture

M = TypeVar("M")
G = TypeVar("G", bound=Graded)


class ConfusionView(ModelView[M, G]):
    NAME, TAKES_TEXT = N_("confusion"), False
    BINDINGS = [*CURSOR_KEYS]

    cell: tuple[int, int] | None = None  # None is the worst

    def forget(self) -> None:
        self.cell = None

    def matrix(self, found: Graded) -> tuple[Box, list[int], str]:
        """The picture; and the examples under its cursor, with what they have in common."""
        row, column = (place % len(found.classes) for place in self.cell or found.worst_cell())
        rows = found.in_cell(row, column)
        grid = replace(confusion_picture(found), cursor=(row, column))
        message = _("{true} as {guess}: {count}")
        about = message.format(
            true=found.classes[row], guess=found.classes[column], count=len(rows)
        )
        return Box(grid, _("True class down, guess across"), _("arrows move")), rows, about

    def compare(self, before: G, after: G) -> RenderableType:
        message = _("{after:.0%} right, against {before:.0%}")
        change = message.format(after=after.right.mean(), before=before.right.mean())
        return self.beside(confusion_picture(before), confusion_picture(after, before), change)

    def action_move(self, down: int, across: int) -> None:
        if self.found:
            row, column = self.cell or self.found.worst_cell()
            self.cell = row + down, column + across
            self.redraw()

    def point(self, event: Picture.Pointed) -> None:
        if isinstance(grid := event.picture.renderable, Heatmap):
            self.cell = grid.layout(*self.main.size).cell_at(*event.at) or self.cell
            self.redraw()
