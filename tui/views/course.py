"""The list of lessons, each with its exercises under it, beside what the chosen one is about."""

from rich.console import Group
from textual.binding import Binding
from textual.message import Message

from nlplab.engine.exercises.catalogue import find_sheet
from nlplab.engine.exercises.progress import Progress, read_progress
from nlplab.engine.lessons.course import course
from nlplab.engine.lessons.lesson import Lesson
from nlplab.engine.lessons.progress import Place, next_lesson, read_places
from nlplab.engine.lessons.visit import unwrapped
from nlplab.engine.messages import N_, _
from nlplab.tui.render.course import Synopsis, exercise_row, lesson_row
from nlplab.tui.render.workbook import statement_picture
from nlplab.tui.views.view import Box, Sheet, View
from nlplab.tui.widgets.picture import Picture


class CourseView(View):
    NAME = N_("course")
    BINDINGS = [
        Binding("enter,right", "take", _("begin"), key_display="enter", tooltip=_("Open this one")),
        Binding("down", "browse(1)", _("choose"), key_display="↑↓", tooltip=_("Down the list")),
        Binding("up", "browse(-1)", show=False, tooltip=_("Up the list")),
        Binding("pagedown", "browse(12)", show=False),
        Binding("pageup", "browse(-12)", show=False),
    ]
    DEFAULT_CSS = "CourseView .box.main { width: 40; }"

    class Taken(Message):
        def __init__(self, lesson: Lesson, exercise: str) -> None:
            super().__init__()
            self.lesson, self.exercise = lesson, exercise

    def __init__(self) -> None:
        super().__init__()
        self.rows = [(lesson, name) for lesson in course() for name in ("", *lesson.exercises)]
        self.row = 0
        self.places: dict[str, Place] = {}
        self.progress: dict[str, Progress] = {}

    def load(self) -> None:
        """At the lesson to go on with."""
        self.places, self.progress = read_places(), read_progress()
        self._choose(self.rows.index((next_lesson(), "")))

    def _choose(self, row: int) -> None:
        self.row = max(0, min(len(self.rows) - 1, row))
        self.redraw()
        self.pictures[1].scroll_home(animate=False)
        self._reveal()

    def _reveal(self) -> None:
        self.call_after_refresh(self.main.reveal, self.row)

    def on_show(self) -> None:
        self._reveal()  # a hidden list cannot scroll

    def _place(self, lesson: Lesson) -> Place:
        return self.places.get(lesson.name, Place())

    def redraw(self) -> None:
        lines = (
            exercise_row(exercise, self.progress, row == self.row)
            if exercise
            else lesson_row(lesson, self._place(lesson), row == self.row)
            for row, (lesson, exercise) in enumerate(self.rows)
        )
        done = sum(self._place(lesson).finished for lesson in course())
        count = _("{done} of {count} lessons done", done=done, count=len(course()))
        self.paint(Sheet([Box(Group(*lines), _("Lessons and exercises"), count), self._about()]))

    def _about(self) -> Box:
        lesson, exercise = self.rows[self.row]
        if exercise:
            title = _("Exercise: {name}", name=exercise)
            return Box(statement_picture(find_sheet(exercise), hints=0), title)
        length = _("about {minutes} minutes", minutes=lesson.minutes)
        return Box(Synopsis(lesson, self._place(lesson)), unwrapped(lesson.title), length)

    def action_browse(self, by: int) -> None:
        self._choose(self.row + by)

    def action_take(self) -> None:
        self.post_message(self.Taken(*self.rows[self.row]))

    def point(self, event: Picture.Pointed) -> None:
        """A click chooses. One on what is chosen, or on its description, opens it."""
        if event.dragging:
            return
        if event.picture is not self.main or event.at.y == self.row:
            self.action_take()
        elif event.at.y < len(self.rows):
            self._choose(event.at.y)
