"""The Learn pane: the course, the lesson being taken, and the exercises."""

from pathlib import Path

from textual import events, on
from textual.binding import Binding

from nlplab.engine.errors import InputError
from nlplab.engine.exercises import progress
from nlplab.engine.exercises.catalogue import find_sheet, sheets_answered
from nlplab.engine.exercises.checker import read_answer
from nlplab.engine.lessons.course import course, own_lesson
from nlplab.engine.lessons.lesson import CHOICE_KEYS, Lesson
from nlplab.engine.messages import _, pgettext
from nlplab.tui.lessons.player import Player
from nlplab.tui.panes.pane import Pane
from nlplab.tui.render.lesson import NEXT
from nlplab.tui.views.course import CourseView
from nlplab.tui.views.ending import EndingView
from nlplab.tui.views.exercises import CHECK, STATEMENT, ExercisesView
from nlplab.tui.views.ideas import IDEAS
from nlplab.tui.views.view import View

LESSON_KEYS = [
    Binding("enter", "go_on", NEXT, key_display="enter", tooltip=_("The lesson's next step")),
    Binding("enter", "show_me", _("show me"), key_display="enter", tooltip=_("Skip to the answer")),
    Binding("p", "go_back", pgettext("lesson", "back"), tooltip=_("The lesson's previous step")),
    Binding("x", "exercise", _("exercise"), tooltip=_("Go to this exercise")),
    Binding("escape", "leave_lesson", _("course"), key_display="esc", tooltip=_("The course")),
]


class LearnPane(Pane[View]):
    """While a lesson plays, `view` is its step's, so that the footer, help and export serve it."""

    VIEWS = (CourseView, ExercisesView, *IDEAS)
    BINDINGS = [*LESSON_KEYS]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.player: Player | None = None

    def begin(self) -> None:
        self.view_of(CourseView).load()
        if offer := self.app.query("#offer"):
            offer.remove()
            self.play(course()[0])

    def update(self) -> None:
        if isinstance(self.view, CourseView) or (
            isinstance(self.view, ExercisesView) and not self.view.chosen
        ):
            self.view.load()
        self.view.redraw()

    def select(self, kind: type[View]) -> None:
        if player := self.player:
            self.player, self.view = None, self.view_of(CourseView)
            self.view_bar.display = self.body.display = True
            self.focus_on(self.view)
            player.remove()
        super().select(kind)

    def focus_on(self, view: View) -> None:
        self.view = view
        if self.display:
            self.screen.set_focus(view)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        player = self.player
        is_open = bool(player and player.visit and player.visit.is_open)
        possible = {
            "go_on": bool(player) and not is_open,
            "show_me": is_open,
            "go_back": bool(player and player.previous >= 0),
            "exercise": isinstance(self.view, EndingView) and bool(self.view.sheets),
            "leave_lesson": self.view is not self.views[0] and not self.shell.error.display,
            "next_view": not player,
            "open": not player,
        }
        return possible.get(action, True)

    # A lesson.

    def play(self, lesson: Lesson) -> None:
        self.select(CourseView)
        self.view_bar.display = self.body.display = False
        self.player = Player(lesson, self)
        self.mount(self.player)

    @on(CourseView.Taken)
    def _taken(self, event: CourseView.Taken) -> None:
        if event.exercise:
            self._exercises().choose(event.exercise, STATEMENT)
        else:
            self.play(event.lesson)

    def route_key(self, event: events.Key) -> bool:
        """The lesson's keys come before its view's, and act at once: a burst keeps its order."""
        if (player := self.player) is None:
            return False
        if not player.is_typing:
            asked = player.visit.step.choices if player.visit and player.visit.is_open else []
            if event.key in tuple(CHOICE_KEYS[: len(asked)]):
                player.answer(CHOICE_KEYS.index(event.key))
                return True
            for binding in LESSON_KEYS:
                if binding.key == event.key and self.check_action(binding.action, ()):
                    getattr(self, f"action_{binding.action}")()
                    return True
        return player.route_key(event)

    def action_show_me(self) -> None:
        if self.player:
            self.player.answer(None)

    def action_go_on(self) -> None:
        if self.player and self.player.index < len(self.player.lesson.steps):
            self.player.go_to(self.player.index + 1)
        else:
            self.action_leave_lesson()

    def action_go_back(self) -> None:
        if self.player:
            self.player.go_to(self.player.previous)

    def action_leave_lesson(self) -> None:
        self.select(CourseView)

    def action_exercise(self) -> None:
        if isinstance(ending := self.view, EndingView):
            self._exercises().choose(ending.exercise, STATEMENT)

    # Opening.

    def open_target(self, target: str) -> None:
        """An exercise's name, or an answer."""
        path = Path(target).expanduser()
        if path.is_file() or target.lower().endswith(".py"):
            self.open_path(path)
        else:
            name, view = find_sheet(target).name, self._exercises()
            view.choose(name)

    def open_path(self, path: Path) -> None:
        if path.suffix.lower() == ".toml":
            self.play(own_lesson(path))
            return
        if not (sheets := sheets_answered(read_answer(path), path)):
            raise InputError(_("{path} defines no exercise's function.", path=path))
        for sheet in sheets:
            progress.adopt(sheet, path)
        self._exercises().choose(sheets[0].name, CHECK)

    def _exercises(self) -> ExercisesView:
        self.select(ExercisesView)
        return self.view_of(ExercisesView)
