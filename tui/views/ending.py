"""Where a lesson ends: its exercises' statements, and the plain code."""

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.text import Text
from textual.binding import Binding

from nlplab.engine.exercises.catalogue import find_sheet
from nlplab.engine.lessons.course import plain_code
from nlplab.engine.lessons.lesson import Lesson
from nlplab.engine.messages import _
from nlplab.tui.render.workbook import Code, statement_picture
from nlplab.tui.views.view import Box, Sheet, View
from nlplab.tui.widgets.picture import Picture


class EndingView(View):
    """The code solves the exercises, so it waits for its key."""

    NAME = "ending"
    BINDINGS = [
        Binding("c", "code", _("code"), tooltip=_("The plain code, or the exercise again")),
        Binding("right", "browse(1)", _("another"), key_display="→", tooltip=_("Next exercise")),
        Binding("left", "browse(-1)", show=False, tooltip=_("Previous exercise")),
        Binding("down", "scroll(1)", show=False),
        Binding("up", "scroll(-1)", show=False),
    ]

    def __init__(self, lesson: Lesson) -> None:
        super().__init__()
        self.sheets = [find_sheet(name) for name in lesson.exercises]
        self.code = {place: plain_code(place) for place in lesson.code}
        self.number, self.shows_code = 0, not self.sheets

    @property
    def exercise(self) -> str:
        return self.sheets[self.number].name

    def redraw(self) -> None:
        if self.shows_code:
            parts: list[RenderableType] = []
            for place, source in self.code.items():
                parts += [Rule(Text(f"engine/{place}", "muted"), style="faint"), Code(source)]
            box = Box(Group(*parts), _("The plain code"), _("↑↓ scroll"))
        else:
            count = {"number": self.number + 1, "count": len(self.sheets)}
            title = _("Exercise {number} of {count}: {name}", name=self.exercise, **count)
            box = Box(statement_picture(self.sheets[self.number], hints=0), title, _("↑↓ scroll"))
        self.paint(Sheet([box]))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        possible = {"code": bool(self.sheets and self.code), "browse": len(self.sheets) > 1}
        return possible.get(action, super().check_action(action, parameters))

    def _turn_to(self, number: int, shows_code: bool) -> None:
        self.number, self.shows_code = number % len(self.sheets), shows_code
        self.main.scroll_home(animate=False)
        self.redraw()

    def action_code(self) -> None:
        self._turn_to(self.number, not self.shows_code)

    def action_browse(self, by: int) -> None:
        self._turn_to(self.number + by, shows_code=False)

    def action_scroll(self, rows: int) -> None:
        self.main.scroll_relative(y=rows, animate=False)

    def point(self, event: Picture.Pointed) -> None:
        """A click in a page of text does nothing."""
