"""The Fine-tune pane: choose a base and some examples, train, and try the result."""

from textual.binding import Binding

from nlplab.engine.data.catalogue import catalogue
from nlplab.engine.data.language import main_script
from nlplab.engine.data.sources import DEMO
from nlplab.engine.messages import _
from nlplab.engine.remembered import remember
from nlplab.engine.runs.models import Model
from nlplab.tui.panes.lab import LabPane
from nlplab.tui.panes.opening import PUBLISHED_KEY
from nlplab.tui.render.canvas import fit
from nlplab.tui.views.attention import AttentionView
from nlplab.tui.views.finetune import PlanView, PredictView, TextConfusionView, TrainingPlan
from nlplab.tui.widgets.dialogs import Choose

TYPED_FOR = "task"  # kept beside the text to predict, which may not suit another task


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
        elif self.typed.get(TYPED_FOR, "") not in ("", self._task_shown):
            self.typed.pop(PredictView.OWN_TEXT, None)
        if not self.pinned:
            self.select(PlanView if self.predict_view in self.dimmed else PredictView)

    @property
    def _task_shown(self) -> str:
        """Of the model on show. A published one's is known only once it is opened."""
        if self.model and self.model.folder and (followed := self.timeline.followed):
            return str(followed.config.settings.get("task", ""))
        return self.model.name if self.model else ""

    def set_text(self, text: str) -> None:
        super().set_text(text)
        if self.view is self.predict_view:
            self.typed[TYPED_FOR] = self._task_shown

    def submit(self, text: str) -> None:
        super().submit(text)
        remember(str(self.name), {TYPED_FOR: self.typed.get(TYPED_FOR, "")})

    def make_room(self) -> None:
        """Under the plan, the base's or an earlier run's curve would be taken for the next's."""
        super().make_room()
        followed = self.timeline.followed
        fine_tuning = followed and followed.config.lab == self.lab.name and self.timeline.training
        if self.view is self.plan_view and not fine_tuning:
            self.timeline.display = False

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
