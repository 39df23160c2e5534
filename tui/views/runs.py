"""The selected run's settings, and several runs' curves laid over each other."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Group
from rich.text import Text

from nlplab.engine.messages import N_, _
from nlplab.engine.runs.followed import Followed
from nlplab.engine.settings import label_of
from nlplab.tui.render.comparison import Comparison, metrics_of
from nlplab.tui.render.text import visible
from nlplab.tui.views.view import Box, Sheet, View
from nlplab.tui.wording import without_options


@dataclass(frozen=True)
class Chosen:
    selected: Followed | None = None
    compared: Sequence[Followed] = ()  # the marked runs, and the selected one
    problem: str = ""  # why the selected one ended, if not well
    curve: str = "loss"
    log_scale: bool = True
    smoothing: int = 1


class RunsView(View):
    chosen = Chosen()

    def draw(self, chosen: Chosen) -> Sheet:
        raise NotImplementedError

    def show(self, chosen: Chosen) -> None:
        self.chosen = chosen
        self.redraw()

    def redraw(self) -> None:
        self.paint(self.draw(self.chosen))


class SettingsView(RunsView):
    NAME = N_("runs")

    def draw(self, chosen: Chosen) -> Sheet:
        settings = chosen.selected.choices() if chosen.selected else {}
        lines = [Text(visible(without_options(chosen.problem)), "bad")] if chosen.problem else []
        pairs = (
            Text.assemble((visible(f"{label_of(key)} "), "muted"), _shown(value))
            for key, value in settings.items()
            if value != ""
        )
        return Sheet([Box(Group(*lines, Text("  ").join(pairs)), _("Settings"))])


class ByStepView(RunsView):
    NAME, BY_TIME = N_("compare by step"), False

    def draw(self, chosen: Chosen) -> Sheet:
        runs = chosen.compared
        metrics = metrics_of(runs) or ["loss"]
        metric = chosen.curve if chosen.curve in metrics else metrics[0]
        curves = Comparison(runs, metric, self.BY_TIME, chosen.log_scale, chosen.smoothing)
        box = Box(curves if runs else "", _("Comparison"), _("k keeps a run · c next curve"))
        return Sheet([box], tall=True)


class ByTimeView(ByStepView):
    NAME, BY_TIME = N_("compare by time"), True


def _shown(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else visible(str(value))
