"""Backpropagation a line at a time."""

from textual.binding import Binding

from nlplab.engine.ideas.by_hand import EXAMPLES, LEARNING_RATE, Worked, lines, work_through
from nlplab.engine.messages import N_, _, ngettext, pgettext
from nlplab.tui.render.ideas.by_hand import ByHandPicture, Listing
from nlplab.tui.views.ideas.idea import IdeaView
from nlplab.tui.views.view import Box, Control, Sheet

LISTING_FROM = 122  # columns
MOST_UPDATES = 50  # then it starts again
EXPLANATIONS = {
    "sums": _("Each unit weighs the inputs, and adds its bias."),
    "hidden": _("ReLU turns what is negative into 0."),
    "scores": _("Each class weighs the hidden units."),
    "probs": _("Softmax turns scores into probabilities."),
    "loss": _("The less likely the right class, the larger the loss."),
    "d_scores": _("Each score's gradient: its probability, less what it should be."),
    "d_w2": _("A weight's gradient: its input × the gradient at its output."),
    "d_b2": _("A bias gets the gradient at its output."),
    "d_hidden": _("The gradient goes back along the same weights."),
    "d_sums": _("A unit that was off passes nothing back."),
    "d_w1": _("A weight's gradient: its input × the gradient at its output."),
    "d_b1": _("A bias gets the gradient at its output."),
}


class BackpropView(IdeaView[Worked]):
    NAME, UNIT = N_("backprop"), pgettext("unit", "line")
    STEPS, SPEED = len(lines()), 0.5
    BINDINGS = [
        Binding("u", "update", show=False, tooltip=_("Move each weight against its gradient")),
        Binding(
            "n", "next_example", show=False, tooltip=_("Another input, with the first weights")
        ),
    ]
    DEFAULT_CSS = "BackpropView .box.side { width: 44; }"

    example = updates = 0

    def compute(self) -> Worked:
        return work_through(self.example, self.updates)

    def draw(self, found: Worked) -> Sheet:
        picture = ByHandPicture(found, self.stepper.position)
        if line := picture.line:
            title = _("Backward: ◂ marks a gradient") if line.backward else _("Forward")
        else:
            title = _("A two-layer network")
        if self.updates:
            title += " · " + ngettext("after {count} update", "after {count} updates", self.updates)
        about = EXPLANATIONS[line.name] if line else _("✓ marks the right class")
        boxes = [Box(picture, title, about)]
        if self.size.width >= LISTING_FROM:
            boxes.append(Box(Listing(found, self.stepper.position), _("The code")))
        controls = [
            Control("u", _("update: weight -= {rate} × gradient", rate=LEARNING_RATE)),
            Control("n", _("example {n}/{count}", n=self.example + 1, count=len(EXAMPLES))),
        ]
        return Sheet(boxes, controls=controls, steps=True)

    def action_update(self) -> None:
        self.updates = (self.updates + 1) % (MOST_UPDATES + 1)
        self.recompute()

    def action_next_example(self) -> None:
        self.example, self.updates = (self.example + 1) % len(EXAMPLES), 0
        self.recompute()
