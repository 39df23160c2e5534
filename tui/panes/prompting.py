"""The text that a pane's views look at: typed at its prompt, pasted, or a file's lines."""

from typing import Any, ClassVar

from textual import events, on
from textual.widgets import Input

from nlplab.engine.messages import _
from nlplab.engine.remembered import recall, remember
from nlplab.tui.panes.pane import Pane
from nlplab.tui.views.model_view import ModelView
from nlplab.tui.widgets.prompt import Prompt

AnyView = ModelView[Any, Any]


class PromptingPane(Pane[AnyView]):
    PLACEHOLDER: ClassVar[str] = ""  # what to type; without one there is no prompt

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.prompt = Prompt(self.PLACEHOLDER)
        self.prompt.display = bool(self.PLACEHOLDER) and self.view.TAKES_TEXT
        self.typed = recall(name)  # by each view's OWN_TEXT
        self.lines: list[str] = []  # of a text that was opened
        self.line = 0

    @property
    def text(self) -> str:
        return self.typed.get(self.view.OWN_TEXT, "")

    def take_text(self, text: str, name: str) -> None:
        """A file's text, or standard input."""
        self.set_text(text.strip() if self.view.OWN_TEXT else " ".join(text.split()))

    def set_text(self, text: str) -> None:
        if not self.view.TAKES_TEXT:
            able = (view for view in self.views if view.TAKES_TEXT and view not in self.dimmed)
            self.select(type(next(able, self.view)))
        self.typed[self.view.OWN_TEXT] = text
        self.update()

    def set_lines(self, lines: list[str]) -> None:
        self.lines, self.line = lines, 0
        self.action_line(0)
        self.refresh_bindings()

    def action_line(self, by: int) -> None:
        self.line = (self.line + by) % len(self.lines)
        self.prompt.count(self.line, len(self.lines))
        self.set_text(self.lines[self.line])

    def fill_prompt(self) -> None:
        view = self.view
        self.prompt.display = bool(self.PLACEHOLDER) and view.TAKES_TEXT
        text = view.asked(view.answer) if view.answer else self.text
        self.prompt.offer(text, _(view.OWN_TEXT) or self.PLACEHOLDER)

    def action_type(self) -> None:
        self.prompt.enter()

    def on_paste(self, event: events.Paste) -> None:
        """A paste outside the prompt is meant for it, in place of what it holds."""
        if self.PLACEHOLDER:
            self.prompt.field.clear()
            self.prompt.enter()
            self.prompt.field.on_paste(event)

    def action_leave_prompt(self) -> None:
        self.fill_prompt()
        self.view.focus()

    def route_key(self, event: events.Key) -> bool:
        return bool(self.PLACEHOLDER) and self.prompt.route_key(event, self.view)

    @on(Input.Submitted)
    def _submitted(self, event: Input.Submitted) -> None:
        if text := event.value.strip():
            self.submit(self.prompt.field.exact if self.prompt.field.keeps_lines else text)
            remember(str(self.name), {self.view.OWN_TEXT: self.text})
        else:
            self.fill_prompt()

    def submit(self, text: str) -> None:
        self.set_text(text)
