"""A feed-forward layer fitting a curve, as its units grow in number."""

from rich.text import Text
from textual.binding import Binding

from nlplab.engine.ideas.curve_fit import CURVES, MOST_UNITS, Fit, X, fits
from nlplab.engine.messages import N_, _, ngettext, pgettext
from nlplab.tui.cycling import following
from nlplab.tui.render.curve import Curve, Series
from nlplab.tui.views.ideas.idea import IdeaView
from nlplab.tui.views.view import Box, Control, Sheet

DOTS = slice(None, None, 8)  # the points of the target that are drawn
MARGIN = 0.4  # room for a fit to overshoot, so that the axis holds still


class UnitsView(IdeaView[list[Fit]]):
    NAME, UNIT, STEPS = N_("units"), pgettext("unit", "unit"), MOST_UNITS
    BINDINGS = [
        Binding("r", "relu", show=False, tooltip=_("ReLU on or off")),
        Binding("n", "next_curve", show=False, tooltip=_("Another curve to fit")),
    ]
    DEFAULT_CSS = "UnitsView .box.side { width: 32%; }"

    curve, relu = "wave", True

    def compute(self) -> list[Fit]:
        return fits(CURVES[self.curve], self.relu)

    def draw(self, found: list[Fit]) -> Sheet:
        units = self.stepper.position
        fit, errors = found[units], [each.error for each in found[: units + 1]]
        target = CURVES[self.curve]
        dots = Series(target[DOTS], X[DOTS], "warm", marker="•", line=False, name=_("target curve"))
        picture = Curve(
            [Series(fit.output, X, name=_("the layer's output")), dots],
            ticks=fit.bends if self.relu else [],
            x_name=_("input"),
            y_name=_("output"),
            y_spans=[round(target.min()) - MARGIN, round(target.max()) + MARGIN],
        )
        layer = ngettext("A layer of {count} unit", "A layer of {count} units", units)
        title = Text.assemble((layer, "accent"), ("  • " + _("target curve"), "warm"))
        error = Series(errors, range(units + 1), "good")
        falling = Curve(
            [error], x_end=MOST_UNITS, x_name=_("units"), y_name=_("error of the fit"), y_spans=[0]
        )
        boxes = [
            Box(picture, title, _("┴ a unit's bend · fitted by least squares")),
            Box(falling, _("Error by units"), Text(f"{fit.error:.3f}", "good.bold")),
        ]
        relu = Control("r", _("ReLU on") if self.relu else _("ReLU off"))
        return Sheet(boxes, controls=[relu, Control("n", _("another curve"))], steps=True)

    def action_relu(self) -> None:
        self.relu = not self.relu
        self.recompute()

    def action_next_curve(self) -> None:
        self.curve = following(self.curve, list(CURVES))
        self.recompute()
