"""The search for the best ratio, probe by probe: two ways, their race, and the greedy trap."""

from fractions import Fraction

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from nlplab.engine.contest.bfs import drain
from nlplab.engine.contest.puzzles import read_puzzle
from nlplab.engine.contest.ratio import Attempt, RatioProblem
from nlplab.engine.contest.study import Study, study
from nlplab.engine.errors import InputError
from nlplab.engine.messages import N_, _, pgettext
from nlplab.tui.render.probes import WorthPlot
from nlplab.tui.render.study import Page, greedy_page, race_page, search_page
from nlplab.tui.views.view import Box, Sheet, View, lead
from nlplab.tui.widgets.film import Film
from nlplab.tui.widgets.picture import Picture

NUDGES = 30  # across the plot


class RatioView(View):
    """A study, on two rows of pictures."""

    SEARCH = ""  # the one that it follows, if it follows one
    UNIT = pgettext("unit", "probe")
    BINDINGS = [
        Binding(
            "d", "nudge(1)", _("try λ"), key_display="a/d", tooltip=_("Try a higher λ (or click F)")
        ),
        Binding("a", "nudge(-1)", show=False, tooltip=_("Try a lower λ")),
    ]
    DEFAULT_CSS = "RatioView .top { height: 4fr; } RatioView .bottom { height: 3fr; }"

    study: Study | None = None
    about = ""
    own: Attempt | None = None  # a guess of the user's

    def steps(self, study: Study) -> int:
        return len(study.probes[self.SEARCH])

    def draw(self, study: Study) -> Page:
        return search_page(study, self.SEARCH, self.stepper.position, self.own)

    def make_pictures(self) -> list[Picture]:
        return [Film("box main"), Film("box"), Film("box"), Film("box")]

    def compose_pictures(self) -> ComposeResult:
        yield Horizontal(*self.pictures[:2], classes="top")
        yield Horizontal(*self.pictures[2:], classes="bottom")

    def show(self, study: Study, about: str, moment: int | None = None) -> None:
        self.study, self.about, length = study, about, self.steps(study)
        self.stepper.load(length, moment, speed=max(1, length // 12), unit=self.UNIT)
        self.stepped()

    def show_example(self, text: str) -> None:
        problem, title = read_puzzle(text)
        if not isinstance(problem, RatioProblem):
            raise InputError(_("This view cannot show {name}.", name=text))
        self.show(drain(study(problem, problem.cases[0])), title, moment=0)

    @property
    def found(self) -> Study | None:
        return self.study

    def stepped(self) -> None:
        self.own = None
        self.redraw()

    def redraw(self) -> None:
        if self.study:
            page, statement = self.draw(self.study), lead(self.study.case.statement())
            boxes = [Box(*page.top[0]), Box(*page.top[1], self.about)]
            boxes += [Box(*each) for each in page.bottom]
            page.words.no_wrap, page.words.overflow = True, "ellipsis"  # the pictures stay put
            self.paint(Sheet(boxes, above=[statement], below=[page.words], steps=True))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self.SEARCH) if action == "nudge" else super().check_action(action, parameters)

    def try_guess(self, guess: Fraction) -> None:
        if self.study:
            self.stepper.play(False)
            self.own = Attempt(guess, self.study.case.choose(guess), guess, guess)
            self.redraw()

    def action_nudge(self, by: int) -> None:
        if isinstance(plot := self.main.renderable, WorthPlot):
            guess = float(plot.probes[-1].guess if plot.probes else 0) + by * plot.reach / NUDGES
            self.try_guess(Fraction(f"{max(0, min(plot.reach, guess)):.3g}"))

    def point(self, event: Picture.Pointed) -> None:
        if isinstance(plot := event.picture.renderable, WorthPlot):
            self.try_guess(plot.guess_at(event.at.x, event.picture.size.width))


class BisectionView(RatioView):
    NAME, SEARCH = N_("bisection"), "bisection"


class DinkelbachView(RatioView):
    NAME, SEARCH = "Dinkelbach", "dinkelbach"


class RatioRaceView(RatioView):
    NAME = N_("race")

    def steps(self, study: Study) -> int:
        return max(map(len, study.probes.values()))

    def draw(self, study: Study) -> Page:
        return race_page(study, self.stepper.position)


class GreedyView(RatioView):
    NAME, UNIT = N_("greedy"), pgettext("unit", "choice")

    def steps(self, study: Study) -> int:
        return 2  # greedy's, and then the best

    def draw(self, study: Study) -> Page:
        return greedy_page(study, self.stepper.position)
