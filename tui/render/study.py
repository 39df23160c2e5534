"""The Ratio pane's views: for each, its titled pictures and a line that says what happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from rich.console import RenderableType
from rich.text import Text

from nlplab.engine.contest.ratio import Attempt, Choice
from nlplab.engine.contest.study import Study
from nlplab.engine.messages import ngettext
from nlplab.tui.render.choice import ChoicePicture, WorthBars
from nlplab.tui.render.curve import Curve, Series
from nlplab.tui.render.probes import Intervals, WorthPlot, correct_digits, decimal, exact

Titled = tuple[RenderableType, str | Text]
_GUESS = "Guess a ratio λ. A choice beats it if its worths, a − λb, add up to more than 0."
METHODS = {
    "bisection": f"{_GUESS} Each guess halves the interval that holds the answer.",
    "dinkelbach": f"{_GUESS} That choice's own ratio is the next guess.",
}


@dataclass(frozen=True)
class Page:
    top: Sequence[Titled]
    bottom: Sequence[Titled]
    words: Text


def _sums(choice: Choice | None) -> str:
    if choice is None:
        return "nothing"
    return f"{decimal(choice.ratio)} = {choice.gain:,} / {choice.cost:,}"


def _bars(study: Study, guess: Fraction, choice: Choice | None) -> Titled:
    bars = WorthBars(study.case, guess, choice.items if choice else ())
    return bars, f"Worth: {study.problem.GAIN} − {decimal(guess, 4)} × {study.problem.COST}"


def search_page(study: Study, search: str, count: int, own: Attempt | None = None) -> Page:
    """After `count` probes, or at a guess of the user's own."""
    probes = study.probes[search][:count]
    shown = [*probes, own] if own else probes
    guess, choice = (shown[-1].guess, shown[-1].choice) if shown else (Fraction(0), None)
    plot = "F(λ), from the cycles found" if study.case.DIRECTED else "F(λ): the greatest worth"
    if own is None and count == len(study.probes[search]):
        words, choice = _conclusion(study, count), study.best
    elif shown:
        words = _verdict(shown[-1])
    else:
        words = Text(
            f"The best ratio is between 0 and {decimal(study.ceiling)}. → tries a guess, λ."
        )
    chosen = ChoicePicture(study, guess, choice.items if choice else ())
    return Page(
        [
            (WorthPlot(study, shown), plot),
            (chosen, f"Chosen: {_sums(choice)}" if shown else "To choose from"),
        ],
        [
            (Intervals(study, probes, METHODS[search]), "λ, and the interval left"),
            _bars(study, guess, choice),
        ],
        words,
    )


def _verdict(probe: Attempt) -> Text:
    start = (f"λ = {decimal(probe.guess)}: ", "text.bold")
    if probe.choice is None or probe.worth is None:
        return Text.assemble(start, ("no choice is worth more than 0, so none beats λ.", "bad"))
    worth = f"F = {decimal(probe.worth, 4)}"
    if probe.worth > 0:
        beats = f"{worth} > 0, so this choice beats λ: {exact(probe.choice.ratio)}."
        return Text.assemble(start, (beats, "good"))
    below = f"{worth} < 0, so no choice reaches λ." if probe.worth else f"{worth}: λ is the best."
    return Text.assemble(start, (below, "bad" if probe.worth else "gold"))


def _conclusion(study: Study, count: int) -> Text:
    best = (
        f"the best ratio is {exact(study.best.ratio)}"
        if study.best
        else "there is nothing to choose"
    )
    answer = (study.problem.format(study.best), "good.bold")
    probes = ngettext("{count:,} probe", "{count:,} probes", count)
    return Text.assemble("Answer: ", answer, f"  After {probes}, {best}.")


def race_page(study: Study, count: int) -> Page:
    inks = {"dinkelbach": "accent", "bisection": "warm"}
    tables: list[Titled] = []
    for name, probes in study.probes.items():
        state = f"done in {len(probes)}" if count >= len(probes) else "searching"
        title = Text.assemble((name.title(), f"{inks[name]}.bold"), f" {state}")
        tables.append((Intervals(study, probes[:count], METHODS[name]), title))
    series = [
        Series(correct_digits(study, name, count), ink=ink, marker="●○"[i], name=name.title())
        for i, (name, ink) in enumerate(inks.items())
    ]
    longest = max(map(len, study.probes.values()))
    curve = Curve(series, x_end=longest, x_start=1, x_unit=" probes", y_name="correct digits of λ")
    words = "Bisection gains one bit a probe. Dinkelbach jumps to the ratio just found."
    return Page(tables, [(curve, "Correct digits of λ (the top is exact)")], Text(words, "muted"))


def greedy_page(study: Study, count: int) -> Page:
    """With the first `count` of two choices on show: greedy's, and the best."""
    greedy, best = study.greedy, study.best
    guess = max(greedy.ratio, Fraction(0)) if greedy and count else Fraction(0)
    pictures: list[Titled] = []
    bars: list[Titled] = []
    for name, found, ink in (("Greedy", greedy, "warm"), ("Best", best, "accent")):
        is_shown = len(pictures) < count
        choice = found if is_shown else None
        title = Text.assemble((name, f"{ink}.bold"), f" {_sums(choice) if is_shown else '?'}")
        pictures.append((ChoicePicture(study, guess, choice.items if choice else (), ink), title))
        picture, worths = _bars(study, guess, choice)
        if choice:
            worths = f"Worth at greedy's ratio: {decimal(choice.worth(guess), 4)}"
        bars.append((picture, worths))
    if count == 0:
        words = Text(f"Greedy: {study.case.GREEDY}.")
    elif count == 1:
        words = Text("A choice whose worths add up to over 0 beats greedy. Is there one? → shows.")
    elif best and best.ratio > guess:
        loss = f"Greedy loses {float(1 - guess / best.ratio):.1%}"
        words = Text(f"{loss}: the best choice is worth more than 0 at greedy's ratio.", "bad")
    else:
        words = Text("Greedy does as well here.", "good")
    return Page(pictures, bars, words)
