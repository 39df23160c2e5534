"""0-1 BFS spreading over a board, racing its rivals, and a board to draw on."""

import time
from collections.abc import Sequence
from dataclasses import replace

from rich.console import RenderableType
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.message import Message

from nlplab.engine.contest.bfs import drain, zero_one_bfs
from nlplab.engine.contest.puzzles import read_puzzle
from nlplab.engine.contest.recording import Entry, Pausing, Recording, race
from nlplab.engine.contest.searching import SearchProblem
from nlplab.engine.errors import InputError
from nlplab.engine.messages import N_, _, pgettext
from nlplab.tui.render.deque import DequePicture, LayersPicture, RaceTable
from nlplab.tui.render.field import Panel
from nlplab.tui.render.search import Scene
from nlplab.tui.render.viewport import Camera
from nlplab.tui.views.view import Box, Sheet, View, lead
from nlplab.tui.widgets.board import Board
from nlplab.tui.widgets.film import Film
from nlplab.tui.widgets.picture import Picture

PLAY_SECONDS = 15
BYTES_A_SECOND = 110_000  # frames are dropped to average this; a second can hold one frame more


class GridView(View):
    """A scene under a camera. Its pane solves, records and edits the scene."""

    UNIT = pgettext("unit", "pop")
    BINDINGS = [
        Binding(
            "z", "zoom(True)", _("zoom"), key_display="z/Z", tooltip=_("Zoom in (or the wheel)")
        ),
        Binding("Z,y", "zoom(False)", show=False, key_display="Z", tooltip=_("Zoom out")),
        Binding("f,0", "fit", pgettext("key", "fit"), tooltip=_("Show the whole board")),
        Binding("up", "move(0, -1)", show=False, tooltip=_("Pan up; in draw, move the cursor")),
        Binding("down", "move(0, 1)", show=False, tooltip=_("Pan down")),
        Binding("a,ctrl+left", "move(-1, 0)", show=False, tooltip=_("Pan left (or drag)")),
        Binding("d,ctrl+right", "move(1, 0)", show=False, tooltip=_("Pan right")),
    ]

    def __init__(self) -> None:
        self.board = Board("box main")
        super().__init__()
        self.scene: Scene | None = None
        self.source = ""
        self.progress: int | None = None  # steps recorded, while that goes on
        self.play_when_ready = self._frame_is_owed = False
        self._next_frame = 0.0

    # What a subclass fills in.

    def compute(self, scene: Scene, recording: Recording) -> Pausing[Scene]:
        """What more it needs than the search's recording, worked out between keys."""
        yield from ()
        return scene

    def steps(self, scene: Scene) -> int:
        return 0

    def draw(self, scene: Scene) -> Sheet:
        raise NotImplementedError

    # What it gets.

    def make_pictures(self) -> list[Picture]:
        return [self.board]

    def take_over(self, previous: View) -> None:
        if isinstance(previous, GridView):
            self.board.camera = previous.board.camera

    def show(self, scene: Scene, source: str, progress: int | None = None) -> None:
        self.scene, self.source, self.progress = scene, source, progress
        length = self.steps(scene) if progress is None else 0
        self.stepper.load(length, speed=max(2, round(length / PLAY_SECONDS)), unit=self.UNIT)
        self.stepper.play(self.play_when_ready)
        self.play_when_ready &= progress is not None
        self.redraw()

    def show_example(self, text: str) -> None:
        """A puzzle that is small enough to be solved between two keys."""
        problem, title = read_puzzle(text)
        if not isinstance(problem, SearchProblem):
            raise InputError(_("This view cannot show {name}.", name=text))
        kept = drain(Recording.of(problem, problem.graph(), zero_one_bfs))
        scene = Scene(problem, problem.board(), drain(problem.solving()), kept)
        self.show(drain(self.compute(scene, kept)), title)

    @property
    def found(self) -> Scene | None:
        return self.scene

    def board_box(self, scene: Scene, panels: Sequence[Panel]) -> Box:
        camera = self.board.camera
        return Box(scene.picture(panels, camera), scene.title(self.source), scene.caption(camera))

    def line(self, words: Text) -> Text:
        """One line, so that the board keeps its size from frame to frame."""
        if self.progress is not None:
            words = Text(
                _("Recording the search: {count:,} steps so far…", count=self.progress), "muted"
            )
        words.no_wrap, words.overflow = True, "ellipsis"
        return words

    def redraw(self) -> None:
        if self.scene:
            self.paint(
                replace(self.draw(self.scene), above=[lead(_(self.scene.problem.STATEMENT))])
            )
        films = [picture for picture in self.pictures if isinstance(picture, Film)]
        self._frame_is_owed = False
        self._next_frame = time.monotonic() + sum(f.bytes_sent for f in films) / BYTES_A_SECOND
        for film in films:
            film.bytes_sent = 0

    def stepped(self) -> None:
        wait = self._next_frame - time.monotonic()
        if wait <= 0 or not self.stepper.playing:
            self.redraw()
        elif not self._frame_is_owed:
            self._frame_is_owed = True
            self.set_timer(wait, self.redraw)

    @on(Board.Looked)
    def _looked(self) -> None:
        self.redraw()
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "fit":  # with the whole board in sight, 0 is left to the app
            return self.board.camera != Camera()
        return super().check_action(action, parameters)

    def action_play(self) -> None:
        if self.progress is None:
            super().action_play()
        else:
            self.play_when_ready = True

    def action_step(self, by: int) -> None:
        if self.progress is None:
            super().action_step(by)
        else:
            self.notify(_("The steps come once the search is recorded."))

    def action_zoom(self, closer: bool) -> None:
        """From afar around the start, or else around the middle."""
        if view := self.board.viewport():
            start = next(iter(view.board.marks), None) if view.camera.zoom is None else None
            self.board.look(view.zoomed(closer, None if start is None else view.place_of(start)))

    def action_fit(self) -> None:
        self.board.look(Camera())

    def action_move(self, across: int, down: int) -> None:
        if view := self.board.viewport():
            self.board.look(view.panned(across * view.width / 6, down * view.height / 6))


