"""Zero, equal and random first weights, trained side by side."""

from textual.binding import Binding

from nlplab.engine.ideas import symmetry
from nlplab.engine.messages import N_, _
from nlplab.tui.render.ideas.symmetry import RacePicture
from nlplab.tui.views.ideas.idea import IdeaView
from nlplab.tui.views.view import Box, Control, Sheet


class SymmetryView(IdeaView[symmetry.Race]):
    NAME, STEPS, SPEED = N_("symmetry"), symmetry.STEPS, 15
    BINDINGS = [Binding("r", "next_seed", show=False, tooltip=_("Draw other random weights"))]

    seed = 0

    def compute(self) -> symmetry.Race:
        return symmetry.race(self.seed)

    def draw(self, found: symmetry.Race) -> Sheet:
        title = _("Three starts: which learns to tell the ring from its centre?")
        about = _("synthetic points · a row of numbers is one unit's weights")
        box = Box(RacePicture(found, self.stepper.position), title, about)
        return Sheet([box], controls=[Control("r", _("other random weights"))], steps=True)

    def action_next_seed(self) -> None:
        self.seed += 1
        self.recompute()
