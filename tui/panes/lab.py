"""A lab's pane: a prompt, views of one checkpoint, and under them the timeline of its run."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from nlplab.engine.data.language import main_script
from nlplab.engine.data.lines import check_lines
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import EncodingError, InputError
from nlplab.engine.inspect.protocols import Heads
from nlplab.engine.labs import find_lab
from nlplab.engine.messages import _, pgettext
from nlplab.engine.models import excuse
from nlplab.engine.runs.models import Model, find_run_or_starter
from nlplab.engine.runs.run import Run, list_runs
from nlplab.engine.runs.starters import starter_for
from nlplab.tui.panes import PANES, opening
from nlplab.tui.panes.prompting import AnyView, PromptingPane
from nlplab.tui.panes.training import Training
from nlplab.tui.views.model_view import ModelView, Subject
from nlplab.tui.views.view import View
from nlplab.tui.widgets.run_panel import RUN_KEYS
from nlplab.tui.widgets.starter_line import StarterLine
from nlplab.tui.widgets.timeline import Timeline

ROOMY = 28  # lines; with fewer, a finished run's curve makes way for a tall view


class LabPane(PromptingPane):
    OPENS: ClassVar[str] = _("A data file to train on")
    PUBLISHED: ClassVar[str] = opening.EXAMPLES  # models on Hugging Face to suggest
    CHINESE_DATA: ClassVar[str] = ""  # to train on while the text on show is Chinese
    OPENS_FOLDERS = True
    FOLLOWS_SCRIPT = True  # whether a typed text chooses the starter
    BINDINGS = [
        Binding("t", "train", pgettext("key", "train"), tooltip=_("Train a new model")),
        Binding("s", "settings", _("settings"), tooltip=_("Choose data and settings, then train")),
        Binding("b", "fork", show=False, tooltip=_("Fork this checkpoint, with other settings")),
        Binding("o", "choose", _("open"), tooltip=_("Open a run, a starter or a file")),
        Binding("g", "take_offer", _("starter"), tooltip=_("Open a starter that has this view")),
        Binding(
            "left_square_bracket", "checkpoint(-1)", _("earlier"), tooltip=_("Earlier checkpoint")
        ),
        Binding("right_square_bracket", "checkpoint(1)", _("later"), tooltip=_("Later checkpoint")),
        Binding("f", "film", _("film"), tooltip=_("Play the checkpoints as a film")),
        Binding(
            "k",
            "pin",
            pgettext("key", "keep"),
            tooltip=_("Keep this checkpoint beside others, or let it go"),
        ),
        Binding("enter,i", "type", show=False, tooltip=_("Type your own text")),
        Binding("escape", "leave_prompt", show=False),
        Binding("z", "zoom", show=False, tooltip=_("Give the picture the whole pane")),
        *RUN_KEYS,
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.labs = PANES[name].labs
        self.lab = find_lab(name)  # the one that it trains
        self.timeline = Timeline(self._take, self._lost)
        self.starter_line = StarterLine(self.prompt)
        self.by_default = ""  # the starter on show only because the user has chosen no model
        self.training = Training(self)
        self.model: Model | None = None
        self.pinned: Model | None = None
        self.data: Source | None = None
        self.off: Heads = frozenset()
        self.zoomed = False

    # What a subclass may change.

    def usual_data(self) -> str:
        """Real data is the normal path: the first of the lab's sets, whether here or not."""
        if self.CHINESE_DATA and main_script(self.text or self.prompt.field.value) == "Han":
            return self.CHINESE_DATA
        return self.lab.datasets[0]

    def implied(self, values: dict[str, str]) -> dict[str, str]:
        """Settings for a new run that follow from what is on show, unless the user gives them."""
        return {}

    def open_file(self, path: Path, encoding: str) -> None:
        """A file or folder that is no run."""
        self.train_on(path, encoding)

    def data_chosen(self) -> None:
        """`training` has other data for the next run."""

    def met(self) -> None:
        """Another run is on show, and `dimmed` says which views do not apply to it."""
        able = [view for view in self.views if view not in self.dimmed]
        if able and self.view in self.dimmed and not self.pinned:
            self.select(type(able[0]))

    # Opening.

    def compose(self) -> ComposeResult:
        yield from (self.view_bar, self.prompt, self.starter_line, self.body, self.timeline)

    def on_show(self) -> None:
        self.timeline.poll()

    def begin(self) -> None:
        """Open on a run that is still going, or else on the starter."""
        alive = [each for each in list_runs() if each.status.state.alive]
        ours = [each.run for each in alive if each.config and each.config.lab == self.lab.name]
        if ours:
            self.timeline.follow(ours[0])
        else:
            self._show_by_default(self.lab.starter)

    def _show_by_default(self, starter: str) -> None:
        self.by_default = starter
        self.timeline.follow(find_run_or_starter(starter))

    def _better_starter(self) -> str | None:
        """One that reads the text's script, unless the user chose or pinned what is on show."""
        followed = self.timeline.followed
        if not followed or followed.run.name != self.by_default or self.pinned:
            return None
        suited = starter_for(self.text, self.by_default)
        return suited if suited != self.by_default and self.FOLLOWS_SCRIPT else None

    def ensure_model(self) -> None:
        if self.model is None and self.timeline.followed is None:
            self.begin()

    def open_target(self, target: str) -> None:
        path = Path(target).expanduser()
        if path.exists():
            self.open_path(path)
        else:
            opening.open_named(self, target)

    def open_path(self, path: Path, encoding: str = "utf-8") -> None:
        folder = path.parent if path.name == "config.json" else path
        if (folder / "config.json").is_file():
            opening.open_named(self, str(folder))
        else:
            try:
                self.open_file(path, encoding)
            except EncodingError as error:
                opening.ask_for_encoding(self, path, error)
            self.ensure_model()

    def open_text(self, text: str, name: str) -> None:
        if not (self.PLACEHOLDER and text.strip()):
            raise InputError(_("{name} holds no text that this pane can show.", name=name))
        check_lines(text, name)
        self.ensure_model()
        self.take_text(text, name)

    def train_on(self, path: Path, encoding: str) -> None:
        self.training.preview(Source.named(str(path)).spec, encoding)

    def show_model(self, model: Model) -> None:
        self.timeline.follow(model.run if model.folder else None, model.step)
        if model.folder is None:
            self._take(model)

    def _take(self, model: Model) -> None:
        last, self.model = self.model, model
        another = last is None or last.origin != model.origin
        if another:
            self.off = frozenset()
        if model != last:
            self.update()
        if another:
            self.shell.background.submit(self, partial(self._unable, model), self._meet, _shown)
        self.make_room()

    def _unable(self, model: Model) -> list[AnyView]:
        return [view for view in self.views if excuse(model, view.NEEDS)]

    def _meet(self, unable: list[AnyView]) -> None:
        self.dimmed = unable
        self.draw_view_bar()
        self.met()

    def _lost(self, run: Run) -> None:
        """A run that was refused never replaced the model on show, so that one stays."""
        if self.pinned and self.pinned.folder == run.folder:
            self.pinned = None
        with self.reporting():
            if self.model and self.model.folder != run.folder:
                self.show_model(self.model)
            else:
                self.model = None
                self.begin()

    # The view.

    def update(self) -> None:
        if starter := self._better_starter():
            self._show_by_default(starter)
        elif self.model:
            subject = Subject(self.model, self.text, self.data, self.off)
            self.view.show(subject, self.pinned)
            self.starter_line.describe(self.model, self.text if self.view.TAKES_TEXT else "")

    def recompute(self) -> None:
        self.view.blank()
        self.update()

    def select(self, kind: type[AnyView]) -> None:
        self.pinned = None
        self.view_of(kind).blank()
        super().select(kind)

    @on(ModelView.Steered)
    def _steered(self, event: ModelView.Steered) -> None:
        self.typed[self.view.OWN_TEXT], self.off = event.subject.text, event.subject.off

    @on(View.Painted)
    def _painted(self) -> None:
        if not self.view.waiting:  # or the layout would jump twice
            self.make_room()
            if not self.prompt.in_use:
                self.fill_prompt()

    def make_room(self) -> None:
        foreign = self.model is not None and self.timeline.followed is None
        cramped = self.view.sheet.tall and self.size.height < ROOMY and not self.timeline.training
        self.timeline.display = not (self.zoomed or foreign or cramped)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        possible = {
            "take_offer": not self.view.applies and bool(self.view.STARTER),
            "leave_prompt": self.screen.focused is self.prompt.field,
            "type": bool(self.PLACEHOLDER),
            "line": len(self.lines) > 1,
        }
        return possible.get(action, True)

    def action_take_offer(self) -> None:
        with self.reporting():
            opening.open_named(self, self.view.STARTER)

    def action_pin(self) -> None:
        self.pinned = None if self.pinned else self.model
        self.update()

    def action_zoom(self) -> None:
        self.zoomed = not self.zoomed
        self.make_room()

    # The run.

    def action_choose(self) -> None:
        opening.choose(self)

    def action_open_published(self) -> None:
        opening.ask_for_published(self)

    def action_train(self) -> None:
        self.training.again()

    def action_settings(self) -> None:
        self.training.ask()

    def action_fork(self) -> None:
        if self.model and self.model.folder:
            with self.reporting():
                self.training.ask_to_fork(self.model)

    async def action_panel(self, action: str) -> None:
        with self.reporting():
            await self.timeline.run_action(action)
            self.timeline.poll()

    def action_checkpoint(self, by: int) -> None:
        self.timeline.move(by)

    def action_film(self) -> None:
        self.timeline.toggle_film()


def _shown(error: Exception) -> None:
    """The view asks the same model, and shows why it cannot be opened."""
