"""A pane that follows a run, and shows the user's own input through any of its checkpoints."""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from rich.console import RenderableType
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import Input

from nlplab.engine.errors import InputError, RunError
from nlplab.engine.labs import find_lab
from nlplab.engine.launch import raise_if_failed
from nlplab.engine.models import find_model
from nlplab.engine.runs.followed import Followed
from nlplab.engine.runs.models import Model, find_run_or_starter
from nlplab.engine.runs.run import Run, list_runs
from nlplab.tui.panes import PANES
from nlplab.tui.panes.base import Pane
from nlplab.tui.widgets.picture import Picture
from nlplab.tui.widgets.prompt import Prompt
from nlplab.tui.widgets.run_panel import RunPanel

POLL_EVERY = 0.4  # seconds
FILM_FRAME = 0.7


class TimelinePane(Pane):
    """A subclass yields its pictures from `compose_body`, and draws `self.model` in `redraw`."""

    TEXT: ClassVar[str] = ""  # what the prompt opens with; without one there is no prompt
    PLACEHOLDER: ClassVar[str] = ""
    BINDINGS = [
        Binding("left_square_bracket", "checkpoint(-1)", "earlier", tooltip="Earlier checkpoint"),
        Binding("right_square_bracket", "checkpoint(1)", "later", tooltip="Later checkpoint"),
        Binding("f", "film", "film", tooltip="Play the checkpoints as a film"),
        Binding("k", "pin", "keep", tooltip="Keep this checkpoint beside others, or let it go"),
        Binding("enter,i", "type", show=False, tooltip="Type your own text"),
        Binding("escape", "leave_prompt", show=False),
        Binding("c", "panel('next_curve')", show=False, tooltip="Next curve"),
        Binding("l", "panel('toggle_log')", show=False, tooltip="Log scale on or off"),
        Binding("m", "panel('next_smoothing')", show=False, tooltip="More or less smoothing"),
        Binding("z", "zoom", show=False, tooltip="Give the picture the whole pane"),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.labs = PANES[name].labs
        self.panel = RunPanel()
        self.prompt = Prompt(self.TEXT, self.PLACEHOLDER)
        self.body, self.comparison = Vertical(id="body"), Picture("comparison")
        self.text = self.TEXT
        self.model: Model | None = None
        self.pinned: Model | None = None

    # What a subclass fills in.

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def compare(self, pinned: Model, current: Model) -> Callable[[], RenderableType]:
        """Work for the background: both models on the user's input, with differences marked."""
        raise NotImplementedError

    # Following a run.

    def compose(self) -> ComposeResult:
        yield self.panel
        if self.TEXT:
            yield self.prompt
        if self.VIEWS:
            yield self.view_bar
        with self.body:
            yield from self.compose_body()
        yield self.comparison

    def on_mount(self) -> None:
        self._poller = self.set_interval(POLL_EVERY, self.poll, pause=True)
        self._film = self.set_interval(FILM_FRAME, self._next_frame, pause=True)
        self._filming = False

    def on_show(self) -> None:
        self.poll()

    def begin(self) -> None:
        """Open on a run that is still going, or else on the starter."""
        alive = [each for each in list_runs() if each.status.state.alive and each.config]
        ours = [each.run for each in alive if each.config and each.config.lab in self.labs]
        self.panel.redraw()
        self.follow(ours[0] if ours else find_run_or_starter(find_lab(self.labs[0]).starter))

    def follow(self, run: Run, step: int | None = None) -> None:
        self.panel.followed = Followed.open(run)
        self._set_filming(False)
        self.go_to(step)
        self.poll()

    def show_model(self, model: Model) -> None:
        if model.folder:
            self.follow(model.run, model.step)
        else:
            self.panel.followed, self.model = None, model
            self.panel.redraw()
            self.update()

    def open_target(self, target: str) -> None:
        path = Path(target).expanduser()
        if path.exists():
            self.open_path(path)
        else:
            self.open_model(target)

    def open_model(self, spec: str) -> None:
        try:
            run = find_run_or_starter(spec)  # it may have no checkpoint yet
        except InputError:
            run = None
        if run and run.config().lab in self.labs:
            self.follow(run)
        else:
            self.show_model(find_model(spec, *self.labs))

    def poll(self) -> None:
        followed = self.panel.followed
        if followed and self.display:
            was_alive = followed.status.state.alive
            if followed.refresh():
                self.go_to(self.panel.cursor)
            if was_alive and not followed.status.state.alive:
                self._announce_end(followed)
        if followed and self.display and followed.status.state.alive:
            self._poller.resume()
        else:
            self._poller.pause()

    def _announce_end(self, followed: Followed) -> None:
        try:
            raise_if_failed(followed.run, followed.status)
        except (InputError, RunError) as error:
            self.report(error)
        if not followed.run.folder.exists():
            with self.reporting():
                self.begin()

    # Moving along it.

    def go_to(self, step: int | None) -> None:
        """Show the checkpoint nearest to `step`. At the newest, or with None, follow the run."""
        followed = self.panel.followed
        if followed is None:
            return
        self.panel.cursor, model = None, self.model
        if followed.checkpoints:
            with self.reporting():
                model = Model.of(followed.run, step)
                self.panel.cursor = model.step if model.step < followed.checkpoints[-1] else None
        self.panel.redraw()
        if model != self.model:
            self.model = model
            self.update()

    def update(self) -> None:
        """The model or the text has changed."""
        self.body.display, self.comparison.display = not self.pinned, bool(self.pinned)
        if self.model and self.pinned:
            titles = "Side by side", "[ ] moves the right side · k lets go"
            work = self.compare(self.pinned, self.model)
            self.compute(work, lambda picture: self.comparison.show(picture, *titles), "compare")
        elif self.model:
            self.redraw()

    def set_view(self, view: str) -> None:
        self.pinned, self.body.display, self.comparison.display = None, True, False
        super().set_view(view)

    def pictures(self) -> list[Picture]:
        in_panel = (self.panel.about, self.panel.plot, self.panel.scores)
        return [picture for picture in super().pictures() if picture not in in_panel]

    @on(RunPanel.Scrubbed)
    def scrub(self, event: RunPanel.Scrubbed) -> None:
        self._set_filming(False)
        self.go_to(event.step)

    def action_checkpoint(self, by: int) -> None:
        self._set_filming(False)
        self._move(by)

    def _move(self, by: int) -> None:
        kept = self.panel.followed.checkpoints if self.panel.followed else []
        if len(kept) < 2:
            self.app.notify(
                "This model has one checkpoint. Press t to train one that has a history."
            )
            return
        index = kept.index(self.panel.cursor) if self.panel.cursor in kept else len(kept) - 1
        self.go_to(kept[max(0, min(len(kept) - 1, index + by))])

    def action_film(self) -> None:
        if not self._filming and self.panel.cursor is None:
            self._move(-999)
        self._set_filming(not self._filming and self.panel.cursor is not None)

    def _set_filming(self, filming: bool) -> None:
        self._filming = filming
        (self._film.reset if filming else self._film.pause)()

    def _next_frame(self) -> None:
        if not self.shell.background.busy:  # a slow model skips no frame
            self._move(1)
        if self.panel.cursor is None:
            self._set_filming(False)

    def action_pin(self) -> None:
        self.pinned = None if self.pinned else self.model
        self.update()

    def action_panel(self, change: str) -> None:
        getattr(self.panel, change)()

    def action_zoom(self) -> None:
        self.toggle_class("zoomed")

    # The prompt.

    def set_text(self, text: str) -> None:
        self.text = self.prompt.field.value = text
        self.update()

    def action_type(self) -> None:
        if self.TEXT:
            self.prompt.field.focus()

    def action_leave_prompt(self) -> None:
        self.prompt.field.value = self.text
        self.focus()

    def route_key(self, event: events.Key) -> bool:
        field, letter = self.prompt.field, event.character or ""
        if event.key == "enter" and self.screen.focused is field:
            field.call_later(field.action_submit)  # after the letters that are still on their way
            self.screen.set_focus(self)
            return True
        if self.TEXT and self.screen.focused is self:
            if event.key in ("enter", "i"):
                self.screen.set_focus(field)
                return True
            if letter.isalpha() and not letter.islower():  # no command: it begins a sentence
                self.screen.set_focus(field)
        return False

    @on(Input.Submitted)
    def submit_text(self, event: Input.Submitted) -> None:
        self.set_text(event.value.strip() or self.text)
