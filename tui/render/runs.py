"""Runs as rows of a table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rich.console import Console
from rich.table import Table
from rich.text import Text

from nlplab.engine.messages import _, pgettext
from nlplab.engine.runs.config import Config
from nlplab.engine.runs.run import Listing, State, Status
from nlplab.tui.render.canvas import Canvas, Drawing, fit
from nlplab.tui.render.text import clock, scores_line, visible

_LOOKS = {
    State.STARTING: ("◌", "accent"),
    State.LOADING: ("◌", "accent"),
    State.RUNNING: ("●", "good"),
    State.PAUSED: ("‖", "warm"),
    State.FINISHED: ("✓", "muted"),
    State.STOPPED: ("■", "muted"),
    State.INTERRUPTED: ("!", "warm"),
}
DATA = _("data")
COLUMNS = (
    pgettext("column", "run"),
    pgettext("column", "lab"),
    DATA,
    pgettext("column", "state"),
    pgettext("column", "step"),
    pgettext("column", "time"),
    _("dev"),
)


def state_text(status: Status) -> Text:
    glyph, ink = _LOOKS.get(status.state, ("✕", "bad"))
    return Text(f"{glyph} {_(status.state)}", ink)


def progress_bar(status: Status, width: int) -> Text:
    done = round(status.progress * width)
    ink = "accent" if status.state.alive else "muted"
    return Text.assemble(("━" * done, ink), ("─" * (width - done), "faint"))


def trained_on(config: Config) -> str:
    files = dict.fromkeys(each.version for each in config.own_code)
    return " + ".join([config.source.label, *files])


def run_cells(listing: Listing) -> list[Text]:
    config, status = listing.config, listing.status
    headline = dict(list(status.scores.items())[:1])
    return [
        Text(visible(listing.run.name), "bold"),
        Text(visible(config.lab if config else "")),
        Text(visible(trained_on(config) if config else ""), "muted"),
        state_text(status),
        Text(f"{status.step:,}", justify="right"),
        Text(clock(status.seconds), justify="right"),
        Text(scores_line(headline) + (f" n={status.sample.size:,}" if status.sample else "")),
    ]


def runs_table(listings: Sequence[Listing]) -> Table:
    table = Table(*COLUMNS, box=None, header_style="muted", pad_edge=False, padding=(0, 1, 0, 0))
    for column in table.columns:
        column.no_wrap, column.overflow = column.header != DATA, "fold"
    for listing in listings:
        table.add_row(*run_cells(listing))
    return table


@dataclass(frozen=True)
class RunList(Drawing):
    """The rows around the selected run: only those are drawn, however many runs there are."""

    listings: Sequence[Listing]
    selected: int
    marked: Collection[str] = ()

    def first_row(self, height: int) -> int:
        page = max(1, height - 1)
        return self.selected // page * page

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas, first = Canvas(width, height), self.first_row(height)
        rows = [[Text(name, "muted") for name in COLUMNS]]
        rows += [run_cells(listing) for listing in self.listings[first : first + height - 1]]
        for cells in rows[1:]:
            if cells[0].plain in self.marked:
                cells[0] = Text(f"◆ {cells[0]}", "violet.bold")
        sizes = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
        while sum(sizes) + len(sizes) > width and max(sizes) > 8:
            sizes[sizes.index(max(sizes))] -= 1
        gap = max(1, min(4, (width - sum(sizes)) // len(sizes)))
        for y, cells in enumerate(rows):
            chosen, x = y - 1 == self.selected - first, 0
            if chosen:
                canvas.put(0, y, " " * width, "selected")
            for cell, size in zip(cells, sizes, strict=True):
                canvas.put(x, y, fit(cell.plain, size), "selected" if chosen else cell.style)
                x += size + gap
        return canvas
