"""One line of clickable items: the tabs at the top, a pane's views, the keys at the bottom."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.content import Content
from textual.widget import Widget

from nlplab.tui.widgets.picture import as_content


@dataclass(frozen=True)
class Item:
    label: Text
    press: Callable[[], object] | None = None
    short: Text | None = None  # used when the line is too narrow


def key_item(key: str, label: str, press: Callable[[], object], short: str = "") -> Item:
    def text(words: str) -> Text:
        return Text.assemble((f" {key} ", "accent.bold"), (f"{words} ", "muted"))

    return Item(text(label), press, text(short) if short else None)


class Bar(Widget):
    """Items that do not fit are shortened from the last, then left out. The right side stays."""

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.left: Sequence[Item] = ()
        self.right: Sequence[Item] = ()

    def show(self, left: Sequence[Item], right: Sequence[Item] = ()) -> None:
        before = [(item.label, item.label.style) for item in (*self.left, *self.right)]
        self.left, self.right = left, right
        if before != [(item.label, item.label.style) for item in (*left, *right)]:
            self.refresh()

    def fitting(self) -> list[Item]:
        """The left side, as much of it as there is room for."""
        items = list(self.left)
        for index in reversed(range(len(items))):
            if self._spare(items) < 0 and (short := items[index].short) is not None:
                items[index] = Item(short, items[index].press)
        while items and self._spare(items) < 0:
            items.pop()
        return items

    def _spare(self, left: Sequence[Item]) -> int:
        return self.size.width - sum(item.label.cell_len for item in (*left, *self.right))

    def _laid_out(self) -> list[Item]:
        left = self.fitting()
        return [*left, Item(Text(" " * self._spare(left))), *self.right]

    def render(self) -> Content:
        return as_content(self.app, Text().join(item.label for item in self._laid_out()))

    def on_click(self, event: events.Click) -> None:
        x = event.x
        for item in self._laid_out():
            if 0 <= x < item.label.cell_len and item.press:
                item.press()
            x -= item.label.cell_len
