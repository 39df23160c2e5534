"""Activations and gradients by layer in a deep stack, with and without residuals and layer norm."""

from typing import NamedTuple

from rich.text import Text
from textual.binding import Binding

from nlplab.engine.ideas.depth import Sizes, random_stack, sizes_by_layer
from nlplab.engine.messages import N_, _
from nlplab.tui.cycling import following
from nlplab.tui.render.curve import Curve, Series
from nlplab.tui.views.ideas.idea import IdeaView
from nlplab.tui.views.view import Box, Control, Sheet

GAINS, DEPTHS = (0.5, 1.0, 2.0), (6, 24, 48)
SPAN = 1e-4, 1e4  # at least, or a steady stack would look as steep as one that explodes


class Compared(NamedTuple):
    chosen: Sizes
    bare: Sizes  # the same weights, with neither residuals nor layer norm


class DepthView(IdeaView[Compared]):
    NAME = N_("depth")
    BINDINGS = [
        Binding("r", "residuals", show=False, tooltip=_("Residual connections on or off")),
        Binding("n", "norm", show=False, tooltip=_("Layer norm on or off")),
        Binding("w", "gain", show=False, tooltip=_("Smaller or larger weights")),
        Binding("y", "depth", show=False, tooltip=_("Fewer or more layers")),
    ]

    residuals = norm = False
    gain, depth = 0.5, 24

    def compute(self) -> Compared:
        stack = random_stack(self.depth, self.gain)
        bare = sizes_by_layer(stack, residuals=False, norm=False)
        return Compared(sizes_by_layer(stack, self.residuals, self.norm), bare)

    def draw(self, found: Compared) -> Sheet:
        chosen, bare = found
        forward = _("1 goes in, {size} comes out", size=_size(chosen.activations[-1]))
        backward = _("{size} arrives, 1 sent back", size=_size(chosen.gradients[0]))
        activations = self._curve(chosen.activations, bare.activations, "accent", _("activation"))
        gradients = self._curve(chosen.gradients, bare.gradients, "warm", _("gradient"))
        boxes = [
            Box(activations, _("Activations by layer →"), Text(forward, "accent")),
            Box(gradients, _("← Gradients by layer"), Text(backward, "warm")),
        ]
        controls = [
            Control("r", _("residuals on") if self.residuals else _("residuals off")),
            Control("n", _("layer norm on") if self.norm else _("layer norm off")),
            Control("w", _("weights ×{gain:g}", gain=self.gain)),
            Control("y", _("{count} layers", count=self.depth)),
        ]
        about = _("Typical sizes in an untrained stack, on a log scale.")
        if self.residuals or self.norm:
            about = _("Typical sizes in an untrained stack, on a log scale. Dots: with both off.")
        return Sheet(boxes, below=[Text(about, "muted")], controls=controls)

    def _curve(self, sizes: list[float], bare: list[float], ink: str, name: str) -> Curve:
        layers = range(self.depth + 1)
        series = [Series(sizes, layers, ink)]
        if self.residuals or self.norm:
            dots = Series(bare, layers, "muted", marker="·", line=False, name=_("with both off"))
            series.append(dots)
        return Curve(series, log=True, x_name=_("layer"), y_name=name, y_spans=SPAN)

    def action_residuals(self) -> None:
        self.residuals = not self.residuals
        self.recompute()

    def action_norm(self) -> None:
        self.norm = not self.norm
        self.recompute()

    def action_gain(self) -> None:
        self.gain = following(self.gain, GAINS)
        self.recompute()

    def action_depth(self) -> None:
        self.depth = following(self.depth, DEPTHS)
        self.recompute()


def _size(size: float) -> str:
    """At least two digits, with its zeros written out while they fit."""
    rounded = round(size) if size >= 10 else float(f"{size:.2g}")
    return f"{rounded:,.10f}".rstrip("0").rstrip(".") if 1e-9 <= size < 1e9 else f"{size:.0e}"
