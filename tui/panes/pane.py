"""A pane: a list of views, one of them on show, with opening and exporting."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from nlplab.engine.errors import InputError
from nlplab.engine.files import read_text
from nlplab.engine.messages import _
from nlplab.tui.app import LabApp, shell_of
from nlplab.tui.cycling import following
from nlplab.tui.views.view import View
from nlplab.tui.widgets.bar import Bar, Item
from nlplab.tui.widgets.picture import Picture

V = TypeVar("V", bound=View)
W = TypeVar("W", bound=View)


class Pane(Vertical, Generic[V]):
    VIEWS: Sequence[type[V]]
    OPENS_FOLDERS = False
    BINDINGS = [
        Binding("v", "next_view(1)", _("view"), tooltip=_("Next view")),
        Binding("ctrl+v", "next_view(-1)", show=False, tooltip=_("Previous view")),
        Binding("tab", "app.next_pane(1)", show=False, tooltip=_("Next pane")),
        Binding("shift+tab", "app.next_pane(-1)", show=False, tooltip=_("Previous pane")),
        Binding(
            "pagedown", "scroll_pictures(1)", show=False, tooltip=_("Scroll the pictures down")
        ),
        Binding("pageup", "scroll_pictures(-1)", show=False, tooltip=_("Scroll the pictures up")),
        Binding("o", "open", _("open"), tooltip=_("Open a file")),
        Binding(
            "e", "export", _("export"), tooltip=_("Save a picture, figure, animation or report")
        ),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(id=name, name=name)
        self.views = [kind() for kind in self.VIEWS]
        self.view = self.views[0]
        self.dimmed: Sequence[V] = ()  # the views that have nothing to show now
        self.view_bar, self.body = Bar(classes="views"), Vertical(self.view, id="body")

    @property
    def shell(self) -> LabApp:
        return shell_of(self)

    # What a subclass fills in.

    def begin(self) -> None:
        """Show something real. Called when the pane is opened with no file or run."""
        raise NotImplementedError

    def update(self) -> None:
        """Give the view on show what it is a view of."""
        raise NotImplementedError

    def recompute(self) -> None:
        """A learner's function has been put in or taken out, so what is on show may be stale."""

    def open_text(self, text: str, name: str) -> None:
        """Take a file's contents, or standard input. Raise InputError to refuse."""
        raise InputError(_("This pane cannot open {name}.", name=name))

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

    def compose(self) -> ComposeResult:
        yield from (self.view_bar, self.body)

    def on_mount(self) -> None:
        self.draw_view_bar()

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # which `report` raises again, if it is a bug
            self.shell.report(error)

    def view_of(self, kind: type[W]) -> W:
        return next(view for view in self.views if isinstance(view, kind))

    def select(self, kind: type[V]) -> None:
        """Put a view on show. It is mounted when it is first wanted."""
        previous, self.view = self.view, self.view_of(kind)
        if self.view is not previous:
            if self.view.parent is None:
                self.body.mount(self.view)
            previous.display, self.view.display = False, True
            self.view.take_over(previous)
            if self.screen.focused is previous:
                self.screen.set_focus(self.view)
        self.draw_view_bar()
        self.update()

    def draw_view_bar(self) -> None:
        def item(view: V) -> Item:
            name = _(view.NAME)
            if view is self.view:
                return Item(Text(f" {name} ", "selected"))
            ink = "muted.strike" if view in self.dimmed else "muted"
            wide, short = (Text.assemble(" ", (n, ink), " ") for n in (name, _stub(name)))
            return Item(wide, partial(self.select, type(view)), short)

        self.view_bar.show([Item(Text(" v ", "accent.bold")), *map(item, self.views)])

    def pictures(self) -> list[Picture]:
        """The ones on show, to scroll and export."""
        return [picture for picture in self.view.query(Picture) if picture.display]

    def action_next_view(self, by: int) -> None:
        self.select(following(type(self.view), self.VIEWS, by))

    def action_scroll_pictures(self, pages: int) -> None:
        for picture in self.pictures():
            picture.scroll_relative(y=pages * max(1, picture.size.height - 2), animate=False)

    def action_open(self) -> None:
        from nlplab.tui.widgets.file_picker import FilePicker

        def chosen(path: Path | None) -> None:
            if path:
                with self.reporting():
                    self.open_path(path)

        self.app.push_screen(FilePicker(self.OPENS_FOLDERS), chosen)

    def action_export(self) -> None:
        from nlplab.tui.panes.exporting import ExportAs

        with self.reporting():
            self.app.push_screen(ExportAs(self))


def _stub(name: str) -> str:
    """Three letters, or two Chinese characters."""
    return name[:3] if name[:3].isascii() else name[:2]