class SearchView(GridView):
    NAME = N_("search")
    DEFAULT_CSS = """
    SearchView .column { width: 22%; min-width: 25; max-width: 36; }
    SearchView .box.deque { height: 2fr; }
    """

    def make_pictures(self) -> list[Picture]:
        return [self.board, Film("box deque"), Film("box")]

    def compose_pictures(self) -> ComposeResult:
        yield Horizontal(self.board, Vertical(*self.pictures[1:], classes="column"))

    def steps(self, scene: Scene) -> int:
        return scene.recording.pops if scene.recording else 0

    @property
    def popped(self) -> Entry | None:
        kept = self.scene.recording if self.scene else None
        return kept.last_popped(kept.time_after(self.stepper.position)) if kept else None

    @property
    def deque(self) -> list[Entry]:
        """From its front to its back."""
        if not (self.scene and (kept := self.scene.recording)):
            return []
        moment = kept.moment(kept.time_after(self.stepper.position), shown=kept.length)
        return moment.front + moment.back

    def stepped(self) -> None:
        if not self.stepper.playing and (popped := self.popped):
            self.board.keep_in_sight(popped.node)
        super().stepped()

    def draw(self, scene: Scene) -> Sheet:
        kept, problem = scene.recording, scene.problem
        now = kept.time_after(self.stepper.position) if kept else 0
        boxes = [
            self.board_box(scene, scene.search_panels(now)),
            Box(DequePicture(problem, kept, now) if kept else "", _("Deque")),
            Box(LayersPicture(kept, now, problem.weight) if kept else "", _("Distance layers")),
        ]
        return Sheet(boxes, below=[self.line(scene.narration(now))], steps=True)


class RaceView(GridView):
    NAME, UNIT = N_("race"), pgettext("unit", "operation")

    def compute(self, scene: Scene, recording: Recording) -> Pausing[Scene]:
        if scene.race:
            return scene
        rivals = yield from race(scene.problem, scene.problem.graph(), recording)
        return replace(scene, race=rivals)

    def steps(self, scene: Scene) -> int:
        return max(kept.length for kept in scene.race.runners.values()) if scene.race else 0

    def draw(self, scene: Scene) -> Sheet:
        words = self.line(
            Text(_("Red, or !, marks a node settled at too great a distance."), "muted")
        )
        table: RenderableType = Text("\n" * 3)
        panels = scene.search_panels(scene.recording.length if scene.recording else 0)
        if scene.race:
            table = RaceTable(scene.problem, scene.race, self.stepper.position)
            panels = scene.race_panels(scene.race, self.stepper.position)
        return Sheet([self.board_box(scene, panels)], below=[table, words], steps=True)


class DrawView(GridView):
    NAME = N_("draw")
    BINDINGS = [
        Binding(
            "space,enter", "edit('wall')", _("wall"), tooltip=_("Draw or erase a wall (or click)")
        ),
        Binding("left", "move(-1, 0)", show=False),
        Binding("right", "move(1, 0)", show=False),
        Binding(
            "h",
            "edit('start')",
            pgettext("grid", "start"),
            tooltip=_("Put the start at the cursor"),
        ),
        Binding(
            "g", "edit('goal')", pgettext("grid", "goal"), tooltip=_("Put the goal at the cursor")
        ),
    ]

    class Edited(Message):
        def __init__(self, cell: tuple[int, int], stroke: str) -> None:
            super().__init__()
            self.cell, self.stroke = cell, stroke

    cursor: tuple[int, int] | None = None  # None is the middle

    def place(self, scene: Scene) -> tuple[int, int]:
        board = scene.board
        x, y = self.cursor or (board.width // 2, board.height // 2)
        return max(0, min(board.width - 1, x)), max(0, min(board.height - 1, y))

    def cell(self, scene: Scene) -> int:
        x, y = self.place(scene)
        return y * scene.board.width + x

    def draw(self, scene: Scene) -> Sheet:
        panels = scene.search_panels(
            scene.recording.length if scene.recording else 0, self.cell(scene)
        )
        label = f"{scene.problem.label(self.cell(scene))}  "
        words = Text.assemble((label, "accent"), (_("Arrows move the cursor; w saves."), "muted"))
        return Sheet([self.board_box(scene, panels)], below=[self.line(words)])

    def action_edit(self, stroke: str) -> None:
        if self.scene:
            self.post_message(self.Edited(self.place(self.scene), stroke))

    def action_zoom(self, closer: bool) -> None:
        if self.scene and (view := self.board.viewport()):
            self.board.look(view.zoomed(closer, view.place_of(self.cell(self.scene))))

    def action_move(self, across: int, down: int) -> None:
        if self.scene and (view := self.board.viewport()):
            x, y = self.place(self.scene)
            rows = -down if view.board.upwards else down
            self.cursor = x + across * view.side, y + rows * view.side
            self.board.look(view.showing(self.cell(self.scene)))

    @on(Board.Touched)
    def _touched(self, event: Board.Touched) -> None:
        self.cursor = event.cell
