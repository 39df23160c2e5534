"""The Images pane: what a two-layer network has learned, where it errs, and its gradients."""

from textual.binding import Binding

from nlplab.engine.data.sources import DEMO
from nlplab.engine.messages import _
from nlplab.tui.panes.lab import LabPane
from nlplab.tui.views import images
from nlplab.tui.widgets.dialogs import Choose

DEMO_SECONDS = "20"
DATA = {
    "cifar10": _("CIFAR-10: photographs in ten classes"),
    "shapes": _("Shapes: small synthetic pictures"),
    "spirals": _("Spirals: synthetic points in the plane"),
}


class ImagesPane(LabPane):
    VIEWS = (
        *(images.LearnedView, images.ImageConfusionView, images.MistakesView),
        *(images.NearestView, images.CurvesView, images.GradientCheckView),
    )
    OPENS = _("Images or a table to train on")
    BINDINGS = [Binding("d", "data", _("data"), tooltip=_("Train on spirals, shapes or CIFAR-10"))]

    def _demo_on_show(self) -> str | None:
        config = self.timeline.followed and self.timeline.followed.config
        return str(config.settings.get("demo")) if config and config.source.synthetic else None

    def usual_data(self) -> str:
        return DEMO if self._demo_on_show() else super().usual_data()

    def implied(self, values: dict[str, str]) -> dict[str, str]:
        """Demo data means the kind that is on show, and needs less than the usual minute."""
        if values["data"] != DEMO:
            return {}
        implied = {"demo": self._demo_on_show() or "shapes"}
        if values.keys().isdisjoint({"seconds", "steps", "epochs", "preset"}):
            implied["seconds"] = DEMO_SECONDS
        return implied

    def action_data(self) -> None:
        def chosen(name: str | None) -> None:
            if name:
                real = name in self.lab.datasets
                self.training.try_to_start({"data": name} if real else {"data": DEMO, "demo": name})

        self.app.push_screen(
            Choose(_("Train on"), _("For your own data, press o or s."), DATA), chosen
        )
