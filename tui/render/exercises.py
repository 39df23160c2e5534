"""Exercises: their list, a check's finding beside the right answer, and a class's grades."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, zip_longest
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from nlplab.engine.exercises.catalogue import Sheet
from nlplab.engine.exercises.findings import Finding, Grids, Picture, Steps, Trees
from nlplab.engine.exercises.progress import Progress
from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.layout import SideBySide
from nlplab.tui.render.text import visible

if TYPE_CHECKING:
    from nlplab.engine.exercises.grading import Grades

STATES = {"passed": Text("✓", "good"), "started": Text("◐", "warm"), "new": Text("·", "muted")}
STEPS_BEFORE, STEPS_AFTER = 5, 3  # that are shown around the one at which two sequences part


def _lines(text: str, style: str = "") -> Text:
    return Text(visible(text, keep_lines=True), style)


def _grid() -> Table:
    return Table.grid(padding=(0, 2))


def exercise_list(sheets: Iterable[Sheet], progress: Mapping[str, Progress]) -> RenderableType:
    table = _grid()
    for track, own in groupby(sheets, lambda sheet: sheet.track):
        for sheet in own:
            state = STATES[progress.get(sheet.name, Progress()).state]
            name = state + Text(" ") + _lines(sheet.name, "accent")
            table.add_row(Text(_(track), "violet.bold"), name, _lines(sheet.title))
            track = ""
    return table


def finding_picture(finding: Finding) -> RenderableType:
    ink = "good.bold" if finding.passed else "bad.bold"
    heading = Text.assemble(
        ("✓ " if finding.passed else "✕ ", ink),
        _lines(f"{finding.exercise}  " if finding.exercise else "", ink),
        _lines(f"{finding.mistake}  " if finding.mistake else "", "warm.bold"),
        _lines(finding.file, "muted"),
    )
    return Group(heading, Padding(Group(*_details(finding)), (0, 0, 0, 2), expand=False))


def _details(finding: Finding) -> Iterator[RenderableType]:
    if finding.explanation:
        yield from (_lines(finding.explanation, "warm"), Text())
    yield _lines(finding.message)
    rows = finding.given | ({_("it printed"): finding.printed.rstrip()} if finding.printed else {})
    if rows:
        table = _grid()
        for name, value in rows.items():
            table.add_row(_lines(name, "accent"), _lines(value))
        yield from (Text(), table)
    if finding.picture:
        yield from (Text(), _both(finding.picture))


def _both(picture: Picture) -> RenderableType:
    match picture:
        case Grids():
            yours, right = _heatmaps(picture)
        case Trees():
            yours, right = _trees(picture)
        case Steps():
            yours, right = _steps(picture)
    title = _("yours: {title}", title=picture.title) if picture.title else _("yours")
    return SideBySide(title, yours, pgettext("answer", "right"), right)


def _heatmaps(grids: Grids) -> Iterator[RenderableType]:
    import numpy as np

    from nlplab.tui.render.heatmap import Whole
    from nlplab.tui.render.number_grid import NumberGrid

    with np.errstate(over="ignore"):
        both = np.array([grids.yours, grids.right], np.float32)
    finite = both[np.isfinite(both)]
    low, high = float(finite.min(initial=0)), float(finite.max(initial=0))
    rows = grids.rows or [str(row) for row in range(both.shape[1])]
    columns = grids.columns or [str(column) for column in range(both.shape[2])]
    for values, marked in ((both[0], np.array(grids.wrong)), (both[1], None)):
        yield Whole(NumberGrid(values, rows, columns, low=low, high=high, marked=marked), 2)


def _trees(trees: Trees) -> Iterator[RenderableType]:
    from nlplab.engine.data.treebank import Tree
    from nlplab.tui.render.tree import TreePicture

    blank = [""] * len(trees.words)
    heads = zip(trees.yours, trees.right, strict=True)
    wrong = [word for word, (yours, right) in enumerate(heads, 1) if yours not in (right, None)]
    for own, marked in ((trees.yours, wrong), (trees.right, [])):
        built = [word for word, head in enumerate(own, 1) if head is not None]
        tree = Tree(trees.words, blank, [head or 0 for head in own], blank)
        yield TreePicture(tree, marked, built=built)


def _steps(steps: Steps) -> Iterator[RenderableType]:
    pairs = list(zip_longest(steps.yours, steps.right))
    parting = next((n for n, (yours, right) in enumerate(pairs) if yours != right), len(pairs) - 1)
    shown = range(max(0, parting - STEPS_BEFORE), min(len(pairs), parting + STEPS_AFTER + 1))
    for side, ink in enumerate(("bad.bold", "good.bold")):
        table = Table.grid(padding=(0, 1))
        for step in shown:
            style = ink if step == parting else "muted" if step > parting else ""
            line = pairs[step][side] or (_("(nothing more)") if step == parting else "")
            marker = Text(f"{'▶' if step == parting else ' '}{step:>2}", style or "muted")
            table.add_row(marker, _lines(line, style))
        yield table


def grades_picture(grades: "Grades") -> RenderableType:
    table = Table(box=None, header_style="muted", pad_edge=False, padding=(0, 1, 0, 0))
    table.add_column(_("student"), no_wrap=True, max_width=24)
    legend, many = _grid(), len(grades.exercises) > 4
    for number, name in enumerate(grades.exercises):
        letter = chr(ord("a") + number) if number < 26 else chr(ord("A") + number - 26)
        table.add_column(_lines(letter if many else name))
        found = [each for student in grades.students if (each := grades.of(student, name))]
        passes = sum(each.passed for each in found)
        passed = _("{passed} of {count} pass", passed=passes, count=len(found))
        mistakes = ", ".join(f"{mistake} ×{count}" for mistake, count in grades.mistakes(name)[:3])
        label = f"{letter}  {name}" if many else name
        legend.add_row(_lines(label, "accent"), passed, _lines(mistakes, "warm"))
    table.add_column(pgettext("exercises", "passed"), justify="right")
    for student in grades.students:
        own = [grades.of(student, name) for name in grades.exercises]
        total = f"{sum(bool(each and each.passed) for each in own)}/{len(own)}"
        table.add_row(_lines(student), *(_grade(each, not many) for each in own), total)
    strays = [
        _lines(f"{each.file}: {each.message}", "muted")
        for _student, each in grades.findings
        if not each.exercise
    ]
    return Group(table, Text(), legend, *strays)


def _grade(finding: Finding | None, named: bool) -> Text:
    if finding is None or finding.passed:
        return STATES["passed" if finding else "new"]
    return _lines(f"✕ {finding.mistake}" if named and finding.mistake else "✕", "bad")
