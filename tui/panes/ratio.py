"""The Ratio pane: a ratio problem's cases, each studied between keys."""

from rich.text import Text
from textual.binding import Binding

from nlplab.engine.contest import RATIO_PROBLEMS
from nlplab.engine.contest.problem import Problem
from nlplab.engine.contest.ratio import RatioProblem
from nlplab.engine.contest.study import Study, study
from nlplab.engine.messages import _, pgettext
from nlplab.tui.panes.puzzles import PuzzlePane
from nlplab.tui.render.canvas import fit
from nlplab.tui.views.ratio import (
    BisectionView,
    DinkelbachView,
    GreedyView,
    RatioRaceView,
    RatioView,
)


class RatioPane(PuzzlePane[RatioView]):
    VIEWS = (BisectionView, DinkelbachView, RatioRaceView, GreedyView)
    PROBLEMS = RATIO_PROBLEMS
    RANDOM_SCALE = {"plan": 0.4, "earthquake": 0.17, "sightseeing": 0.14}
    BINDINGS = [
        Binding("down", "next_case(1)", pgettext("key", "case"), tooltip=_("Next case")),
        Binding("up", "next_case(-1)", show=False, tooltip=_("Previous case")),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.study: Study | None = None
        self.case = 0
        self.opens_at: int | None = None  # the step; None is the last

    def first_puzzle(self) -> str:
        return "dropping-tests/greedy-trap"

    def open_puzzle(self, key: str) -> None:
        """A puzzle opens unsolved. The user's own input opens at its answer."""
        super().open_puzzle(key)
        self.opens_at = 0
        self.update()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        several = isinstance(self.problem, RatioProblem) and len(self.problem.cases) > 1
        return action != "next_case" or several

    def follow_search(self, search: str) -> None:
        self.select(next(kind for kind in self.VIEWS if search == kind.SEARCH))

    def show_problem(self, problem: Problem, source: str, play: bool = False) -> None:
        self.problem, self.source, self.case, self.opens_at = problem, source, 0, None
        self.action_next_case(0, play)
        self.refresh_bindings()

    def action_next_case(self, by: int, play: bool = False) -> None:
        def take(found: Study) -> None:
            self.study = found
            self.update()
            self.view.stepper.play(play)

        if isinstance(problem := self.problem, RatioProblem):
            self.case = (self.case + by) % len(problem.cases)
            self.work_on(study(problem, problem.cases[self.case]), take)

    def show_progress(self) -> None:
        words = Text(_("Searching: {count} probes so far…", count=self.progress), "muted")
        self.view.below.show_lines([words], self.size.width)

    def update(self) -> None:
        if self.study:
            about = f"{self.study.problem.NAME} · {fit(self.source, 20)}"
            if (cases := len(self.study.problem.cases)) > 1:
                about += f" · {self.case + 1}/{cases}"
            self.view.show(self.study, about, self.opens_at)
