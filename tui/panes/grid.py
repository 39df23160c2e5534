"""The Grid pane: a search problem, solved and recorded between keys, and edited by hand."""

from dataclasses import replace

from textual import on
from textual.binding import Binding

from nlplab.engine.contest import SEARCH_PROBLEMS
from nlplab.engine.contest.problem import Problem
from nlplab.engine.contest.recording import Pausing
from nlplab.engine.contest.searching import SearchProblem
from nlplab.engine.errors import InputError
from nlplab.engine.exercises.contest.solving import quick_solution, recorded
from nlplab.engine.messages import _
from nlplab.tui.panes.puzzles import PuzzlePane
from nlplab.tui.render.search import Scene
from nlplab.tui.render.viewport import Camera
from nlplab.tui.views.grid import DrawView, GridView, RaceView, SearchView
from nlplab.tui.widgets.board import Board

UNDOS = 200


class GridPane(PuzzlePane[GridView]):
    VIEWS = (SearchView, RaceView, DrawView)
    PROBLEMS = SEARCH_PROBLEMS
    RANDOM_SCALE = {"tractor": 0.45, "gravity": 0.4, "pageant": 0.7, "maze": 0.45, "graph01": 0.12}
    BINDINGS = [Binding("u,backspace", "undo", _("undo"), tooltip=_("Take the last edit back"))]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.scene: Scene | None = None
        self.history: list[SearchProblem] = []
        self._stroke, self._stroke_is_new = "draw", True  # or erase, start, goal
        self._touched = 0, 0

    def first_puzzle(self) -> str:
        roomy = self.app.size.width >= 140 and self.app.size.height >= 42
        return "tractor/contours" if roomy else "tractor/crop-circles"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "undo" or bool(self.history)

    # Solving and recording.

    def show_problem(self, problem: Problem, source: str, play: bool = False) -> None:
        assert isinstance(problem, SearchProblem)
        scene = Scene.of(problem, source)
        self.source, self.history, self.view_of(DrawView).cursor = source, [], None
        self.view.board.camera, self.view.play_when_ready = Camera(), play
        self._solve(scene)

    def _solve(self, scene: Scene) -> None:
        self.problem, self.scene = scene.problem, scene
        self._catch_up()
        self.refresh_bindings()

    def recompute(self) -> None:
        if self.scene:
            self._solve(Scene(self.scene.problem, self.scene.board))

    def update(self) -> None:
        if self.scene and self.scene.recording:
            self._catch_up()  # which drops a race that nobody waits for any more
        else:
            self.show_progress()  # the work under way looks at the view again before it ends

    def _catch_up(self) -> None:
        self.work_on(self._complete(), lambda scene: self.view.show(scene, self.source))
        self.show_progress()

    def _complete(self) -> Pausing[Scene]:
        """Work out what the view still lacks. The answer comes first, and is shown at once."""
        assert self.scene
        problem = self.scene.problem
        if self.scene.solution is None:
            solution = yield from quick_solution(problem)
            self.scene = replace(self.scene, solution=solution)
            self.call_later(self.show_progress)
        if (kept := self.scene.recording) is None:
            yield 0
            kept, solution = yield from recorded(problem)
            self.scene = replace(
                self.scene, recording=kept, solution=solution or self.scene.solution
            )
        self.scene = yield from self.view.compute(self.scene, kept)
        return self.scene

    def show_progress(self) -> None:
        if self.scene and self.working:
            self.view.show(self.scene, self.source, self.progress)

    # Editing.

    def _edit(self, scene: Scene, cell: tuple[int, int], stroke: str, undoable: bool) -> None:
        if stroke in ("start", "goal"):
            edited = scene.problem.with_mark(*cell, goal=stroke == "goal")
        else:
            edited = scene.problem.with_wall(*cell, stroke == "draw")
        if undoable:
            self.history = [*self.history[-UNDOS:], scene.problem]
        self._solve(Scene(edited, edited.board()))

    def action_undo(self) -> None:
        before = self.history.pop()
        self._solve(Scene(before, before.board()))

    @on(DrawView.Edited)
    def draw_by_key(self, event: DrawView.Edited) -> None:
        if scene := self.scene:
            stroke = _wall_stroke(scene, event.cell) if event.stroke == "wall" else event.stroke
            with self.reporting():
                self._edit(scene, event.cell, stroke, undoable=True)

    @on(Board.Touched)
    def draw_by_mouse(self, event: Board.Touched) -> None:
        """A stroke draws, erases, or carries the start or the goal, and is undone as a whole."""
        if (scene := self.scene) is None or (event.dragging and event.cell == self._touched):
            return
        x, y = self._touched = event.cell
        if not event.dragging:
            ends = dict(zip(scene.board.marks, ("start", "goal"), strict=False))
            self._stroke = ends.get(y * scene.board.width + x, _wall_stroke(scene, event.cell))
            self._stroke_is_new = True
        try:
            if event.dragging or self._stroke in ("draw", "erase"):
                self._edit(scene, event.cell, self._stroke, undoable=self._stroke_is_new)
                self._stroke_is_new = False
        except InputError as error:
            if not event.dragging:
                self.shell.report(error)


def _wall_stroke(scene: Scene, cell: tuple[int, int]) -> str:
    return "erase" if scene.board.walls[cell[1] * scene.board.width + cell[0]] else "draw"
