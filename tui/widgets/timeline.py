"""A run panel that follows its run, and moves along its checkpoints."""

from collections.abc import Callable

from textual import on

from nlplab.engine.errors import USER_ERRORS, InputError
from nlplab.engine.launch import raise_if_failed
from nlplab.engine.messages import _
from nlplab.engine.runs.followed import Followed
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.run import Run
from nlplab.tui.app import shell_of
from nlplab.tui.widgets.run_panel import RunPanel

POLL_EVERY = 0.4  # seconds
FILM_FRAME = 0.7


class Timeline(RunPanel):
    """Calls `show` with the checkpoint at its cursor, and `lost` with a run that is no more."""

    IDLE_KEYS = _("t train  s settings")

    def __init__(self, show: Callable[[Model], object], lost: Callable[[Run], object]) -> None:
        super().__init__()
        self._show, self._lost = show, lost
        self._filming = False

    @property
    def training(self) -> bool:
        return self.followed is not None and self.followed.status.state.alive

    def on_mount(self) -> None:
        self._poller = self.set_interval(POLL_EVERY, self.poll, pause=True)
        self._film = self.set_interval(FILM_FRAME, self._next_frame, pause=True)

    def follow(self, run: Run | None, step: int | None = None) -> None:
        self.followed = Followed.open(run, gradually=True) if run else None
        self._set_filming(False)
        self.go_to(step)
        self.poll()

    def poll(self) -> None:
        watched = self.parent is not None and self.parent.display
        if (followed := self.followed) and watched and not self._let_go_if_lost():
            was_training = self.training
            if followed.refresh():
                self.go_to(self.cursor)
            if self.followed is followed and was_training and not self.training:
                self._announce_end(followed)
        if self.training and watched:
            self._poller.resume()
        else:
            self._poller.pause()

    def _announce_end(self, followed: Followed) -> None:
        try:
            raise_if_failed(followed.run, followed.status)
        except USER_ERRORS as error:
            shell_of(self).report(error)
        self._let_go_if_lost()

    def _let_go_if_lost(self) -> bool:
        """The run may have been removed, and its name given to another."""
        if (followed := self.followed) is None:
            return False
        try:
            lost = followed.run.config().created != followed.config.created
        except InputError:
            lost = True
        if lost:
            self.followed = None
            self._lost(followed.run)
        return lost

    def go_to(self, step: int | None) -> None:
        """Show the checkpoint nearest to `step`. At the newest, or with None, follow the run."""
        if self._let_go_if_lost():
            return
        self.cursor = None
        if (followed := self.followed) and followed.checkpoints:
            try:
                model = Model.of(followed.run, step)
            except USER_ERRORS as error:
                shell_of(self).report(error)
            else:
                self.cursor = model.step if model.step < followed.checkpoints[-1] else None
                self._show(model)
        self.redraw()

    def stop_at(self, step: int | None) -> None:
        self._set_filming(False)
        self.go_to(step)

    def move(self, by: int) -> None:
        self._set_filming(False)
        self._move(by)

    def toggle_film(self) -> None:
        if not self._filming and self.cursor is None:
            self._move(-999)
        self._set_filming(not self._filming and self.cursor is not None)

    @on(RunPanel.Scrubbed)
    def _scrubbed(self, event: RunPanel.Scrubbed) -> None:
        self.stop_at(event.step)

    def _move(self, by: int) -> None:
        kept = self.followed.checkpoints if self.followed else []
        if len(kept) < 2:
            self.app.notify(
                _("This model has one checkpoint. Press t to train one with a history.")
            )
            return
        index = kept.index(self.cursor) if self.cursor in kept else len(kept) - 1
        self.go_to(kept[max(0, min(len(kept) - 1, index + by))])

    def _set_filming(self, filming: bool) -> None:
        self._filming = filming
        if filming:
            self._film.reset()
        else:
            self._film.pause()

    def _next_frame(self) -> None:
        if not shell_of(self).background.busy:  # a slow model skips no frame
            self._move(1)
        if self.cursor is None:
            self._set_filming(False)
