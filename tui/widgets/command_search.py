"""Textual's command palette, made to close once and to run one command."""

from textual import on
from textual.command import CommandPalette
from textual.message import Message
from textual.widgets import Input, OptionList

from nlplab.tui.widgets.dialogs import ClosesOnce


class CommandSearch(CommandPalette, ClosesOnce[None]):
    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _ignore_once_closed(self, event: Message) -> None:
        if self.closed:
            event.prevent_default()
            event.stop()
