"""Choosing a file or a folder: from a list, or by typing its path."""

import os
from dataclasses import dataclass
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from nlplab.engine.destination import inputs
from nlplab.engine.files import reason
from nlplab.engine.messages import _
from nlplab.tui.render.text import compact, visible
from nlplab.tui.widgets.dialogs import Dialog
from nlplab.tui.widgets.picture import as_content
from nlplab.tui.widgets.prompt import TextField

MAX_LISTED = 300


@dataclass(frozen=True)
class ListedPath:
    path: Path
    label: Text
    leads_on: bool = False  # to another listing, where any other entry is the choice


class FilePicker(Dialog[Path]):
    """The field keeps the focus, so every letter narrows the list and no key is a command."""

    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "move(-10)", show=False),
        Binding("pagedown", "move(10)", show=False),
        Binding("tab", "complete", show=False),
    ]

    def __init__(self, folders: bool = False) -> None:
        """With `folders`, a folder can be the choice too."""
        super().__init__(_("Open"), _("↑↓ enter · tab completes · esc cancel"))
        self.folders, self.folder = folders, Path(os.path.realpath("."))
        self.entries: list[ListedPath] = []
        self.field = TextField(placeholder=_("type or paste a path, or a part of a name"))
        self.place, self.remark = Static(), Static()
        self.listing = OptionList(compact=True)
        self.listing.can_focus = False

    def compose(self) -> ComposeResult:
        with self.frame():
            yield from (self.place, self.field, self.listing, self.remark)

    def on_mount(self) -> None:
        self.call_after_refresh(self._list)

    def on_input_changed(self) -> None:
        self._list()

    def _typed(self) -> tuple[Path, str]:
        """The folder that the field leads to, and the start of a name in it."""
        typed = self.field.value.strip()
        if len(typed) > 2 and typed[0] == typed[-1] and typed[0] in "'\"":  # as a dropped file is
            typed = typed[1:-1]
        above, name = os.path.split(os.path.expanduser(typed))  # noqa: PTH111
        return Path(os.path.normpath(self.folder / above)), name

    def _list(self) -> None:
        folder, name = self._typed()
        try:
            found = _entries(folder, name)
            remark = Text(
                "" if found else _("Nothing here has such a name.") if name else "", "muted"
            )
        except OSError as error:
            found, remark = (
                [],
                Text(_("Cannot open that folder: {reason}.", reason=reason(error)), "bad"),
            )
        if len(found) > MAX_LISTED:
            remark = Text(
                _("{count:,} more: type a part of the name.", count=len(found) - MAX_LISTED),
                "muted",
            )
        self.entries = [_entry(folder / each, self.place.size.width) for each in found[:MAX_LISTED]]
        first = 0
        if name in ("", ".", "..") and os.path.isdir(folder):  # noqa: PTH112
            ways = [ListedPath(folder.parent, Text("../", "accent"), leads_on=True)]
            if self.folders:
                ways.append(ListedPath(folder, Text(_("Open this whole folder"), "good")))
            self.entries[:0] = ways
            first = 0 if name == ".." else 1
        self.listing.set_options(Option(as_content(self.app, e.label)) for e in self.entries)
        self.listing.highlighted = min(first, len(self.entries) - 1) if self.entries else None
        room = max(20, self.place.size.width - 1)
        where = visible(str(folder))
        self.place.update(as_content(self.app, Text(_ending(where, room), "muted")))
        self.remark.update(as_content(self.app, remark))

    def action_move(self, by: int) -> None:
        if (at := self.listing.highlighted) is not None:
            self.listing.highlighted = max(0, min(len(self.entries) - 1, at + by))

    def action_complete(self) -> None:
        if (at := self.listing.highlighted) is None:
            return
        if self.entries[at].leads_on:
            self._take(self.entries[at])
        elif self.entries[at].path != self._typed()[0]:
            self.folder, self.field.value = self.entries[at].path.parent, self.entries[at].path.name
            self.field.action_end()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if (at := self.listing.highlighted) is not None:
            self._take(self.entries[at])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_index < len(self.entries):
            self._take(self.entries[event.option_index])

    def _take(self, entry: ListedPath) -> None:
        if entry.leads_on:
            with self.prevent(Input.Changed):
                self.folder, self.field.value = entry.path, ""
            self._list()
        else:
            inputs.add(entry.path)
            self.dismiss(entry.path)


def _entries(folder: Path, typed: str) -> list[str]:
    """The names that hold `typed`: itself, then those that begin with it; folders before files."""
    wanted = typed.casefold()
    with os.scandir(folder) as entries:
        ranked = sorted(
            (each.name != typed, not name.startswith(wanted), not _is_folder(each), name, each.name)
            for each in entries
            if wanted in (name := each.name.casefold()) and (name[0] != "." or typed[:1] == ".")
        )
    return [each[-1] for each in ranked]


def _is_folder(entry: os.DirEntry[str] | Path) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a loop of links, or no permission
        return False


def _entry(path: Path, width: int) -> ListedPath:
    if _is_folder(path):
        return ListedPath(path, Text(f"{visible(path.name)}/", "accent"), leads_on=True)
    label = Text(visible(path.name))
    label.truncate(max(20, width - 10), overflow="ellipsis", pad=True)
    if os.path.isfile(path):  # noqa: PTH113 (it never raises)
        label.append(f"{compact(path.stat().st_size) + 'B':>8}", "muted")
    return ListedPath(path, label)


def _ending(text: str, cells: int) -> str:
    """As much of the end as fits, since that is where paths differ."""
    kept = text[-cells:]
    while Text(kept).cell_len > cells:
        kept = kept[1:]
    return kept if kept == text else f"…{kept}"
