"""The panes' tabs, in the roomiest of a few forms that fits the screen."""

from collections.abc import Callable, Iterable
from functools import partial

from rich.text import Text

from nlplab.tui.panes import PaneEntry
from nlplab.tui.widgets.bar import Item


def tab_items(
    entries: Iterable[PaneEntry], current: str, width: int, go: Callable[[str], object]
) -> list[Item]:
    entries = list(entries)

    def tabs(shortened: int, gap: str, margin: str) -> list[Item]:
        """The longest titles are shortened first, whichever is current: no tab moves."""
        brief = sorted(entries, key=lambda each: len(each.short) - len(each.title))[:shortened]
        items = []
        for entry in entries:
            key = entry.key.replace("ctrl+", "^")
            title = (" " if len(key) > 1 else gap) + (
                entry.short if entry in brief else entry.title
            )
            label = Text.assemble(" ", (key, "accent"), (title, "muted"), margin)
            if entry.name == current:
                label = Text.assemble(
                    "" if margin else " ", (label.plain[not margin :], "selected")
                )
            items.append(Item(label, partial(go, entry.name)))
        return items

    forms = [[Item(Text(" nlplab ", "violet.bold")), *tabs(0, " ", " ")], tabs(0, " ", " ")]
    forms += [tabs(count, gap, "") for gap in (" ", "") for count in range(len(entries) + 1)]
    fitting = (form for form in forms if sum(item.label.cell_len for item in form) <= width)
    return next(fitting, forms[-1])
