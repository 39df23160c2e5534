"""The panes' tabs, in the roomiest of a few forms that fits the screen."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rich.cells import cell_len
from rich.text import Text

from nlplab.engine.messages import _
from nlplab.tui.panes import PaneEntry
from nlplab.tui.widgets.bar import Item

NAME = " nlplab "


def _forms(entries: Sequence[PaneEntry]) -> Iterator[list[tuple[str, str]]]:
    """Each tab's key and title. The longest titles are shortened first, so no tab ever moves."""
    keys = [entry.key.replace("ctrl+", "^") for entry in entries]
    yield [(key, f" {_(entry.title)} ") for key, entry in zip(keys, entries, strict=True)]
    longest = sorted(entries, key=lambda each: len(each.short) - len(each.title))
    for gap in (" ", ""):
        for count in range(len(entries) + 1):
            titles = [_(each.short if each in longest[:count] else each.title) for each in entries]
            gaps = [" " if len(key) > 1 else gap for key in keys]
            yield [(k, g + title) for k, g, title in zip(keys, gaps, titles, strict=True)]


def tab_items(
    entries: Sequence[PaneEntry], current: str, width: int, go: Callable[[str], object]
) -> list[Item]:
    for form in _forms(entries):
        if (spare := width - sum(cell_len(f" {key}{title}") for key, title in form)) >= 0:
            break
    items = [Item(Text(NAME, "violet.bold"))] if spare >= len(NAME) else []
    for entry, (key, title) in zip(entries, form, strict=True):
        label = Text.assemble(" ", (key, "accent"), (title, "muted"))
        if entry.name == current:  # a margin on the right needs one on the left
            label = Text(label.plain)
            label.stylize("selected", 0 if title.endswith(" ") else 1)
        items.append(Item(label, partial(go, entry.name)))
    return items
