"""A lesson's card: where the learner is, a few sentences, and the question or the task."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rich.console import Console, ConsoleOptions
from rich.text import Text

from nlplab.engine.lessons.lesson import CHOICE_KEYS, Lesson
from nlplab.engine.lessons.visit import Visit, unwrapped
from nlplab.engine.messages import _, pgettext
from nlplab.engine.wrapping import wrap
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.text import visible

Target = str | int | None  # what a click does: it presses a key, or goes to a step
GAP = "   "
NEXT = pgettext("lesson", "next")


class Piece(NamedTuple):
    text: Text
    target: Target = None


Row = list[Piece]


def prose_lines(
    prose: str,
    width: int,
    ink: str = "text",
    mark: Text | None = None,
    fill: Callable[[str], str] = str,
) -> list[Text]:
    """Wrapped, under `mark`. It knows **terms** and `keys`, but not in what `fill` puts in."""
    mark, inks = mark or Text(), (ink, "accent.bold", "warm")
    lines: list[Text] = []
    for paragraph in prose.split("\n"):
        parts = enumerate(re.split(r"\*\*(.+?)\*\*|`(.+?)`", paragraph))
        text = Text.assemble(*((visible(fill(part)), inks[n % 3]) for n, part in parts if part))
        end = 0
        for line in wrap(text.plain, max(8, width - mark.cell_len)):
            start = text.plain.index(line, end)
            end = start + len(line)
            lines.append(Text.assemble(" " * mark.cell_len if lines else mark, text[start:end]))
    return lines


@dataclass(frozen=True)
class Card:
    """Above a view it is terse: the outcome takes the question's place. `beside` one, all stays."""

    lesson: Lesson
    index: int
    visit: Visit | None  # None at the ending
    beside: bool
    note: str = ""  # why the picture is still to come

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
        if self.note:
            blocks.append(_plain(prose_lines(self.note, width, "muted", Text("◌ ", "accent"))))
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
        label = _("show me") if self.visit and self.visit.is_open else NEXT
        return [Piece(Text.assemble((" enter ", "selected"), " ", (label, "muted")), "enter")]

    def _step(self, visit: Visit, width: int) -> Iterator[list[Row]]:
        def block(prose: str, ink: str = "text", mark: str = "") -> list[Row]:
            return _plain(prose_lines(prose, width, ink, Text(mark, f"{ink}.bold"), visit.filled))

        step, concluded = visit.step, visit.settled and visit.results is not None
        if self.beside or not concluded:
            yield block(unwrapped(step.say))
            if step.ask:
                yield block(unwrapped(step.ask), "gold", "? ")
                yield self._choices(visit, width)
            elif step.do:
                yield block(unwrapped(step.do), "gold", "▶ ")
        if visit.strayed and visit.is_open:
            yield block(_("You have changed the picture. `p` puts it back."), "muted", "◌ ")
        if concluded:
            if verdict := [row for line in _verdict(visit) for row in block(*line)]:
                yield verdict
            yield block(unwrapped(step.then))
        if visit.false_claims:
            yield block(_("This picture is not the one that the text describes."), "warm", "! ")

    def _choices(self, visit: Visit, width: int) -> list[Row]:
        choices = []
        for key, choice in zip(CHOICE_KEYS, visit.step.choices, strict=False):
            ink = "text"
            if visit.settled:
                ink = "good" if choice.right else "bad" if choice is visit.chosen else "muted"
            mark = Text.assemble("  ", (f" {key} ", "muted" if visit.settled else "selected"), " ")
            lines = prose_lines(unwrapped(choice.label), width, ink, mark, visit.filled)
            choices += [Piece(line, key if visit.is_open else None) for line in lines]
        return self._in_a_row_or_a_column(choices, width)

    def _in_a_row_or_a_column(self, pieces: list[Piece], width: int) -> list[Row]:
        if not self.beside and sum(each.text.cell_len for each in pieces) <= width:
            return [pieces]
        return [[each] for each in pieces]

    def _ending(self, width: int) -> Iterator[list[Row]]:
        yield _plain(prose_lines(unwrapped(self.lesson.recap), width))
        ways = {"x": _("write it yourself")} if self.lesson.exercises else {}
        if self.lesson.code:
            ways["c"] = _("read the plain code")
        buttons = [
            Piece(Text.assemble((f" {key} ", "selected"), " ", (label, "gold"), GAP), key)
            for key, label in ways.items()
        ]
        yield self._in_a_row_or_a_column(buttons, width)


def _plain(lines: list[Text]) -> list[Row]:
    return [[Piece(line)] for line in lines]


def _verdict(visit: Visit) -> Iterator[tuple[str, str, str]]:
    """Each line's prose, ink and mark."""
    chosen = visit.chosen
    if visit.did_it:
        yield _("Done."), "good", "✓ "
    if chosen and not chosen.right:
        yield unwrapped(chosen.why or chosen.label), "bad", "✕ "
    for choice in visit.step.choices:
        if choice.right and choice is chosen:
            yield _("Right: {answer}", answer=unwrapped(choice.label)), "good", "✓ "
        elif choice.right:
            yield _("The answer: {answer}", answer=unwrapped(choice.label)), "good", "→ "
