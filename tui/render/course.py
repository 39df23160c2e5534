"""The course: its lessons with their exercises under them, and what one lesson holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, Group
from rich.table import Table
from rich.text import Text

from nlplab.engine.exercises.progress import Progress
from nlplab.engine.lessons.lesson import Lesson
from nlplab.engine.lessons.progress import Place
from nlplab.engine.lessons.visit import unwrapped
from nlplab.engine.messages import _
from nlplab.tui.render.exercises import STATES
from nlplab.tui.render.lesson import prose_lines

MARKS = {"new": STATES["new"], "started": STATES["started"], "finished": STATES["passed"]}


def lesson_row(lesson: Lesson, place: Place, selected: bool = False) -> Text:
    label = f" {lesson.number:>2} {unwrapped(lesson.title)} "
    ink = "selected" if selected else "text"
    return Text.assemble(MARKS[place.state], (label, ink), no_wrap=True, overflow="ellipsis")


def exercise_row(name: str, progress: Mapping[str, Progress], selected: bool) -> Text:
    mark = STATES[progress.get(name, Progress()).state]
    label = (f" {name} ", "selected" if selected else "muted")
    return Text.assemble("     ", mark, label, no_wrap=True)


def course_table(
    lessons: Sequence[Lesson], places: Mapping[str, Place], following: Lesson
) -> Group:
    table = Table.grid(padding=(0, 2))
    for lesson in lessons:
        length = _("{minutes} min", minutes=lesson.minutes)
        name = Text(lesson.name, "accent", no_wrap=True)
        table.add_row(lesson_row(lesson, places[lesson.name]), name, Text(length, "muted"))
    advice = _("On a terminal, go on with: nlplab learn {number}", number=following.number)
    return Group(table, Text(), Text(advice, "muted"))


@dataclass(frozen=True)
class Synopsis:
    lesson: Lesson
    place: Place

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        lesson, width = self.lesson, options.max_width
        yield from prose_lines(unwrapped(lesson.about), width)
        yield Text()
        for index, step in enumerate(lesson.steps):
            seen = index < self.place.step or self.place.finished
            mark = Text("● ", "accent") if seen else Text("○ ", "muted")
            yield from prose_lines(unwrapped(step.title), width, "muted", mark)
        yield Text()
        way_in = _("Press `enter` to begin.")
        if self.place.step:
            way_in = _("Press `enter` to go on from step {number}.", number=self.place.step + 1)
        yield from prose_lines(way_in, width, "gold")
