"""Masked sentences, and the words that a model would put in the gaps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from nlplab.engine.inspect.results import Blank, Filled, Suggestion
from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.canvas import Canvas, Drawing, bar, fit
from nlplab.tui.render.text import percent, visible

COLUMN = 56  # cells for one list of candidates, at most
NARROWEST = 22


def draw_choices(
    canvas: Canvas,
    at: tuple[int, int],
    width: int,
    choices: Sequence[Suggestion],
    inks: Sequence[str],
    full: float = 1.0,
) -> None:
    """A row each: the label, its probability, and a bar on which `full` is the whole length."""
    label = min(max(cell_len(visible(each.label)) for each in choices), max(4, width // 2))
    x, room = at[0], width - label - 7
    for row, (choice, ink) in enumerate(zip(choices, inks, strict=True), at[1]):
        canvas.put(x, row, fit(choice.label, label), "text" if ink == "accent" else ink)
        canvas.put_right(x + label + 6, row, percent(choice.probability), "muted")
        meter = bar(choice.probability / full, room) or "▏"
        canvas.put(x + label + 7, row, meter, ink.removesuffix(".bold"))


def sentence(filled: Filled, other: Filled | None = None) -> Text:
    """With the best candidate in each gap, marked where `other` has another."""
    others = [blank.candidates[0].label for blank in (other or filled).blanks]
    text = Text(visible(filled.parts[0]))
    for blank, part, label in zip(filled.blanks, filled.parts[1:], others, strict=False):
        if label != blank.candidates[0].label:
            text.append("≠", "warm.bold")
        text.append(f"[{visible(blank.candidates[0].label)}]", _ink(blank))
        text.append(visible(part))
    return text


def _ink(blank: Blank) -> str:
    return {0: "accent.bold", 1: "good.bold"}.get(blank.true_rank, "bad.bold")


@dataclass(frozen=True)
class Candidates(Drawing):
    """A list for each gap, and one for the baseline."""

    filled: Filled

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        blanks, usual = self.filled.blanks, self.filled.by_frequency
        count = len(blanks) + bool(usual)
        across = max(1, min(count, width // NARROWEST))
        column, rows = min(COLUMN, (width + 2) // across), len(blanks[0].candidates) + 2
        canvas = Canvas(width, -(-count // across) * rows - 1)
        full = max(each.probability for each in [*usual, *(b.candidates[0] for b in blanks)])
        for index in range(count):
            x, y = index % across * column, index // across * rows
            if index == len(blanks):
                canvas.put(x, y, fit(_("by word frequency alone"), column - 2), "muted")
                draw_choices(canvas, (x, y + 1), column - 3, usual, ["muted"] * len(usual), full)
                continue
            blank = blanks[index]
            title = f"[MASK] {index + 1}" if len(blanks) > 1 else "[MASK]"
            if blank.true:
                title = _("was “{word}”: no. {rank:,}", word=blank.true.label, rank=blank.true_rank)
            canvas.put(x, y, fit(title, column - 2), "warm")
            ranks = range(1, len(blank.candidates) + 1)
            inks = ["good.bold" if rank == blank.true_rank else "accent" for rank in ranks]
            draw_choices(canvas, (x, y + 1), column - 3, blank.candidates, inks, full)
        return canvas


@dataclass(frozen=True)
class FilledPicture:
    filled: Filled
    other: Filled | None = None

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        yield sentence(self.filled, self.other)
        yield Candidates(self.filled)


@dataclass(frozen=True)
class HeldOut(Drawing):
    """A sentence a row, with the probability of the hidden word beside the baseline's."""

    sentences: Sequence[Filled]

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        width = min(width, 130)
        shown = self.sentences[: max(1, height - 1)]
        canvas = Canvas(width, len(shown) + 1)
        has_baseline = any(each.by_frequency for each in shown)
        meter = max(0, min(20, width - 100))
        usual_end = width if has_baseline else width + 10
        model_end = usual_end - 10 - meter
        hidden_at = model_end - 19
        canvas.put(0, 0, _("best guess"), "muted")
        canvas.put(hidden_at, 0, pgettext("word", "masked"), "muted")
        canvas.put_right(model_end, 0, _("model"), "muted")
        canvas.put_right(usual_end, 0, _("frequency") if has_baseline else "", "muted")
        for y, filled in enumerate(shown, 1):
            blank = filled.blanks[0]
            assert blank.true is not None
            _draw_sentence(canvas, y, hidden_at - 3, filled)
            right = blank.true_rank == 1
            canvas.put(hidden_at - 2, y, "✓" if right else "✕", "good" if right else "bad")
            canvas.put(hidden_at, y, fit(blank.true.label, 12))
            ahead = blank.true.probability > (blank.true_by_frequency or 0)
            ink = "accent" if ahead else ""
            canvas.put_right(model_end, y, percent(blank.true.probability), ink)
            canvas.put(model_end + 1, y, bar(blank.true.probability, meter), "accent")
            if blank.true_by_frequency is not None:
                canvas.put_right(usual_end, y, percent(blank.true_by_frequency), "muted")
        return canvas


def _draw_sentence(canvas: Canvas, y: int, width: int, filled: Filled) -> None:
    """Cut at both ends if need be, so that the gap is always seen."""
    before, after = map(visible, filled.parts)
    gap = fit(f"[{filled.blanks[0].candidates[0].label}]", width)
    room = width - cell_len(gap)
    before = fit(before[::-1], max(room - cell_len(after), room * 3 // 5))[::-1]
    x = canvas.put(canvas.put(0, y, before), y, gap, _ink(filled.blanks[0]))
    canvas.put(x, y, fit(after, width - x))
