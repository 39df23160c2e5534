"""Small modal screens: a choice, a line of text, a page of help, a download."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Button, Input, OptionList, Static
from textual.widgets.option_list import Option

from nlplab.engine.data.catalogue import DataSet, OnProgress
from nlplab.engine.destination import AlreadyExistsError, Destination
from nlplab.engine.errors import USER_ERRORS, InputError, RunError
from nlplab.engine.messages import _
from nlplab.tui.background import in_thread
from nlplab.tui.render.canvas import bar
from nlplab.tui.render.text import visible
from nlplab.tui.widgets.picture import Picture, as_content
from nlplab.tui.widgets.prompt import TextField
from nlplab.tui.wording import without_options

T = TypeVar("T")
CANCEL_HINT = _("esc cancel")


class ClosesOnce(ModalScreen[T | None]):
    """Over a slow link the key that closes a screen can arrive twice, in one packet."""

    closed = False

    def dismiss(self, result: T | None = None) -> AwaitComplete:
        if self.closed or self not in self.app.screen_stack:
            return AwaitComplete()
        self.closed = True
        while self in self.app.screen_stack[:-1]:  # or the one above would be closed in its place
            self.app.pop_screen()
        return super().dismiss(result)


class Dialog(ClosesOnce[T]):
    """Escape, or a click outside, closes it with None."""

    BINDINGS = [("escape", "dismiss", "cancel")]

    def __init__(self, title: str, hint: str = CANCEL_HINT) -> None:
        super().__init__()
        self.heading, self.hint = title, hint

    def attempt(self, act: Callable[[], object], refused: Callable[[str], object]) -> None:
        """Do what the dialog is for, and close; or stay open, to show why not."""
        if self.closed:
            return
        try:
            act()
        except USER_ERRORS as error:
            refused(visible(without_options(str(error))))
        else:
            self.dismiss()

    def frame(self) -> Vertical:
        frame = Vertical(classes="dialog")
        frame.border_title = as_content(self.app, self.heading)
        frame.border_subtitle = self.hint
        return frame

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.dismiss(None)


class Choose(Dialog[str]):
    """Closes with the key of the chosen option."""

    def __init__(self, title: str, message: str, options: Mapping[str, str]) -> None:
        super().__init__(title, _("↑↓ enter · esc cancel"))
        self.message, self.options = message, options

    def compose(self) -> ComposeResult:
        with self.frame():
            if self.message:
                yield Static(
                    visible(self.message, keep_lines=True), markup=False, classes="message"
                )
            labels = (Option(as_content(self.app, label)) for label in self.options.values())
            yield OptionList(*labels, compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(list(self.options)[event.option_index])


class Ask(Dialog[None]):
    """Asks for a line and gives it to `act`. It stays open, with the reason, if that is refused."""

    def __init__(self, title: str, message: str, value: str, act: Callable[[str], object]) -> None:
        super().__init__(title, _("enter · esc cancel"))
        self.message, self.value, self.act = message, value, act

    def compose(self) -> ComposeResult:
        with self.frame():
            yield Static(visible(self.message, keep_lines=True), markup=False, classes="message")
            yield TextField(self.value)
            yield Static(markup=False, classes="error")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.attempt(lambda: self.act(event.value.strip()), self.query_one(".error", Static).update)


class SaveAs(Dialog[None]):
    """Asks where to `write`. Replacing takes a key of its own, so two Enters cost no file."""

    BINDINGS = [("ctrl+r", "save(True)", "replace")]

    def __init__(
        self, title: str, message: str, name: str, write: Callable[[Destination], object]
    ) -> None:
        super().__init__(title, _("enter · esc cancel"))
        self.message, self.write = message, write
        self.field = TextField(name)
        self.problem = Static(markup=False, classes="error")
        self.replace = Button(_("Replace it (ctrl+r)"), variant="warning", compact=True)
        self.replace.display = False

    def compose(self) -> ComposeResult:
        with self.frame():
            yield Static(visible(self.message, keep_lines=True), markup=False, classes="message")
            yield from (self.field, self.problem, self.replace)

    def on_input_changed(self) -> None:
        self.problem.update("")
        self.replace.display = False

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_save(replace=False)

    def on_button_pressed(self) -> None:
        self.action_save(replace=True)

    def action_save(self, replace: bool) -> None:
        def save() -> None:
            destination = Destination.named(self.field.value.strip(), force=replace)
            try:
                self.write(destination)
            except AlreadyExistsError:
                self.replace.display = True
                raise InputError(
                    _("{destination} exists already.", destination=destination)
                ) from None
            self.saved(destination)

        self.attempt(save, self.problem.update)

    def saved(self, destination: Destination) -> None:
        self.app.notify(_("Saved {path}", path=destination.path.absolute()))


class Page(Dialog[None]):
    BINDINGS = [
        ("question_mark,q,enter", "dismiss", "close"),
        ("up", "scroll(-1)", "up"),
        ("down", "scroll(1)", "down"),
        ("pageup", "scroll(-15)", "page up"),
        ("pagedown,space", "scroll(15)", "page down"),
    ]

    def __init__(self, title: str, page: RenderableType) -> None:
        super().__init__(title)
        self.page = page

    def compose(self) -> ComposeResult:
        yield Picture(classes="dialog page")

    def on_mount(self) -> None:
        self.query_one(Picture).show(self.page, self.heading, _("↑↓ scroll · esc close"))

    def action_scroll(self, rows: int) -> None:
        self.query_one(Picture).scroll_relative(y=rows, animate=False)


def terms_of(data: DataSet) -> str:
    """What to know before downloading it."""
    return _("Licence: {licence}.\nCredit: {credit}.", licence=data.licence, credit=data.credit)


class Download(Dialog[bool]):
    """Closes with True once the data set or the model is in the cache."""

    def __init__(self, name: str, fetch: Callable[[OnProgress], object]) -> None:
        super().__init__(_("Downloading {name}", name=name))
        self.fetch = fetch
        self.progress = _("connecting"), 0, 0
        self.outcome: Exception | bool = False
        self.cancelled = False

    def compose(self) -> ComposeResult:
        with self.frame():
            yield Static(markup=False)

    def on_mount(self) -> None:
        in_thread(self._download)
        self.timer = self.set_interval(0.2, self._look)

    def on_unmount(self) -> None:
        self.cancelled = True

    def _download(self) -> None:
        def on_progress(file: str, done: int, total: int) -> None:
            if self.cancelled:
                raise RunError("cancelled")
            self.progress = file, done, total

        try:
            self.fetch(on_progress)
            self.outcome = True
        except USER_ERRORS as error:
            self.outcome = error

    def _look(self) -> None:
        file, done, total = self.progress
        meter = (f"{bar(done / total if total else 0, 30):30}", "accent")
        text = Text.assemble(f"{file}\n", meter, f" {done / 1e6:.1f} MB")
        if isinstance(self.outcome, Exception):
            text = Text(visible(str(self.outcome)), "bad")
        self.query_one(Static).update(as_content(self.app, text))
        if self.outcome:
            self.timer.stop()
        if self.outcome is True:
            self.dismiss(True)
