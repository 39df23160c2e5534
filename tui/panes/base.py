"""What every pane has: views, a stepper, opening, exporting and help, on the same keys."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

from rich.console import Group, RenderableType
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.containers import Vertical

from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError, RunError
from nlplab.engine.files import read_text
from nlplab.tui.widgets.bar import Bar, Item
from nlplab.tui.widgets.dialogs import SaveAs
from nlplab.tui.widgets.picture import Picture, palette_of
from nlplab.tui.widgets.stepper import Stepper

if TYPE_CHECKING:
    from nlplab.tui.app import LabApp

T = TypeVar("T")
USER_ERRORS = (InputError, RunError, OSError)


class Pane(Vertical, can_focus=True):
    """The pane itself holds the focus, so its keys work wherever the mouse has been.

    A subclass yields `self.view_bar` and `self.stepper` where it wants them. A binding's
    description goes in the footer if it is shown; its tooltip goes in the help and the palette.
    """

    VIEWS: ClassVar[tuple[str, ...]] = ()
    BINDINGS = [
        Binding("space", "play", "play", tooltip="Play or pause the steps"),
        Binding("right", "step(1)", "step", key_display="→", tooltip="One step forward"),
        Binding("left", "step(-1)", show=False, key_display="←", tooltip="One step back"),
        Binding("shift+right,full_stop", "leap(1)", show=False, tooltip="Leap forward"),
        Binding("shift+left,comma", "leap(-1)", show=False, tooltip="Leap back"),
        Binding("home", "leap(-20)", show=False, tooltip="Go to the first step"),
        Binding("end", "leap(20)", show=False, tooltip="Go to the last step"),
        Binding("plus,equals_sign", "speed(2)", show=False, tooltip="Play faster"),
        Binding("minus", "speed(0.5)", show=False, tooltip="Play slower"),
        Binding("v", "next_view(1)", "view", tooltip="Next view"),
        Binding("ctrl+v", "next_view(-1)", show=False, tooltip="Previous view"),
        Binding("pagedown", "scroll_pictures(1)", show=False, tooltip="Scroll the pictures down"),
        Binding("pageup", "scroll_pictures(-1)", show=False, tooltip="Scroll the pictures up"),
        Binding("o", "open", "open", tooltip="Open a file"),
        Binding("e", "export", "export", tooltip="Save the picture as SVG, HTML or text"),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(id=name, name=name)
        self.stepper = Stepper()
        self.view_bar = Bar(classes="views")
        self.view = self.VIEWS[0] if self.VIEWS else ""

    @property
    def shell(self) -> "LabApp":
        return cast("LabApp", self.app)

    # What a subclass fills in.

    def begin(self) -> None:
        """Show something real. Called once, when the pane is opened with no file or run."""

    def redraw(self) -> None:
        """Bring the pictures up to date: the view has changed, or what it is a view of."""

    def open_text(self, text: str, name: str) -> None:
        """Take a file's contents, or standard input. Raise InputError to refuse."""
        raise InputError(f"This pane cannot open {name}.")

    def open_path(self, path: Path) -> None:
        self.open_text(read_text(path), str(path))

    def open_target(self, target: str) -> None:
        """Take FILE_OR_RUN from the command line, or a run from another pane."""
        self.open_path(Path(target).expanduser())

    def route_key(self, event: events.Key) -> bool:
        """Move the focus before the key is delivered, or use the key up and return True.

        A binding would move it too late: over a slow link a whole sentence arrives at once, and
        its letters would be taken for commands.
        """
        return False

    # What it gets.

    def on_mount(self) -> None:
        self._draw_view_bar()

    def on_hide(self) -> None:
        if self.stepper.playing:
            self.stepper.play(False)

    def compute(
        self,
        work: Callable[[], T],
        done: Callable[[T], object],
        key: str = "",
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Run `work` in the background, then `done` here. A newer call with `key` overtakes it."""
        self.shell.background.submit((self, key), work, done, failed or self.report)

    def report(self, error: Exception) -> None:
        """Show the user's kind of error. Any other is a bug, and is raised."""
        if not isinstance(error, USER_ERRORS):
            raise error
        self.app.notify(str(error), severity="error", timeout=8)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except USER_ERRORS as error:
            self.report(error)

    def set_view(self, view: str) -> None:
        self.view = view
        if self.stepper.playing:
            self.stepper.play(False)
        self._draw_view_bar()
        self.redraw()
        self.refresh_bindings()

    def _draw_view_bar(self) -> None:
        def item(view: str) -> Item:
            if view == self.view:
                return Item(Text(f" {view} ", "selected"))
            choose = partial(self.set_view, view)
            return Item(Text(f" {view} ", "muted"), choose, short=Text(f" {view[:3]} ", "muted"))

        self.view_bar.show([Item(Text(" v ", "accent.bold")), *map(item, self.VIEWS)])

    def pictures(self) -> list[Picture]:
        """The ones on show, to scroll and export."""
        return [p for p in self.query(Picture) if all(n.display for n in p.ancestors_with_self)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("play", "step", "leap", "speed"):
            return self.stepper.is_mounted and self.stepper.display
        return bool(self.VIEWS) if action == "next_view" else True

    def action_play(self) -> None:
        self.stepper.play(not self.stepper.playing)

    def action_step(self, by: int) -> None:
        self.stepper.step(by)

    def action_leap(self, twentieths: int) -> None:
        self.stepper.seek(self.stepper.position + twentieths * (self.stepper.length // 20 + 1))

    def action_speed(self, factor: float) -> None:
        self.stepper.change_speed(factor)

    def action_next_view(self, by: int) -> None:
        self.set_view(self.VIEWS[(self.VIEWS.index(self.view) + by) % len(self.VIEWS)])

    def action_scroll_pictures(self, pages: int) -> None:
        for picture in self.pictures():
            picture.scroll_relative(y=pages * max(1, picture.size.height - 2), animate=False)

    def action_open(self) -> None:
        from nlplab.tui.widgets.file_picker import FilePicker

        def chosen(path: Path | None) -> None:
            if path:
                with self.reporting():
                    self.open_path(path)

        self.app.push_screen(FilePicker(folders=True), chosen)

    def action_export(self) -> None:
        from nlplab.tui.render.export import export_picture

        def save(destination: Destination) -> None:
            pictures = self.pictures()
            parts: list[RenderableType] = []
            for picture in pictures:
                parts += [picture.title_text(), picture.renderable, Text()]
            width = max((picture.size.width for picture in pictures), default=80)
            height = max((picture.size.height for picture in pictures), default=24)
            export_picture(Group(*parts[:-1]), destination, width, height, palette_of(self.app))

        self.app.push_screen(
            SaveAs("Export", "A file ending in .svg, .html or .txt", f"{self.name}.svg", save)
        )
