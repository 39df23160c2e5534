"""The line where the user types a sentence."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Static

from nlplab.tui.render.text import visible

MAX_CHARACTERS = 10_000


class TextField(Input):
    """An input that shows pasted control characters and cannot pass them to the terminal."""

    def __init__(self, value: str = "", placeholder: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True, max_length=MAX_CHARACTERS)
        self.cursor_blink = False  # an idle app sends nothing

    def validate_value(self, value: str) -> str:
        return visible(value)


class Prompt(Horizontal):
    def __init__(self, text: str, placeholder: str) -> None:
        super().__init__()
        self.field = TextField(text, placeholder)

    def compose(self) -> ComposeResult:
        yield Static(" › ", classes="mark")
        yield self.field
        yield Static(" enter to type ", classes="hint")
