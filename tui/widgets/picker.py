"""One line that sets a setting: its name, and its choices side by side."""

from functools import partial

from rich.cells import cell_len
from rich.text import Text
from textual.message import Message

from nlplab.engine.data.report import Guess
from nlplab.engine.hub.names import HUB
from nlplab.engine.settings import label_of
from nlplab.engine.wrapping import padded
from nlplab.tui.render.canvas import fit
from nlplab.tui.widgets.bar import Bar, Item

NAME_WIDTH, CHOICE_WIDTH, REMARK_WIDTH, ARROWS_WIDTH = 17, 28, 9, 4


class Picker(Bar):
    """It only draws and reports clicks: whoever owns the settings says what it shows."""

    class Picked(Message):
        def __init__(self, setting: str, choice: str | None) -> None:
            """`choice` is None for a click on the name."""
            super().__init__()
            self.setting, self.choice = setting, choice

    def __init__(self) -> None:
        super().__init__()
        self.guess, self.remark, self.current = Guess("", ""), Text(), False
        self._first = 0  # of the choices in sight

    def present(self, guess: Guess, remark: Text, current: bool) -> None:
        self.guess, self.remark, self.current = guess, remark, current
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def _draw(self) -> None:
        if not self.size.width:
            return
        guess, choices = self.guess, self.guess.choices
        room = self.size.width - NAME_WIDTH - REMARK_WIDTH - ARROWS_WIDTH
        width = max(4, min(CHOICE_WIDTH, room - 2))
        labels = [f" {fit(_short(choice), width)} " for choice in choices]
        shown = self._in_sight(list(map(cell_len, labels)), room)
        name = padded(f"{'▸' if self.current else ' '} {label_of(guess.setting)}", NAME_WIDTH)
        items = [self._item(name, "accent.bold" if self.current else "muted", None)]
        items.append(self._arrow("‹ ", shown.start - 1))
        for index in shown:
            chosen = "selected" if self.current else "accent.bold"
            ink = chosen if choices[index] == guess.value else "text" if self.current else "muted"
            items.append(self._item(labels[index], ink, choices[index]))
        items.append(self._arrow(" ›", shown.stop))
        self.show(items, [Item(self.remark)])

    def _in_sight(self, widths: list[int], room: int) -> range:
        """As many as fit, moved no further than it takes to include the chosen one."""
        choices = self.guess.choices
        at = choices.index(self.guess.value) if self.guess.value in choices else 0
        first = last = min(self._first, at) if sum(widths) > room else 0
        while first < at and sum(widths[first : at + 1]) > room:
            first += 1
        while last < len(widths) and sum(widths[first : last + 1]) <= room:
            last += 1
        self._first = first
        return range(first, last)

    def _arrow(self, glyph: str, to: int) -> Item:
        if 0 <= to < len(self.guess.choices):
            return self._item(glyph, "accent", self.guess.choices[to])
        return Item(Text("  "))

    def _item(self, label: str, ink: str, choice: str | None) -> Item:
        picked = partial(self.Picked, self.guess.setting, choice)
        return Item(Text(label, ink), lambda: self.post_message(picked()))


def _short(choice: str) -> str:
    """A published model, without its owner."""
    return choice.rpartition("/")[2] if choice.startswith(HUB) else choice
