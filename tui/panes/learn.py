"""The Learn pane: writing the heart of each lab yourself."""

from pathlib import Path

from nlplab.engine.errors import InputError
from nlplab.engine.exercises import progress
from nlplab.engine.exercises.catalogue import find_sheet, sheets_answered
from nlplab.engine.exercises.checker import read_answer
from nlplab.engine.messages import _
from nlplab.tui.panes.pane import Pane
from nlplab.tui.views.exercises import CHECK, ExercisesView
from nlplab.tui.views.view import View


class LearnPane(Pane[View]):
    VIEWS = (ExercisesView,)

    def begin(self) -> None:
        self.view_of(ExercisesView).load()

    def update(self) -> None:
        self.view.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "next_view" or len(self.views) > 1

    def open_target(self, target: str) -> None:
        """An exercise's name, or an answer."""
        path = Path(target).expanduser()
        if path.is_file() or target.lower().endswith(".py"):
            self.open_path(path)
        else:
            name, view = find_sheet(target).name, self._exercises()
            view.choose(name)

    def open_path(self, path: Path) -> None:
        if not (sheets := sheets_answered(read_answer(path), path)):
            raise InputError(_("{path} defines no exercise's function.", path=path))
        for sheet in sheets:
            progress.adopt(sheet, path)
        self._exercises().choose(sheets[0].name, CHECK)

    def _exercises(self) -> ExercisesView:
        self.select(ExercisesView)
        self.begin()
        return self.view_of(ExercisesView)
