"""The Ratio pane: the search for the best ratio, probe by probe."""

from fractions import Fraction

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from nlplab.engine.contest import RATIO_PROBLEMS
from nlplab.engine.contest.problem import Problem
from nlplab.engine.contest.ratio import Attempt, RatioProblem
from nlplab.engine.contest.study import Study, study
from nlplab.tui.panes.puzzles import PuzzlePane
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.probes import WorthPlot
from nlplab.tui.render.study import greedy_page, race_page, search_page
from nlplab.tui.widgets.film import Film
from nlplab.tui.widgets.picture import Picture
from nlplab.tui.widgets.stepper import Stepper

RACE, GREEDY = "race", "greedy"
NUDGES = 30  # across the plot


class RatioPane(PuzzlePane):
    PROBLEMS = RATIO_PROBLEMS
    RANDOM_SCALE = {"plan": 0.4, "earthquake": 0.17, "sightseeing": 0.14}
    VIEWS = ("bisection", "Dinkelbach", RACE, GREEDY)
    BINDINGS = [
        Binding("d", "nudge(1)", "try λ", key_display="a/d", tooltip="Try a higher λ (or click F)"),
        Binding("a", "nudge(-1)", show=False, tooltip="Try a lower λ"),
        Binding("down", "next_case(1)", "case", tooltip="Next case"),
        Binding("up", "next_case(-1)", show=False, tooltip="Previous case"),
    ]
    DEFAULT_CSS = """
    RatioPane {
        #top { height: 4fr; }
        #bottom { height: 3fr; }
        Film.box { width: 1fr; }
        #words { padding: 0 1; }
    }
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rows = [Film("plot"), Film("chosen")], [Film("intervals"), Film("bars")]
        self.words = Film("words", None)
        self.study: Study | None = None
        self.case = 0
        self.own: Attempt | None = None  # a guess of the user's

    def compose(self) -> ComposeResult:
        yield self.view_bar
        yield Horizontal(*self.rows[0], id="top")
        yield Horizontal(*self.rows[1], id="bottom")
        yield from (self.words, self.stepper)

    def begin(self) -> None:
        self.open_puzzle("plan/river-valley")
        self.stepper.seek(6)  # a search under way says more than a finished one

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "next_case":
            return isinstance(self.problem, RatioProblem) and len(self.problem.cases) > 1
        if action == "nudge":
            return self.view not in (RACE, GREEDY)
        return super().check_action(action, parameters)

    def show_problem(self, problem: Problem, source: str, play: bool = False) -> None:
        self.problem, self.source, self.case = problem, source, 0
        self.action_next_case(0, play)
        self.refresh_bindings()

    def action_next_case(self, by: int, play: bool = False) -> None:
        def take(found: Study) -> None:
            self.study = found
            self.redraw()
            self.stepper.play(play)

        if isinstance(problem := self.problem, RatioProblem):
            self.case = (self.case + by) % len(problem.cases)
            self.work_on(study(problem, problem.cases[self.case]), take)

    def show_progress(self) -> None:
        self.words.show(Text(f"Searching: {self.progress} probes so far…", "muted"))

    def redraw(self) -> None:
        if self.study:
            lengths = {name: len(probes) for name, probes in self.study.probes.items()}
            length = lengths.get(self.view.lower(), max(lengths.values()))
            self.stepper.load(length, speed=max(1, length // 12), unit="probe")
            self.stepper.display = self.view != GREEDY
            self.follow_stepper()

    @on(Stepper.Moved)
    def follow_stepper(self) -> None:
        self.own = None
        self.draw_page()

    def draw_page(self) -> None:
        if (shown := self.study) is None:
            return
        if self.view == GREEDY:
            page = greedy_page(shown)
        elif self.view == RACE:
            page = race_page(shown, self.stepper.position)
        else:
            page = search_page(shown, self.view.lower(), self.stepper.position, self.own)
        cases = len(shown.problem.cases)
        about = f"{shown.problem.NAME} · {fit(self.source, 20)}"
        about += f" · {self.case + 1}/{cases}" * (cases > 1)
        for films, pictures in zip(self.rows, (page.top, page.bottom), strict=True):
            films[1].display = len(pictures) > 1
            for film, (picture, title) in zip(films, pictures, strict=False):
                film.show(picture, title, about * (film is self.rows[0][1]))
        self.words.styles.height = 1 if self.stepper.display else 2
        self.words.show(page.words)

    def try_guess(self, guess: Fraction) -> None:
        if self.study:
            self.stepper.play(False)
            self.own = Attempt(guess, self.study.case.choose(guess), guess, guess)
            self.draw_page()

    def action_nudge(self, by: int) -> None:
        if isinstance(plot := self.rows[0][0].renderable, WorthPlot):
            guess = float(plot.probes[-1].guess if plot.probes else 0) + by * plot.reach / NUDGES
            self.try_guess(Fraction(f"{max(0, min(plot.reach, guess)):.3g}"))

    @on(Picture.Pointed, "#plot")
    def point(self, event: Picture.Pointed) -> None:
        if isinstance(plot := event.picture.renderable, WorthPlot):
            self.try_guess(plot.guess_at(event.at.x, event.picture.size.width))
