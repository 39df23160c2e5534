"""A lesson's card: where the learner is, a few sentences, and the question or the task."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.text import Text

from nlplab.engine.lessons.lesson import CHOICE_KEYS, Lesson
from nlplab.engine.lessons.visit import Visit, unwrapped
from nlplab.engine.messages import _
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.prose import wrap
from nlplab.tui.render.text import visible

Target = str | int | None  # what a click does: it presses a key, or goes to a step
GAP = "   "


class Piece(NamedTuple):
    text: Text
    target: Target = None


Row = list[Piece]


def prose_lines(prose: str, width: int, ink: str = "text", mark: Text | None = None) -> list[Text]:
    """Wrapped between words or Chinese characters. It knows **terms** and `keys`."""
    mark, lines = mark or Text(), []
    for paragraph in prose.split("\n"):
        parts = re.split(r"\*\*(.+?)\*\*|`(.+?)`", visible(paragraph))
        inks = (ink, "accent.bold", "warm")
        runs = [(part, inks[place % 3]) for place, part in enumerate(parts) if part]
        for line in wrap(tuple(part for part, _ink in runs), max(8, width - mark.cell_len)):
            text = Text.assemble(*((run.text, runs[run.token][1]) for run in line))
            text = text[1:] if text.plain.startswith(" ") else text
            lines.append(Text.assemble(" " * mark.cell_len if lines else mark, text))
    return lines


@dataclass(frozen=True)
class Card:
    """Above a view it is terse: the outcome takes the question's place. `beside` one, all stays."""

    lesson: Lesson
    index: int
    visit: Visit | None  # None at the ending
    beside: bool

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        for row in self.rows(options.max_width):
            yield Text.assemble(*(piece.text for piece in row), no_wrap=True, overflow="crop")

    def height(self, width: int) -> int:
        return len(self.rows(width))

    def target_at(self, x: int, y: int, width: int) -> Target:
        for piece in dict(enumerate(self.rows(width))).get(y, []):
            if (x := x - piece.text.cell_len) < 0:
                return piece.target
        return None

    def rows(self, width: int) -> list[Row]:
        blocks = list(self._step(self.visit, width) if self.visit else self._ending(width))
        if self.beside:
            blocks = [self._outline(width), *blocks, [self._way_on()]]
            return [row for block in blocks for row in (*block, [])][:-1]
        return [self._heading(width), *(row for block in blocks for row in block)]

    def _titles(self) -> list[str]:
        return [*(unwrapped(step.title) for step in self.lesson.steps), _("Your turn")]

    def _lesson_title(self) -> str:
        return f"{self.lesson.number or ''} {unwrapped(self.lesson.title)}".strip()

    def _heading(self, width: int) -> Row:
        titles = self._titles()
        dots = [
            Piece(Text("●", "accent") if place <= self.index else Text("○", "muted"), place)
            for place in range(len(titles))
        ]
        title = Text.assemble(
            (f"{fit(self._lesson_title(), width // 2)} · ", "muted"),
            (visible(titles[self.index]), "text.bold"),
        )
        title.truncate(max(1, width - len(dots) - 1), overflow="ellipsis", pad=True)
        return [Piece(title + Text(" ")), *dots]

    def _outline(self, width: int) -> list[Row]:
        rows = _plain(prose_lines(self._lesson_title(), width, "violet.bold"))
        for place, title in enumerate(self._titles()):
            mark = Text("● ", "accent") if place <= self.index else Text("○ ", "muted")
            label = Text(fit(title, width - 2), "text.bold" if place == self.index else "muted")
            rows.append([Piece(Text.assemble(mark, label), place)])
        return rows

    def _way_on(self) -> Row:
        label = _("show me") if self.visit and self.visit.is_open else _("next")
        return [Piece(Text.assemble((" enter ", "selected"), " ", (label, "muted")), "enter")]

    def _step(self, visit: Visit, width: int) -> Iterator[list[Row]]:
        step, concluded = visit.step, visit.settled and visit.results is not None
        if self.beside or not concluded:
            yield _plain(prose_lines(visit.words(step.say), width))
            if step.has_task:
                mark = Text("? " if step.ask else "▶ ", "gold.bold")
                yield _plain(prose_lines(visit.words(step.ask or step.do), width, "gold", mark))
            if step.choices:
                yield self._choices(visit, width)
        if concluded:
            yield _plain(_verdict(visit, width))
            yield _plain(prose_lines(visit.words(step.then), width))
        if visit.false_claims:
            warning = _("This picture is not the one that the text describes.")
            yield _plain(prose_lines(warning, width, "warm", Text("! ", "warm.bold")))

    def _choices(self, visit: Visit, width: int) -> list[Row]:
        """On one row, if they fit."""
        choices = []
        for key, choice in zip(CHOICE_KEYS, visit.step.choices, strict=False):
            ink = "text"
            if visit.settled:
                ink = "good" if choice.right else "bad" if choice is visit.chosen else "muted"
            mark = Text.assemble("  ", (f" {key} ", "muted" if visit.settled else "selected"), " ")
            lines = prose_lines(visit.words(choice.label), width, ink, mark)
            choices += [Piece(line, key if visit.is_open else None) for line in lines]
        if not self.beside and sum(each.text.cell_len + 1 for each in choices) <= width:
            return [[Piece(each.text + Text(" "), each.target) for each in choices]]
        return [[each] for each in choices]

    def _ending(self, width: int) -> Iterator[list[Row]]:
        yield _plain(prose_lines(unwrapped(self.lesson.recap), width))
        ways = {"x": _("write it yourself")} if self.lesson.exercises else {}
        if self.lesson.code:
            ways["c"] = _("read the plain code")
        buttons = [
            Piece(Text.assemble((f" {key} ", "selected"), " ", (label, "gold"), GAP), key)
            for key, label in ways.items()
        ]
        fits = sum(cell_len(each.text.plain) for each in buttons) <= width
        yield [buttons] if fits else [[each] for each in buttons]


def _plain(lines: list[Text]) -> list[Row]:
    return [[Piece(line)] for line in lines]


def _verdict(visit: Visit, width: int) -> list[Text]:
    right, wrong = Text("✓ ", "good.bold"), Text("✕ ", "bad.bold")
    if not visit.step.ask:
        return prose_lines(_("Done."), width, "good", right) if visit.did_it else []
    answer = next(visit.words(choice.label) for choice in visit.step.choices if choice.right)
    if visit.chosen and visit.chosen.right:
        return prose_lines(_("Right: {answer}", answer=answer), width, "good", right)
    lines = prose_lines(_("The answer: {answer}", answer=answer), width, "good", Text("→ ", "good"))
    if visit.chosen:
        why = visit.words(visit.chosen.why or visit.chosen.label)
        lines[:0] = prose_lines(why, width, "bad", wrong)
    return lines
