"""A view: one way of looking at something, with its own name, keys and pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from rich.console import RenderableType
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message

from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.text import visible
from nlplab.tui.widgets.bar import Bar, Item, key_item
from nlplab.tui.widgets.picture import Lines, Picture
from nlplab.tui.widgets.stepper import Stepper
from nlplab.tui.wording import without_options


@dataclass(frozen=True)
class Box:
    picture: RenderableType
    title: str | Text = ""
    subtitle: str | Text = ""


@dataclass(frozen=True)
class Control:
    """A key with what it is set to. Clicking it presses the key."""

    key: str  # "down" is shown as ↑↓
    label: str
    short: str = ""  # for a narrow screen


@dataclass(frozen=True)
class Sheet:
    """All that a view has drawn, from top to bottom."""

    boxes: Sequence[Box]
    above: Sequence[RenderableType] = ()
    below: Sequence[RenderableType] = ()
    controls: Sequence[Control] = ()
    steps: bool = False  # whether the stepper is on show
    tall: bool = False  # on a low screen, a finished run's curve makes way for it
    footnotes: Sequence[str] = ()  # what an export must say too, since it has no subtitles


def notes(texts: Sequence[str | None]) -> list[Text]:
    """The engine's remarks, as lines for a sheet."""
    return [Text(visible(without_options(text)), "warm") for text in texts if text]


def lead(text: str) -> Text:
    """One line that says what the picture is."""
    return Text(visible(text), "muted", no_wrap=True, overflow="ellipsis")


def browse_keys(
    next_tip: str, previous_tip: str, label: str = "", across: bool = False
) -> list[BindingType]:
    """↑ and ↓ for `action_browse`; with `across`, ← and → too. A `label` goes in the footer."""
    forward, back = ("down,right", "up,left") if across else ("down", "up")
    return [
        Binding(forward, "browse(1)", label, bool(label), "↓", tooltip=next_tip),
        Binding(back, "browse(-1)", show=False, tooltip=previous_tip),
    ]


CURSOR_KEYS = [
    Binding("up", "move(-1, 0)", show=False, tooltip=_("Cursor up")),
    Binding("down", "move(1, 0)", show=False, tooltip=_("Cursor down")),
    Binding("left", "move(0, -1)", show=False, tooltip=_("Cursor left")),
    Binding("right", "move(0, 1)", show=False, tooltip=_("Cursor right")),
]


class View(Vertical, can_focus=True):
    """The view on show holds the focus, so its keys come before its pane's.

    A binding's description goes in the footer if it is shown; its tooltip goes in the help and
    the palette. Its DEFAULT_CSS sizes the boxes, which have the classes `main` and `side`. The
    user's choices, such as a layer, are attributes whose first values stand in the class.
    """

    NAME: ClassVar[str]  # marked with N_: it stays English, and is translated where it is shown
    DEFAULT_CSS = "View .box { width: 1fr; height: 1fr; }"
    BINDINGS = [
        Binding("space", "play", _("play"), tooltip=_("Play or pause the steps")),
        Binding(
            "right",
            "step(1)",
            pgettext("key", "step"),
            key_display="→",
            tooltip=_("One step forward"),
        ),
        Binding("left", "step(-1)", show=False, key_display="←", tooltip=_("One step back")),
        Binding("shift+right,full_stop", "leap(1)", show=False, tooltip=_("Leap forward")),
        Binding("shift+left,comma", "leap(-1)", show=False, tooltip=_("Leap back")),
        Binding("home", "leap(-20)", show=False, tooltip=_("Go to the first step")),
        Binding("end", "leap(20)", show=False, tooltip=_("Go to the last step")),
        Binding("plus,equals_sign", "speed(2)", show=False, tooltip=_("Play faster")),
        Binding("minus", "speed(0.5)", show=False, tooltip=_("Play slower")),
    ]

    class Painted(Message):
        """Read the view's `sheet`."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, View.Painted)

    def __init__(self) -> None:
        super().__init__()
        self.pictures = self.make_pictures()
        self.main = self.pictures[0]
        self.above, self.below, self.controls, self.stepper = Lines(), Lines(), Bar(), Stepper()
        self.sheet = Sheet([])
        for part in (*self.pictures[1:], self.above, self.below, self.controls, self.stepper):
            part.display = False

    # What a subclass fills in.

    def redraw(self) -> None:
        """Call `paint` with the view as it is now: its size or its stepper has changed."""
        self.paint(self.sheet)

    def take_over(self, previous: "View") -> None:
        """Keep the user's place, if the view that was on show has one that means the same here."""

    def action_browse(self, by: int) -> None:
        """Go to the next or the previous of whatever it shows one of."""

    def point(self, event: Picture.Pointed) -> None:
        """The mouse is pressed on a picture. A click browses: back, in the left third."""
        if not event.dragging:
            self.action_browse(-1 if event.at.x < event.picture.size.width / 3 else 1)

    def stepped(self) -> None:
        self.redraw()

    def make_pictures(self) -> list[Picture]:
        return [Picture(classes="box main"), Picture(classes="box side")]

    def compose_pictures(self) -> ComposeResult:
        yield Horizontal(*self.pictures, classes="boxes")

    # What it gets.

    def compose(self) -> ComposeResult:
        yield self.above
        yield from self.compose_pictures()
        yield from (self.below, self.controls, self.stepper)

    def paint(self, sheet: Sheet) -> None:
        before, self.sheet = self.sheet, sheet
        for number, picture in enumerate(self.pictures):
            picture.display = number < max(1, len(sheet.boxes))
        for picture, box in zip(self.pictures, sheet.boxes, strict=False):
            picture.show(box.picture, box.title, box.subtitle)
        self.above.show_lines(sheet.above, self.size.width)
        self.below.show_lines(sheet.below, self.size.width)
        self.controls.display, self.stepper.display = bool(sheet.controls), sheet.steps
        self.controls.show([self._control_item(each) for each in sheet.controls])
        if (before.steps, before.controls) != (sheet.steps, sheet.controls) or not before.boxes:
            self.refresh_bindings()
        self.post_message(self.Painted())

    def on_resize(self) -> None:
        self.redraw()
        self.refresh_bindings()  # which did nothing, if it painted before it was mounted

    def on_hide(self) -> None:
        self.stepper.play(False)

    def on_stepper_moved(self) -> None:
        self.stepped()

    @on(Picture.Pointed, ".box")
    def _pointed(self, event: Picture.Pointed) -> None:
        self.point(event)

    def _control_item(self, control: Control) -> Item:
        press = partial(self.app.simulate_key, control.key)
        return key_item(control.key.replace("down", "↑↓"), control.label, press, control.short)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.sheet.steps if action in ("play", "step", "leap", "speed") else True

    def action_play(self) -> None:
        self.stepper.play(not self.stepper.playing)

    def action_step(self, by: int) -> None:
        self.stepper.step(by)

    def action_leap(self, twentieths: int) -> None:
        self.stepper.seek(self.stepper.position + twentieths * (self.stepper.length // 20 + 1))

    def action_speed(self, factor: float) -> None:
        self.stepper.change_speed(factor)
