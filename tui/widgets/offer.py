"""The line that offers someone new the first lesson. It takes no key away from the pane."""

from typing import Any

from rich.text import Text

from nlplab.engine.messages import _
from nlplab.tui.app import ITS_NAME
from nlplab.tui.panes.pane import Pane
from nlplab.tui.widgets.bar import Bar, Item, key_item


class Offer(Bar):
    DEFAULT_CSS = "Offer { background: $primary 25%; }"

    def __init__(self) -> None:
        super().__init__("offer")

    def on_mount(self) -> None:
        def take() -> None:
            self.app.call_later(self.app.run_action, "pane('learn')")

        def switch() -> None:
            self.app.call_later(self.app.run_action, "switch_language")

        welcome = Item(Text(f" {_('New here?')} ", "text.bold"), take)
        lesson = key_item("0", _("starts the first short lesson"), take)
        language = key_item("ctrl+l", ITS_NAME, switch)
        self.show([welcome, lesson], [language, key_item("esc", _("not now"), self.remove)])


def begin_with_offer(pane: Pane[Any]) -> None:
    from nlplab.engine.lessons.progress import take_first_offer

    with pane.reporting():
        pane.begin()
    if take_first_offer():
        pane.app.mount(Offer(), after=pane.shell.stage)
