"""Textual's command palette, made to close once, to run one command and to be translated."""

from rich.align import Align
from rich.text import Text
from textual import on
from textual.command import CommandList, CommandPalette
from textual.message import Message
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from nlplab.engine.messages import _
from nlplab.tui.widgets.dialogs import ClosesOnce


class CommandSearch(CommandPalette, ClosesOnce[None]):
    def __init__(self) -> None:
        super().__init__(placeholder=_("Search for commands…"))

    def _start_no_matches_countdown(self, search_value: str) -> None:
        """In place of Textual's, whose words are fixed."""
        if search_value:
            words = Align.center(Text(_("No matches found"), "not bold"))
            option = Option(words, id=self._NO_MATCHES, disabled=True)
            self.query_one(CommandList).add_option(option)
        self._list_visible = bool(search_value)

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _ignore_once_closed(self, event: Message) -> None:
        if self.closed:
            event.prevent_default()
            event.stop()
