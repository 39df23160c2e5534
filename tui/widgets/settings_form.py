"""The form for a lab's settings, made from its dataclass."""

from collections.abc import Callable, Sequence
from functools import partial

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.suggester import SuggestFromList
from textual.widgets import Button, Input, Label, Static

from nlplab.engine.messages import _, join_list
from nlplab.engine.settings import Setting, label_of
from nlplab.tui.cycling import following
from nlplab.tui.render.text import visible
from nlplab.tui.widgets.dialogs import Dialog
from nlplab.tui.widgets.prompt import TextField
from nlplab.tui.wording import without_options

TRAIN = _("Train")


class SettingsForm(Dialog[None]):
    """Gives `act` the fields that are filled in. An empty one means its default, shown dimmed."""

    # With priority the focus moves before the next key is delivered, and the list does not scroll.
    BINDINGS = [
        Binding("up,shift+tab", "app.focus_previous", "previous", priority=True),
        Binding("down,tab", "app.focus_next", "next", priority=True),
        Binding("pageup", "cycle(-1)", "previous choice", priority=True),
        Binding("pagedown", "cycle(1)", "next choice", priority=True),
    ]

    def __init__(
        self,
        title: str,
        fields: Sequence[Setting],
        values: dict[str, str],
        act: Callable[[dict[str, str]], object],
        verb: str = TRAIN,
    ) -> None:
        super().__init__(title, _("↑↓ move · enter {verb} · esc cancel", verb=verb.lower()))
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

    @on(Input.Changed)
    @on(events.Resize)
    def _keep_focus_in_sight(self) -> None:
        """The wheel or a smaller window may have hidden the field that is being typed in."""
        if self.focused:
            self.focused.scroll_visible(animate=False)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self._keep_focus_in_sight()
        for row in self.query(".row"):
            row.set_class(row is event.widget.parent, "current")
        if field := self.fields.get(event.widget.id or ""):
            choices = join_list(_choices(field))
            hint = _(" PgDn picks from: {choices}.", choices=choices) if choices else ""
            self._explain(without_options(field.help) + hint, error=False)

    def _explain(self, text: str, error: bool) -> None:
        self.query_one(".about", Static).set_class(error, "error").update(visible(text))

    def action_cycle(self, by: int) -> None:
        if isinstance(box := self.focused, TextField):
            choices, value = _choices(self.fields[box.id or ""]), box.value or box.placeholder
            if choices:
                box.value = following(value, choices, by)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.on_button_pressed()

    def on_button_pressed(self) -> None:
        typed = {self.fields[box.id or ""].name: box.value.strip() for box in self.query(TextField)}
        filled = {name: value for name, value in typed.items() if value}
        self.attempt(lambda: self.act(filled), partial(self._explain, error=True))


def _choices(field: Setting) -> Sequence[str]:
    return ("True", "False") if isinstance(field.default, bool) else field.choices
