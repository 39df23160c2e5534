"""A ratio search as pictures: F(λ) with the guesses on it, and the shrinking interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from rich.console import Console, RenderableType

from nlplab.engine.contest.ratio import Attempt
from nlplab.engine.contest.study import Study
from nlplab.engine.messages import _
from nlplab.engine.wrapping import wrap
from nlplab.tui.render.canvas import Canvas, Drawing
from nlplab.tui.render.curve import Curve, Series
from nlplab.tui.render.dots import draw_line
from nlplab.tui.render.text import compact

GUTTER = 6
PLOTTED = 400  # steps along λ, in a figure


def decimal(value: Fraction, digits: int = 5) -> str:
    return f"{float(value):.{digits}g}"


def exact(value: Fraction) -> str:
    """As a fraction too, where that is short enough to read."""
    short = value.denominator > 1 and len(str(value)) <= 13
    return f"{value} ≈ {decimal(value)}" if short else decimal(value)


def _brief(value: float) -> str:
    return compact(value) if 1 <= abs(value) < 1e12 else f"{value:.{1 + (value > 0.01)}g}"


@dataclass(frozen=True)
class WorthPlot(Drawing):
    """F is the highest of all choices' lines. A probe finds the line that is highest at its λ."""

    study: Study
    probes: Sequence[Attempt]  # so far: the last is the current one

    @property
    def reach(self) -> float:
        return float(max([self.study.reach, *(probe.guess for probe in self.probes[-1:])]))

    def worth(self, guess: float) -> float:
        return max(line.gain - guess * line.cost for line in self.study.lines)

    def plots(self) -> list[RenderableType]:
        if not self.study.lines:
            return []
        axis = [self.reach * step / PLOTTED for step in range(PLOTTED + 1)]
        guesses = sorted(float(probe.guess) for probe in self.probes if probe.guess <= self.reach)
        found = list(map(self.worth, guesses))
        series = [
            Series([0, 0], [0, self.reach], "muted"),
            Series(list(map(self.worth, axis)), axis, name="F(λ)"),
            Series(found, guesses, "warm", marker="•", line=False, name=_("guesses")),
        ]
        if (best := self.study.best) and 0 <= best.ratio <= self.reach:
            name = _("best ratio {ratio}", ratio=exact(best.ratio))
            series.append(Series([0], [float(best.ratio)], "good", marker="◦", name=name))
        return [Curve(series, x_name="λ", y_name="F(λ)")]

    def guess_at(self, column: int, width: int) -> Fraction:
        share = min(1, max(0, (column - GUTTER) / max(1, width - GUTTER - 1)))
        return Fraction(f"{share * self.reach:.3g}")

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas, lines, reach = Canvas(width, height), self.study.lines, self.reach
        columns, rows = width - GUTTER - 1, height - 2
        if not lines or columns < 4 or rows < 1:
            canvas.put(0, 0, "" if lines else _("No legal choice exists."), "muted")
            return canvas

        top, bottom = max(0, self.worth(0)), min(0, self.worth(reach))
        per_row = (top - bottom) / rows or 1
        zero = round(top / per_row)

        def place(guess: float | Fraction, value: float | Fraction) -> tuple[float, float]:
            return GUTTER + float(guess) / reach * columns, zero - float(value) / per_row

        def put(guess: Fraction, value: Fraction, text: str, ink: str) -> None:
            x, y = place(guess, value)
            canvas.put(round(x), max(0, min(rows, round(y))), text, ink)

        for y in range(rows + 1):
            canvas.put(GUTTER - 1, y, "┼" + "─" * (columns + 1) if y == zero else "│", "faint")
        for y, value in {0: top, rows: bottom, zero: 0}.items():  # 0 wins a row that it shares
            canvas.put_right(GUTTER - 1, y, _brief(value), "muted")
        canvas.put(GUTTER, height - 1, "0", "muted")
        canvas.put_right(width, height - 1, f"{reach:.3g}", "muted")
        probe = self.probes[-1] if self.probes else None
        if probe and probe.low <= probe.high:
            low, high = (
                round(place(min(float(end), reach), 0)[0]) for end in (probe.low, probe.high)
            )
            canvas.put(low, zero, "━" * (high - low + 1), "violet")
        if probe and (line := probe.choice):
            left = max(0, (line.gain - top) / line.cost)
            right = min(reach, (line.gain - bottom) / line.cost)
            ends = [place(guess, line.gain - guess * line.cost) for guess in (left, right)]
            draw_line(canvas, ends[0], ends[1], "warm", every=2)
        guesses = (reach * step / columns for step in range(columns + 1))
        for start, end in pairwise(place(guess, self.worth(guess)) for guess in guesses):
            draw_line(canvas, start, end, "accent")
        for earlier in self.probes[:-1]:
            put(earlier.guess, earlier.worth or Fraction(0), "○", "muted")
        if probe:
            if probe.choice and probe.choice.ratio > probe.guess:
                put(probe.choice.ratio, Fraction(0), "◆", "warm")
            put(probe.guess, probe.worth or Fraction(0), "●", "text.bold")
            label = f" ▲ λ {decimal(probe.guess, 4)} "
            x = round(place(probe.guess, 0)[0])
            if x + len(label) + len(f"{reach:.3g}") < width:
                canvas.put(x - 1, height - 1, label, "text.bold")
            else:
                canvas.put_right(x + 2, height - 1, f"{label[2:]}▲ ", "text.bold")
        return canvas


