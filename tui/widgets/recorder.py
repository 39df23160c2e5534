"""Exports that take a while, under a dialog: a figure, or a pane's steps as they are played."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.widget import Widget
from textual.widgets import Static

from nlplab.engine.destination import Destination
from nlplab.engine.messages import _
from nlplab.tui.app import shell_of
from nlplab.tui.capture import settled, widget_rows
from nlplab.tui.render.animation import Rows, kept_steps, sampling_note, timed
from nlplab.tui.render.export import export_animation, export_figure, figure_parts, picture_format
from nlplab.tui.widgets.dialogs import Dialog
from nlplab.tui.widgets.picture import palette_of


@dataclass(frozen=True)
class Playable:
    count: int
    go_to: Callable[[int], object]
    put_back: Callable[[], object]


class Saving(Dialog[None]):
    """Says what is going on while a file is written in the background."""

    def __init__(self, title: str, destination: Destination) -> None:
        super().__init__(title)
        self.destination = destination
        self.progress = Static(markup=False, classes="message")

    def compose(self) -> ComposeResult:
        with self.frame():
            yield self.progress

    def save(self, message: str, write: Callable[[], None]) -> None:
        shell = shell_of(self)
        self.progress.update(message)
        self.query_one(".dialog").border_subtitle = _("esc hides this")

        def written(_result: None) -> None:
            self.dismiss()
            shell.notify(_("Saved {path}", path=self.destination.path.absolute()))

        def failed(error: Exception) -> None:
            self.dismiss()
            shell.report(error)

        shell.background.submit(self, write, written, failed)


class FigureSaver(Saving):
    def __init__(self, picture: RenderableType, destination: Destination) -> None:
        super().__init__(_("Export"), destination)
        self.parts = figure_parts(picture)  # now, before the picture moves on

    def on_mount(self) -> None:
        kind = picture_format(self.destination)
        write = partial(export_figure, self.parts, self.destination, kind)
        self.save(_("Drawing the figure…"), write)


class Recorder(Saving):
    """It takes the keys meanwhile, so that none changes what is being recorded."""

    def __init__(self, stage: Widget, playable: Playable, destination: Destination) -> None:
        super().__init__(_("Recording"), destination)
        self.stage, self.playable = stage, playable

    def on_mount(self) -> None:
        self.run_worker(self._record())

    async def _record(self) -> None:
        steps = kept_steps(self.playable.count)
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
        frames, palette = timed(screens), palette_of(self.app)
        write = partial(export_animation, frames, self.destination, palette, note)
        self.save(_("Writing {count} frames…", count=len(steps)), write)
