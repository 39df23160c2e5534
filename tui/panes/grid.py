"""The Grid pane: 0-1 BFS spreading over a board, racing its rivals, and a board to draw on."""

import time
from dataclasses import replace

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from nlplab.engine.contest import SEARCH_PROBLEMS
from nlplab.engine.contest.bfs import zero_one_bfs
from nlplab.engine.contest.problem import Problem
from nlplab.engine.contest.recording import Pausing, Recording, in_slices, race
from nlplab.engine.contest.searching import SearchProblem
from nlplab.engine.errors import InputError
from nlplab.tui.panes.base import Pane
from nlplab.tui.panes.puzzles import PuzzlePane
from nlplab.tui.render.deque import DequePicture, LayersPicture, RaceTable
from nlplab.tui.render.search import Scene
from nlplab.tui.render.viewport import Camera
from nlplab.tui.widgets.board_view import BoardView
from nlplab.tui.widgets.film import Film
from nlplab.tui.widgets.stepper import Stepper

SEARCH, RACE, DRAW = "search", "race", "draw"
PLAY_SECONDS = 15
BYTES_A_SECOND = 110_000  # frames are dropped to average this; a second can hold one frame more
UNDOS = 200
DRAWING_KEYS = "Arrows or the mouse move the cursor; g puts the goal there; w saves."