@dataclass(frozen=True)
class Intervals(Drawing):
    """A row for each probe: its guess, and where the answer can still be after it."""

    study: Study
    probes: Sequence[Attempt]
    method: str  # in words, shown until the first probe

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas, first = Canvas(width, height), max(0, len(self.probes) - height)
        if not self.probes:
            for y, line in enumerate(wrap(self.method, max(1, width))):
                canvas.put(0, y, line, "muted")
            return canvas
        # The scale is what was known before the first row on show, so it zooms as rows scroll.
        low, high = Fraction(0), max([self.study.reach, *(each.guess for each in self.probes)])
        if first:
            low, high = self.probes[first - 1].low, min(high, self.probes[first - 1].high)
        digits = 5 if width < 60 else 9
        left = digits + 7
        track = max(2, width - left - 9)

        def column(value: Fraction) -> int:
            return left + round(min(1, float((value - low) / (high - low or 1))) * (track - 1))

        for y, probe in enumerate(self.probes[first:]):
            now = first + y == len(self.probes) - 1
            canvas.put_right(2, y, str(first + y + 1), "muted")
            beaten = probe.worth is not None and probe.worth > 0
            ink = (
                "good"
                if beaten
                else "gold"
                if probe.worth == 0 or probe.low == probe.high
                else "bad"
            )
            canvas.put(3, y, decimal(probe.guess, digits)[: digits + 3], "text.bold" if now else "")
            canvas.put(left, y, "·" * track, "faint")
            start, end = column(probe.low), column(probe.high)
            canvas.put(start, y, "━" * (end - start + 1), "violet")
            canvas.put(
                column(probe.guess), y, "▶" if beaten else "●" if ink == "gold" else "◀", ink
            )
            canvas.put_right(width, y, f"±{_brief(float(probe.high - probe.low) / 2)}", "muted")
        return canvas


def correct_digits(study: Study, search: str, count: int) -> list[float]:
    """How many digits each guess shares with the answer. An exact one is given the most."""
    answer = study.answer or 1

    def digits(probe: Attempt) -> float | None:
        error = abs(probe.guess - study.answer) / answer
        return max(0, -math.log10(error)) if error else None

    most = max(digits(probe) or 0 for each in study.probes.values() for probe in each) + 1
    return [most if (d := digits(probe)) is None else d for probe in study.probes[search][:count]]
