"""What the intake understood of some data."""

from collections.abc import Iterator
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.table import Table
from rich.text import Text

from nlplab.engine.data.report import (
    LEFT_OUT,
    DataReport,
    FileUse,
    data_name,
    heading_name,
    skips,
    split_name,
)
from nlplab.engine.messages import _, pgettext
from nlplab.engine.settings import label_of
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.text import visible

LOOKS = {"train": ("█", "accent"), "dev": ("▓", "warm"), "test": ("░", "violet")}
MOST_FILES, MOST_CLASSES = 12, 10
GUTTER = 10
TITLES = {
    "warnings": pgettext("section", "warnings"),
    "files": pgettext("section", "files"),
    "read as": pgettext("section", "read as"),
    "splits": pgettext("section", "splits"),
    "classes": pgettext("section", "classes"),
    "examples": pgettext("section", "examples"),
    "notes": pgettext("section", "notes"),
}


@dataclass(frozen=True)
class IntakePicture:
    report: DataReport

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        report = self.report
        name = visible(data_name(report.data))
        yield Text.assemble((name, "accent.bold"), "  ", visible(_(report.task)))
        for section in sections(report, options.max_width).values():
            yield from (Text(), section)


def sections(report: DataReport, room: int) -> dict[str, Table]:
    """Those that have something to say, by title. Each has its title in a gutter."""
    width, remarks = max(20, min(110, room) - GUTTER), [*skips(report.skipped), *report.notes]
    bodies = {
        "warnings": report.warnings and _sentences(report.warnings, "!", "bad"),
        "files": report.files and _files(report.files),
        "read as": _guesses(report),
        "splits": _splits(report, width),
        "classes": report.classes and _classes(report, width),
        "examples": _examples(report, width),
        "notes": remarks and _sentences(remarks, "·", ""),
    }
    found = {}
    for title, body in bodies.items():
        if body:
            found[title] = section = Table.grid()
            section.add_column(width=GUTTER, style="muted")
            section.add_column(max_width=width)
            section.add_row(TITLES[title], body)
    return found


def _grid(*justified: str) -> Table:
    table = Table.grid(padding=(0, 2, 0, 0))
    for side in justified:
        table.add_column(justify="right" if side == "right" else "left", overflow="fold")
    return table


def _sentences(sentences: list[str], mark: str, ink: str) -> Table:
    table = Table.grid(padding=(0, 1, 0, 0))
    table.add_column(width=1)
    table.add_column(overflow="fold")
    for sentence in sentences:
        table.add_row(Text(mark, ink or "muted"), Text(visible(sentence), ink))
    return table


def _files(files: list[FileUse]) -> Table:
    """Those that were left out are all named; of those that were used, the first few."""
    table, used = _grid("left", "left", "left"), [file for file in files if file.use != LEFT_OUT]
    table.columns[0].no_wrap = True
    hidden = used[MOST_FILES:] if len(used) > MOST_FILES + 1 else []
    for file in files:
        ink = LOOKS[file.use][1] if file.use in LOOKS else "muted"
        if hidden and file is hidden[0]:
            table.add_row(
                "",
                Text(_("and {count:,} more", count=sum(each.files for each in hidden)), "muted"),
            )
        elif file not in hidden:
            name = Text(visible(file.name), "muted" if file.use == LEFT_OUT else "")
            if file.files > 1:
                name.append(_(" ({count:,} files)", count=file.files), "muted")
            gave = (
                Text(visible(_(file.reason)), "muted") if file.reason else f"{file.examples or 0:,}"
            )
            table.add_row(Text(split_name(file.use), ink), name, gave)
    return table


def _guesses(report: DataReport) -> Table | None:
    table = _grid("left", "left")
    for guess in report.guesses:
        if guess.value:
            others = ", ".join(each for each in guess.choices if each not in (guess.value, ""))
            value = Text(visible(guess.value), "bold")
            if others:
                rest = fit(visible(others), 44).rstrip()
                value.append(_("  or {others}", others=rest), "muted not bold")
            table.add_row(label_of(guess.setting), value)
    return table if table.row_count else None


