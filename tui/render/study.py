"""The Ratio pane's views: for each, its titled pictures and a line that says what happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from rich.console import RenderableType
from rich.text import Text

from nlplab.engine.contest import term
from nlplab.engine.contest.ratio import Attempt, Choice
from nlplab.engine.contest.study import Study
from nlplab.engine.messages import N_, _, ngettext
from nlplab.tui.render.choice import ChoicePicture, WorthBars
from nlplab.tui.render.curve import Curve, Series
from nlplab.tui.render.probes import Intervals, WorthPlot, correct_digits, decimal, exact

Titled = tuple[RenderableType, str | Text]
_GUESS = _("Guess a ratio λ. A choice beats it if its worths, a − λb, add up to more than 0.")
NAMES = {"bisection": _("Bisection"), "dinkelbach": "Dinkelbach"}
METHODS = {
    "bisection": _("{guess} Each guess halves the interval that holds the answer.", guess=_GUESS),
    "dinkelbach": _("{guess} That choice's own ratio is the next guess.", guess=_GUESS),
}


@dataclass(frozen=True)
class Page:
    top: Sequence[Titled]
    bottom: Sequence[Titled]
    words: Text


def _sums(choice: Choice | None) -> str:
    if choice is None:
        return _("nothing")
    return f"{decimal(choice.ratio)} = {choice.gain:,} / {choice.cost:,}"


def _bars(study: Study, guess: Fraction, choice: Choice | None) -> Titled:
    bars = WorthBars(study.case, guess, choice.items if choice else ())
    gain, cost = term(study.problem.GAIN), term(study.problem.COST)
    return bars, _(
        "Worth: {gain} − {guess} × {cost}", gain=gain, guess=decimal(guess, 4), cost=cost
    )


def search_page(study: Study, search: str, count: int, own: Attempt | None = None) -> Page:
    """After `count` probes, or at a guess of the user's own."""
    probes = study.probes[search][:count]
    shown = [*probes, own] if own else probes
    guess, choice = (shown[-1].guess, shown[-1].choice) if shown else (Fraction(0), None)
    plot = (
        _("F(λ), from the cycles found") if study.case.DIRECTED else _("F(λ): the greatest worth")
    )
    if own is None and count == len(study.probes[search]):
        words, choice = _conclusion(study, count), study.best
    elif shown:
        words = _verdict(shown[-1])
    else:
        message = _("The best ratio is between 0 and {ceiling}. → tries a guess, λ.")
        words = Text(message.format(ceiling=decimal(study.ceiling)))
    chosen = ChoicePicture(study, guess, choice.items if choice else ())
    return Page(
        [
            (WorthPlot(study, shown), plot),
            (chosen, _("Chosen: {choice}", choice=_sums(choice)) if shown else _("To choose from")),
        ],
        [
            (Intervals(study, probes, METHODS[search]), _("λ, and the interval left")),
            _bars(study, guess, choice),
        ],
        words,
    )


def _verdict(probe: Attempt) -> Text:
    start = (_("λ = {guess}: ", guess=decimal(probe.guess)), "text.bold")
    if probe.choice is None or probe.worth is None:
        return Text.assemble(start, (_("no choice is worth more than 0, so none beats λ."), "bad"))
    worth = f"F = {decimal(probe.worth, 4)}"
    if probe.worth > 0:
        message = _("{worth} > 0, so this choice beats λ: {ratio}.")
        beats = message.format(worth=worth, ratio=exact(probe.choice.ratio))
        return Text.assemble(start, (beats, "good"))
    if probe.worth < 0:
        return Text.assemble(start, (_("{worth} < 0, so no choice reaches λ.", worth=worth), "bad"))
    return Text.assemble(start, (_("{worth}: λ is the best.", worth=worth), "gold"))


def _conclusion(study: Study, count: int) -> Text:
    answer = (study.problem.format(study.best), "good.bold")
    probes = ngettext("{count:,} probe", "{count:,} probes", count)
    if study.best:
        message = _("After {probes}, the best ratio is {ratio}.")
        words = message.format(probes=probes, ratio=exact(study.best.ratio))
    else:
        words = _("After {probes}, there is nothing to choose.", probes=probes)
    return Text.assemble(_("Answer: "), answer, f"  {words}")


def race_page(study: Study, count: int) -> Page:
    inks = {"dinkelbach": "accent", "bisection": "warm"}
    tables: list[Titled] = []
    for name, probes in study.probes.items():
        state = _("done in {count}", count=len(probes)) if count >= len(probes) else _("searching")
        title = Text.assemble((NAMES[name], f"{inks[name]}.bold"), f" {state}")
        tables.append((Intervals(study, probes[:count], METHODS[name]), title))
    series = [
        Series(correct_digits(study, name, count), ink=ink, marker="●○"[i], name=NAMES[name])
        for i, (name, ink) in enumerate(inks.items())
    ]
    longest = max(map(len, study.probes.values()))
    curve = Curve(
        series, x_end=longest, x_start=1, x_unit=N_(" probes"), y_name=_("correct digits of λ")
    )
    words = _("Bisection gains one bit a probe. Dinkelbach jumps to the ratio just found.")
    return Page(
        tables, [(curve, _("Correct digits of λ (the top is exact)"))], Text(words, "muted")
    )


def greedy_page(study: Study, count: int) -> Page:
    """With the first `count` of two choices on show: greedy's, and the best."""
    greedy, best = study.greedy, study.best
    guess = max(greedy.ratio, Fraction(0)) if greedy and count else Fraction(0)
    pictures: list[Titled] = []
    bars: list[Titled] = []
    for name, found, ink in ((_("Greedy"), greedy, "warm"), (_("Best"), best, "accent")):
        is_shown = len(pictures) < count
        choice = found if is_shown else None
        title = Text.assemble((name, f"{ink}.bold"), f" {_sums(choice) if is_shown else '?'}")
        pictures.append((ChoicePicture(study, guess, choice.items if choice else (), ink), title))
        picture, worths = _bars(study, guess, choice)
        if choice:
            worths = _("Worth at greedy's ratio: {worth}", worth=decimal(choice.worth(guess), 4))
        bars.append((picture, worths))
    if count == 0:
        words = Text(_("Greedy: {rule}.", rule=_(study.case.GREEDY)))
    elif count == 1:
        words = Text(
            _("A choice whose worths add up to over 0 beats greedy. Is there one? → shows.")
        )
    elif best and best.ratio > guess:
        loss = _(
            "Greedy loses {share:.1%}: the best choice is worth more than 0 at greedy's ratio.",
            share=float(1 - guess / best.ratio),
        )
        words = Text(loss, "bad")
    else:
        words = Text(_("Greedy does as well here."), "good")
    return Page(pictures, bars, words)