class GridPane(PuzzlePane):
    PROBLEMS = SEARCH_PROBLEMS
    RANDOM_SCALE = {"tractor": 0.45, "gravity": 0.4, "pageant": 0.7, "maze": 0.45, "graph01": 0.12}
    VIEWS = (SEARCH, RACE, DRAW)
    BINDINGS = [
        Binding("z", "zoom(True)", "zoom", key_display="z/Z", tooltip="Zoom in (or the wheel)"),
        Binding("Z,y", "zoom(False)", show=False, key_display="Z", tooltip="Zoom out"),
        Binding("0", "fit", show=False, tooltip="Show the whole board"),
        Binding("up", "move(0, -1)", show=False, tooltip="Pan up; in draw, move the cursor"),
        Binding("down", "move(0, 1)", show=False, tooltip="Pan down"),
        Binding("a,ctrl+left", "move(-1, 0)", show=False, tooltip="Pan left (or drag)"),
        Binding("d,ctrl+right", "move(1, 0)", show=False, tooltip="Pan right"),
        # In the draw view the stepper is away, and its keys fall through to these.
        *(b for b in Binding.make_bindings(Pane.BINDINGS) if b.key in ("space", "left", "right")),
        Binding("space,enter", "wall", "wall", tooltip="Draw or erase a wall (or click)"),
        Binding("left", "move(-1, 0)", show=False),
        Binding("right", "move(1, 0)", show=False),
        Binding("h", "mark(False)", "start", tooltip="Put the start at the cursor"),
        Binding("g", "mark(True)", show=False, tooltip="Put the goal at the cursor"),
        Binding("u,backspace", "undo", "undo", tooltip="Take the last edit back"),
    ]
    DEFAULT_CSS = """
    GridPane {
        #main { height: 1fr; }
        #field { width: 1fr; }
        #side { width: 22%; min-width: 25; max-width: 36; }
        #deque { height: 2fr; }
        #layers { height: 1fr; }
        #table { height: 4; padding: 0 1; }
        #words { height: 1; padding: 0 1; }
    }
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.field = BoardView("field")
        self.deque, self.layer_sizes = Film("deque"), Film("layers")
        self.table, self.words = Film("table", None), Film("words", None)
        self.side = Vertical(self.deque, self.layer_sizes, id="side")
        self.scene: Scene | None = None
        self.cursor = 0, 0
        self.history: list[SearchProblem] = []
        self._play_when_ready = self._frame_is_owed = False
        self._next_frame = 0.0
        self._stroke, self._stroke_is_new = "draw", True  # or erase, start, goal

    def compose(self) -> ComposeResult:
        yield self.view_bar
        yield Horizontal(self.field, self.side, id="main")
        yield from (self.table, self.words, self.stepper)

    def begin(self) -> None:
        roomy = self.app.size.width >= 140 and self.app.size.height >= 42
        self.open_puzzle("tractor/contours" if roomy else "tractor/crop-circles")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("wall", "mark"):
            return self.view == DRAW
        return bool(self.history) if action == "undo" else super().check_action(action, parameters)

    # Solving and recording.

    def show_problem(self, problem: Problem, source: str, play: bool = False) -> None:
        assert isinstance(problem, SearchProblem)
        scene = Scene.of(problem, source)
        self.source, self.field.camera, self.history = source, Camera(), []
        self.cursor = scene.board.width // 2, scene.board.height // 2
        self._play_when_ready = play
        self._solve(scene)

    def _solve(self, scene: Scene) -> None:
        self.problem, self.scene = scene.problem, scene
        self._put_cursor(*self.cursor)
        self.stepper.play(False)
        self.stepper.load(0)
        self._catch_up()
        self.refresh_bindings()

    def _catch_up(self) -> None:
        self.work_on(self._complete(), lambda _: self._ready())
        if self.working:
            self.draw_frame()

    def _complete(self) -> Pausing[None]:
        """Work out what the view still lacks. The answer comes first, and is shown at once."""
        assert self.scene
        problem = self.scene.problem
        if self.scene.solution is None:
            solution = yield from in_slices(problem.solving())
            self.scene = replace(self.scene, solution=solution)
            self.call_later(lambda: self.working and self.draw_frame())
        if (kept := self.scene.recording) is None:
            yield 0
            kept = yield from Recording.of(problem, problem.graph(), zero_one_bfs)
            self.scene = replace(self.scene, recording=kept)
        if self.view == RACE and self.scene.race is None:
            self.scene = replace(self.scene, race=(yield from race(problem, problem.graph(), kept)))

    def _ready(self) -> None:
        if not (self.scene and self.scene.recording):
            return
        length, unit = self.scene.recording.pops, "pop"
        if self.view == RACE and self.scene.race:
            length = max(kept.length for kept in self.scene.race.runners.values())
            unit = "operation"
        self.stepper.load(length, speed=max(2, round(length / PLAY_SECONDS)), unit=unit)
        self.stepper.play(self._play_when_ready and self.view != DRAW)
        self._play_when_ready = False
        self.draw_frame()

    def redraw(self) -> None:
        self.stepper.load(0)
        if self.scene and self.scene.recording is None:
            self.draw_frame()  # the work under way looks at the view again before it ends
        elif self.scene:
            self._catch_up()  # which drops a race that nobody waits for any more

    def action_play(self) -> None:
        if self.working:
            self._play_when_ready = True
        else:
            super().action_play()

    def show_progress(self) -> None:
        self.words.show(Text(f"Recording the search: {self.progress:,} steps so far…", "muted"))

    # Drawing.

    @on(Stepper.Moved)
    def follow_stepper(self) -> None:
        if not self.stepper.playing:
            kept = self.scene.recording if self.scene and self.view == SEARCH else None
            if kept and (popped := kept.last_popped(kept.time_after(self.stepper.position))):
                self.field.keep_in_sight(popped.node)
            self.draw_frame()
        elif (wait := self._next_frame - time.monotonic()) <= 0:
            self.draw_frame()
        elif not self._frame_is_owed:
            self._frame_is_owed = True
            self.set_timer(wait, self.draw_frame)

    @on(BoardView.Looked)
    def draw_frame(self) -> None:
        if (scene := self.scene) is None:
            return
        films = (self.field, self.deque, self.layer_sizes, self.table, self.words)
        kept, problem = scene.recording, scene.problem
        self.side.display, self.table.display = self.view == SEARCH, self.view == RACE
        self.stepper.display = self.view != DRAW
        now = kept.length if kept else 0
        if kept and self.view == SEARCH and self.stepper.length:
            now = kept.time_after(self.stepper.position)
        cursor = self.cursor_cell
        panels = scene.search_panels(now, cursor if self.view == DRAW else None)
        words = scene.narration(now)
        if self.view == RACE:
            position = self.stepper.position
            self.table.show(RaceTable(problem, scene.race, position) if scene.race else "")
            if scene.race:
                panels = scene.race_panels(scene.race, position)
                words = Text("Red, or !, marks a node settled at too great a distance.", "muted")
        elif self.view == DRAW:
            words = Text.assemble((f"{problem.label(cursor)}  ", "accent"), (DRAWING_KEYS, "muted"))
        else:
            self.deque.show(DequePicture(problem, kept, now) if kept else "", "Deque")
            layers = LayersPicture(kept, now, problem.weight) if kept else ""
            self.layer_sizes.show(layers, "Distance layers")
        self.show_progress() if self.working else self.words.show(words)
        self.field.show(
            scene.picture(panels, self.field.camera),
            scene.title(self.source),
            scene.caption(self.field.camera),
        )
        self._frame_is_owed = False
        self._next_frame = time.monotonic() + sum(f.bytes_sent for f in films) / BYTES_A_SECOND
        for film in films:
            film.bytes_sent = 0

    # Looking around.

    @property
    def cursor_cell(self) -> int:
        return self.cursor[1] * self.scene.board.width + self.cursor[0] if self.scene else 0

    def action_zoom(self, closer: bool) -> None:
        """Around the cursor, or from afar around the start, or else around the middle."""
        if view := self.field.viewport():
            start = next(iter(view.board.marks), None) if view.camera.zoom is None else None
            anchor = self.cursor_cell if self.view == DRAW else start
            self.field.look(view.zoomed(closer, None if anchor is None else view.place_of(anchor)))

    def action_fit(self) -> None:
        self.field.look(Camera())

    def action_move(self, across: int, down: int) -> None:
        if (view := self.field.viewport()) is None:
            return
        if self.view != DRAW:
            self.field.look(view.panned(across * view.width / 6, down * view.height / 6))
            return
        down *= -1 if view.board.upwards else 1
        self._put_cursor(self.cursor[0] + across * view.side, self.cursor[1] + down * view.side)
        self.field.look(view.showing(self.cursor_cell))

    def _put_cursor(self, x: int, y: int) -> None:
        if self.scene:
            board = self.scene.board
            self.cursor = max(0, min(board.width - 1, x)), max(0, min(board.height - 1, y))

    # Editing.

    def _edit(self, stroke: str, undoable: bool = True) -> None:
        """At the cursor."""
        if self.scene is None:
            return
        before = self.scene.problem
        if stroke in ("start", "goal"):
            edited = before.with_mark(*self.cursor, goal=stroke == "goal")
        else:
            edited = before.with_wall(*self.cursor, stroke == "draw")
        if undoable:
            self.history = [*self.history[-UNDOS:], before]
        self._solve(Scene(edited, edited.board()))

    def _wall_stroke(self) -> str:
        return "erase" if self.scene and self.scene.board.walls[self.cursor_cell] else "draw"

    def action_wall(self) -> None:
        with self.reporting():
            self._edit(self._wall_stroke())

    def action_mark(self, goal: bool) -> None:
        with self.reporting():
            self._edit("goal" if goal else "start")

    def action_undo(self) -> None:
        if self.history:
            before = self.history.pop()
            self._solve(Scene(before, before.board()))

    @on(BoardView.Touched)
    def draw_by_mouse(self, event: BoardView.Touched) -> None:
        """A stroke draws, erases, or carries the start or the goal, and is undone as a whole."""
        if self.scene is None or (event.dragging and event.cell == self.cursor):
            return
        self._put_cursor(*event.cell)
        if not event.dragging:
            ends = dict(zip(self.scene.board.marks, ("start", "goal"), strict=False))
            self._stroke = ends.get(self.cursor_cell, self._wall_stroke())
            self._stroke_is_new = True
        try:
            if event.dragging or self._stroke in ("draw", "erase"):
                self._edit(self._stroke, undoable=self._stroke_is_new)
                self._stroke_is_new = False
        except InputError as error:
            if not event.dragging:
                self.report(error)
