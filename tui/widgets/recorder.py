"""Playing a pane's steps or checkpoints under a dialog, and saving what its screen shows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from textual.app import ComposeResult
from textual.widget import Widget
from textual.widgets import Static

from nlplab.engine.destination import Destination
from nlplab.engine.messages import _
from nlplab.tui.app import shell_of
from nlplab.tui.capture import settled, widget_rows
from nlplab.tui.render.animation import Rows, kept_steps, sampling_note, timed
from nlplab.tui.render.export import export_animation
from nlplab.tui.widgets.dialogs import Dialog
from nlplab.tui.widgets.picture import palette_of


@dataclass(frozen=True)
class Playable:
    count: int
    go_to: Callable[[int], object]
    put_back: Callable[[], object]


class Recorder(Dialog[None]):
    """It takes the keys meanwhile, so that none changes what is being recorded."""

    def __init__(self, stage: Widget, playable: Playable, destination: Destination) -> None:
        super().__init__(_("Recording"))
        self.stage, self.playable, self.destination = stage, playable, destination
        self.progress = Static(markup=False, classes="message")

    def compose(self) -> ComposeResult:
        with self.frame():
            yield self.progress

    def on_mount(self) -> None:
        self.run_worker(self._record())

    async def _record(self) -> None:
        shell, steps = shell_of(self), kept_steps(self.playable.count)
        note = sampling_note(self.playable.count)
        screens: list[Rows] = []
        try:
            for number, step in enumerate(steps, 1):
                frame = _("Frame {number} of {count}. ", number=number, count=len(steps))
                self.progress.update(frame + note)
                self.playable.go_to(step)
                await settled(self.stage)
                screens.append([list(row) for row in widget_rows(self.stage)])
        finally:
            self.playable.put_back()
        self.progress.update(_("Writing {count} frames…", count=len(steps)))
        self.query_one(".dialog").border_subtitle = _("esc hides this")
        frames, palette = timed(screens), palette_of(shell)
        write = partial(export_animation, frames, self.destination, palette, note)

        def written(_result: None) -> None:
            self.dismiss()
            shell.notify(_("Saved {path}", path=self.destination.path.absolute()))

        def failed(error: Exception) -> None:
            self.dismiss()
            shell.report(error)

        shell.background.submit(self, write, written, failed)
