"""The Fine-tune pane: choose a base and some examples, train, and try the result."""

from textual.binding import Binding

from nlplab.engine.data.catalogue import catalogue
from nlplab.engine.data.language import main_script
from nlplab.engine.data.sources import DEMO
from nlplab.engine.messages import _
from nlplab.engine.runs.models import Model
from nlplab.tui.panes.lab import LabPane
from nlplab.tui.panes.opening import PUBLISHED_KEY
from nlplab.tui.render.canvas import fit
from nlplab.tui.views.attention import AttentionView
from nlplab.tui.views.finetune import PlanView, PredictView, TextConfusionView, TrainingPlan
from nlplab.tui.widgets.dialogs import Choose


class FinetunePane(LabPane):
    VIEWS = (PlanView, PredictView, TextConfusionView, AttentionView)
    PLACEHOLDER = _("A sentence, or two with || between them")
    OPENS = _("Your own examples: a table, tagged words or questions")
    FOLLOWS_SCRIPT = False  # the base has to suit the data
    BINDINGS = [
        Binding("d", "data", _("data"), tooltip=_("Choose one of the lab's data sets")),
        PUBLISHED_KEY,
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.base: Model | None = None  # the last model on show that had no task
        self.plan_view, self.predict_view = self.view_of(PlanView), self.view_of(PredictView)

    def usual_data(self) -> str:
        chinese = self.plan_view.found and main_script(self.plan_view.found.example) == "Han"
        return "waimai-10k" if chinese else super().usual_data()

    def implied(self, values: dict[str, str]) -> dict[str, str]:
        """The usual starter is on show unasked, so it leaves the base to the data's script."""
        if self.base is None or self.base.spec == self.lab.starter:
            return {}
        return {"base": self.base.spec}

    def take_base(self, model: Model) -> None:
        """From another pane. A run that is on show here makes way only for a new base."""
        if model != self.base and not (model.is_starter and self.base is None):
            self.show_model(model)

    def met(self) -> None:
        if self.predict_view in self.dimmed:
            self.base = self.model
            self.training.values.pop("base", None)
        self.typed.pop(self.predict_view.OWN_TEXT, None)  # it may suit another task
        if not self.pinned:
            self.select(PlanView if self.predict_view in self.dimmed else PredictView)

    def update(self) -> None:
        values = {"data": self.training.data} | self.implied({}) | self.training.values
        self.plan_view.plan = TrainingPlan(self.lab, values)
        super().update()

    def data_chosen(self) -> None:
        self.select(PlanView)

    def _plan_for(self, data: str) -> None:
        self.training.values = self.training.carried_over() | {"data": data}
        self.data_chosen()

    def action_data(self) -> None:
        about = {name: _(catalogue()[name].about) for name in self.lab.datasets}
        about[DEMO] = _("Made-up reviews (synthetic, offline)")
        options = {name: f"{name:<19}{fit(text, 50)}" for name, text in about.items()}
        dialog = Choose(_("Fine-tune on"), _("For your own file, press o."), options)
        self.app.push_screen(dialog, lambda name: self._plan_for(name) if name else None)
