"""The line where the user types a sentence."""

import re
from collections.abc import Sequence

from rich.highlighter import Highlighter
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Static

from nlplab.engine.messages import _
from nlplab.tui.render.text import BREAKS, visible, with_breaks_shown

MAX_CHARACTERS = 100_000
HINT = _("enter to type")


def _one_line(text: str) -> str:
    return visible(" ".join(filter(None, text.replace("\t", " ").splitlines())))


class TextField(Input):
    """An input that shows pasted control characters and cannot pass them to the terminal."""

    keeps_lines = False  # line breaks and tabs are shown as ↵ and ⇥, and not made spaces

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True, max_length=MAX_CHARACTERS)
        self.cursor_blink = False  # an idle app sends nothing

    def validate_value(self, value: str) -> str:
        return visible(value)

    @property
    def exact(self) -> str:
        """The value of a field that keeps lines, with them."""
        return self.value.translate({ord(mark): letter for letter, mark in BREAKS.items()})

    def on_paste(self, event: events.Paste) -> None:
        """Every line, where Textual would keep the first, or nothing if that is too long."""
        event.prevent_default()
        event.stop()
        start, end = sorted(self.selection)
        room = MAX_CHARACTERS - len(self.value) + end - start
        lines = re.sub("\r\n?", "\n", event.text)  # a terminal pastes a line break as CR
        text = with_breaks_shown(lines) if self.keeps_lines else _one_line(lines)
        if len(text) > room:
            wording = _("Up to {most:,} characters fit. The last {count:,} were left out.")
            message = wording.format(most=MAX_CHARACTERS, count=len(text) - room)
            self.notify(message, severity="warning")
        self.replace(text[:room], start, end)


class _Underline(Highlighter):
    def __init__(self, words: Sequence[str]) -> None:
        self.words = words

    def highlight(self, text: Text) -> None:
        for word in self.words:
            text.highlight_regex(rf"(?<![A-Za-z]){re.escape(word)}(?![A-Za-z])", "underline")


class Prompt(Horizontal):
    def __init__(self, placeholder: str) -> None:
        super().__init__()
        self.field = TextField(placeholder=placeholder).add_class("typed-in")
        self.hint = Static(f" {HINT} ", classes="hint")

    def compose(self) -> ComposeResult:
        yield Static(" › ", classes="mark")
        yield self.field
        yield self.hint

    def offer(self, text: str, placeholder: str) -> None:
        """Show the input that is on show, from its beginning."""
        self.field.placeholder = placeholder
        text = text[:MAX_CHARACTERS]
        keeps = self.field.keeps_lines
        line = with_breaks_shown(text) if keeps else visible(text.replace("\n", " | "))
        if line != self.field.value:
            self.field.value, self.field.cursor_position = line, 0

    def mark(self, words: Sequence[str]) -> None:
        self.field.highlighter = _Underline(words)
        self.field.refresh()

    def count(self, index: int, total: int) -> None:
        place = _(" {number:,} of {total:,} ·", number=index + 1, total=total) if total > 1 else ""
        self.hint.update(f"{place} {HINT} ")

    @property
    def in_use(self) -> bool:
        """Also just after enter, while letters are on their way to the field."""
        return self.screen.focused is self.field or self.field.has_focus

    def enter(self) -> None:
        self.display = True
        self.screen.set_focus(self.field)

    def route_key(self, event: events.Key, home: Widget) -> bool:
        """Move the focus between the field and `home`. True if that uses the key up."""
        letter, focused = event.character or "", self.screen.focused
        if event.key == "enter" and focused is self.field:
            self.field.call_later(self.field.action_submit)  # after the letters still on their way
            self.screen.set_focus(home)
            return True
        opens = event.key in ("enter", "i")
        begins_sentence = letter.isalpha() and not letter.islower()  # which no command does
        if focused is home and (opens or begins_sentence):
            self.enter()
            return opens
        return False
