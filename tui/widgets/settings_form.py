"""The form for a lab's settings, made from its dataclass."""

from collections.abc import Callable, Sequence

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll
from textual.suggester import SuggestFromList
from textual.widgets import Button, Input, Label, Static

from nlplab.engine.errors import InputError, RunError
from nlplab.engine.settings import Setting, label_of
from nlplab.tui.render.text import visible
from nlplab.tui.widgets.dialogs import Dialog
from nlplab.tui.widgets.prompt import TextField


class SettingsForm(Dialog[None]):
    """Gives `act` the fields that are filled in. An empty one means its default, shown dimmed."""

    BINDINGS = [
        ("up", "app.focus_previous", "previous"),
        ("down", "app.focus_next", "next"),
        ("pageup", "cycle(-1)", "previous choice"),
        ("pagedown", "cycle(1)", "next choice"),
    ]

    def __init__(
        self,
        title: str,
        fields: Sequence[Setting],
        values: dict[str, str],
        act: Callable[[dict[str, str]], object],
        verb: str = "Train",
    ) -> None:
        super().__init__(title, f"↑↓ move · enter {verb.lower()} · esc cancel")
        self.fields = {f"field-{field.name}": field for field in fields}
        self.values, self.act, self.verb = values, act, verb

    def compose(self) -> ComposeResult:
        with self.frame():
            with VerticalScroll(can_focus=False):
                for key, field in self.fields.items():
                    with Horizontal(classes="row"):
                        yield Label(label_of(field.name))
                        value = self.values.get(field.name, "")
                        box = TextField(value, visible(str(field.default)), id=key)
                        box.suggester = SuggestFromList(_choices(field))
                        yield box
            yield Static(markup=False, classes="about")
            yield Button(self.verb, variant="primary", compact=True)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if field := self.fields.get(event.widget.id or ""):
            choices = ", ".join(_choices(field))
            self._explain(field.help + f" PgDn picks from: {choices}." * bool(choices), error=False)

    def _explain(self, text: str, error: bool) -> None:
        self.query_one(".about", Static).set_class(error, "error").update(visible(text))

    def action_cycle(self, by: int) -> None:
        if isinstance(box := self.focused, TextField):
            choices, value = _choices(self.fields[box.id or ""]), box.value or box.placeholder
            if choices:
                index = choices.index(value) + by if value in choices else 0
                box.value = choices[index % len(choices)]

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.on_button_pressed()

    def on_button_pressed(self) -> None:
        typed = {self.fields[box.id or ""].name: box.value.strip() for box in self.query(TextField)}
        try:
            self.act({name: value for name, value in typed.items() if value})
        except (InputError, RunError, OSError) as error:
            self._explain(str(error), error=True)
        else:
            self.dismiss(None)


def _choices(field: Setting) -> Sequence[str]:
    return ("True", "False") if isinstance(field.default, bool) else field.choices
