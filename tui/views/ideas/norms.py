"""Layer norm against batch norm."""

from textual.binding import Binding

from nlplab.engine.ideas.norms import Normed, both_norms
from nlplab.engine.messages import N_, _
from nlplab.tui.cycling import following
from nlplab.tui.render.heatmap import Cell
from nlplab.tui.render.ideas.norms import NormsPicture
from nlplab.tui.views.ideas.idea import IdeaView
from nlplab.tui.views.view import CURSOR_KEYS, Box, Control, Sheet

BATCHES = {
    "first": _("A with three others"),
    "second": _("A with three new others"),
    "alone": _("A alone"),
}


class NormsView(IdeaView[Normed]):
    NAME = N_("norms")
    BINDINGS = [
        *CURSOR_KEYS,
        Binding("n", "next_batch", show=False, tooltip=_("Put example A in another batch")),
    ]

    neighbours = "first"
    cursor: Cell = (0, 0)

    def compute(self) -> Normed:
        return both_norms(self.neighbours)

    def draw(self, found: Normed) -> Sheet:
        rows, columns = found.batch.shape
        self.cursor = self.cursor[0] % rows, self.cursor[1] % columns
        formula = _("(number - mean) / deviation, as in training")
        box = Box(NormsPicture(found, self.cursor), BATCHES[self.neighbours], formula)
        controls = [Control("n", _("another batch")), Control("down", _("another number"))]
        return Sheet([box], controls=controls)

    def action_move(self, down: int, across: int) -> None:
        self.cursor = self.cursor[0] + down, self.cursor[1] + across
        self.redraw()

    def action_next_batch(self) -> None:
        self.neighbours = following(self.neighbours, list(BATCHES))
        self.recompute()