def _splits(report: DataReport, width: int) -> Group:
    total, bar, key = sum(report.counts.values()), Text(), []
    for split, count in report.counts.items():
        glyph, ink = LOOKS[split]
        bar.append(glyph * max(1, int(count / total * (min(60, width) - 2))), ink)
        held = _(" held out") if split in report.held_out else ""
        key.append(
            Text.assemble((f"{split_name(split)} ", ink), (f"{count:,}", "bold"), (held, "muted"))
        )
    return Group(bar, Text("   ").join(key).append(f"   {_(report.unit)}", "muted"))


def _classes(report: DataReport, width: int) -> Table:
    splits = list(report.counts)
    table = _grid("left", *("right" for _split in splits), "left")
    table.add_row("", *(Text(split_name(split), LOOKS[split][1]) for split in splits))
    shown = list(report.classes.items())[:MOST_CLASSES]
    total = sum(counts["train"] for counts in report.classes.values()) or 1
    most = max(counts["train"] for _name, counts in shown) or 1
    for name, counts in shown:
        bar = Text("━" * round(counts["train"] / most * width // 4), "accent")
        bar.append(f" {counts['train'] / total:.0%}", "muted")
        numbers = (f"{counts.get(split, 0):,}" for split in splits)
        table.add_row(Text(fit(visible(name), width // 4).rstrip()), *numbers, bar)
    if more := len(report.classes) - len(shown):
        table.add_row(Text(_("and {count:,} more", count=more), "muted"))
    return table


def _examples(report: DataReport, width: int) -> Group:
    """Side by side; or, with a tag for each word, the tags under their words."""
    headings = [visible(heading_name(heading)) for heading in report.headings]
    examples = [[visible(cell) for cell in example] for example in report.examples]
    if len(headings) > 3 or (len(headings) > 1 and all(map(_is_tagged, examples))):
        stacks = [Group(*_stacked(headings, example, width)) for example in examples[:2]]
        return Group(stacks[0], *(Group(Text(), stack) for stack in stacks[1:]))
    rows = [headings, *examples] if len(headings) > 1 else examples
    sizes = [max(map(cell_len, column)) for column in zip(*rows, strict=False)]
    while sum(sizes) + 2 * (len(sizes) - 1) > width and max(sizes) > 1:
        sizes[sizes.index(max(sizes))] -= 1
    lines = [Text(no_wrap=True) for _ in rows]
    for line, row in zip(lines, rows, strict=True):
        for column, (cell, size) in enumerate(zip(row, sizes, strict=False)):
            is_answer = 0 < column == len(sizes) - 1
            ink = "muted" if row is headings else "good" if is_answer else ""
            line.append(_padded(cell, size) + "  ", ink)
        line.rstrip()
    return Group(*lines)


def _padded(text: str, width: int) -> str:
    return set_cell_size(fit(text, width), width)


def _is_tagged(example: list[str]) -> bool:
    """Short of a cut, each word has its tag; and tags are names like NOUN and B-PER."""
    words, tags = example[0].split(), example[-1].split()
    same_length = len(words) == len(tags) or len(example[0]) > 300
    return same_length and len(tags) > 1 and example[-1].isupper()


def _stacked(headings: list[str], example: list[str], width: int) -> Iterator[Text]:
    margin = max(map(cell_len, headings)) + 2
    rows = [cell.split(" ") for cell in example]
    if len(set(map(len, rows))) == 1 or max(map(len, example)) > 300:
        sizes = [max(map(cell_len, column)) for column in zip(*rows, strict=False)]
        example = [" ".join(map(_padded, row, sizes)).rstrip() for row in rows]
    for number, (heading, cell) in enumerate(zip(headings, example, strict=False)):
        shown = fit(cell, max(1, width - margin)).rstrip()
        yield Text.assemble((_padded(heading, margin), "muted"), (shown, "good" if number else ""))
