"""What a fine-tuned model says: class probabilities, tags, or an answer in its passage."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.text import Text

from nlplab.engine.inspect.results import Suggestion
from nlplab.engine.labs.finetune.results import (
    Answered,
    Classified,
    MultiLabelled,
    Prediction,
    Rated,
    Tagged,
)
from nlplab.engine.messages import _
from nlplab.tui.render.canvas import Canvas, Drawing, fit
from nlplab.tui.render.masks import draw_choices
from nlplab.tui.render.text import percent, visible
from nlplab.tui.render.theme import SERIES

MAX_CLASSES = 12
LEVELS = " ▁▂▃▄▅▆▇█"
UNSURE = 0.9
TAG_INKS = [ink for ink in SERIES if ink != "bad"]
_UNIT = re.compile(r"[^\s\u2e80-\uffef]{1,24} ?|(?s:.) ?")


def prediction_picture(
    found: Prediction, with_text: bool = False, other: Prediction | None = None
) -> RenderableType:
    """`other` is what to mark the differences from."""
    if isinstance(found, Tagged):
        return TagsPicture(found, other.tags if isinstance(other, Tagged) else ())
    if isinstance(found, Answered):
        return AnswerPicture(found)
    texts = [Text(visible(text)) for text in (found.text, found.second) if text and with_text]
    answer = scores_text(found) if isinstance(found, Rated) else ClassesPicture(found)
    return Group(*texts, Text(), answer) if texts else answer


def scores_text(found: Rated) -> Text:
    lines = [
        Text.assemble(f"{visible(name)}  ", (f"{score:.4f}", "accent.bold"))
        for name, score in found.scores.items()
    ]
    if found.probability is not None:
        lines[0].append(
            _("  as a probability, {probability}", probability=percent(found.probability)), "muted"
        )
    return Text("\n").join(lines)


@dataclass(frozen=True)
class ClassesPicture(Drawing):
    found: Classified

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        choices = [Suggestion(*pair) for pair in self.found.probabilities.items()]
        shown, rest = choices[:MAX_CLASSES], choices[MAX_CLASSES:]
        chosen = self.found.labels if isinstance(self.found, MultiLabelled) else [self.found.label]
        if rest and not isinstance(self.found, MultiLabelled):
            shown.append(
                Suggestion(
                    _("{count} others", count=len(rest)), sum(each.probability for each in rest)
                )
            )
        canvas = Canvas(width, len(shown))
        inks = ["accent.bold" if each.label in chosen else "muted" for each in shown]
        draw_choices(canvas, (0, 0), min(width, 90), shown, inks)
        return canvas


def _wrap(widths: Sequence[int], width: int) -> list[tuple[int, int]]:
    """(x, line) for things of these widths, set one after another."""
    places, x, line = [], 0, 0
    for each in widths:
        if x and x + each > width + 1:
            x, line = 0, line + 1
        places.append((x, line))
        x += each
    return places


@dataclass(frozen=True)
class TagsPicture(Drawing):
    """Under each word its tag, and under that the probability where the model is unsure."""

    found: Tagged
    others: Sequence[str] = ()

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        found = self.found
        others = self.others if len(self.others) == len(found.tags) else found.tags
        words = [fit(word, width) for word in found.words]
        tags = [
            fit(a if a == b else f"≠{a}", width) for a, b in zip(found.tags, others, strict=True)
        ]
        widths = [max(cell_len(w), cell_len(t), 3) + 2 for w, t in zip(words, tags, strict=True)]
        places = _wrap(widths, width + 1)
        canvas = Canvas(width, 3 * (places[-1][1] + 1))
        for index, (x, line) in enumerate(places):
            share = found.probabilities[index]
            ink = TAG_INKS[sum(found.tags[index].encode()) % len(TAG_INKS)]
            canvas.put(x, 3 * line, words[index])
            canvas.put(x, 3 * line + 1, tags[index], f"{ink}.bold")
            if share < UNSURE:
                canvas.put(x, 3 * line + 2, f"{share:.0%}", "muted")
        return canvas


@dataclass(frozen=True)
class AnswerPicture:
    found: Answered

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        found = self.found
        yield Text(visible(found.question))
        line = Text.assemble("→ ", (visible(found.answer), "good.bold"))
        if found.spans:
            first = next(n for n, span in enumerate(found.spans) if span[1] > found.start)
            last = max(n for n, span in enumerate(found.spans) if span[0] < max(found.end, 1))
            line.append(_("   start {share}", share=percent(found.start_scores[first])), "accent")
            line.append(_("  end {share}", share=percent(found.end_scores[last])), "warm")
        if found.windows > 1:
            line.append(_("  read in {count} windows", count=found.windows), "muted")
        yield line
        yield Text()
        yield PassagePicture(found)


@dataclass(frozen=True)
class PassagePicture(Drawing):
    """The passage with its answer lit. Bars above a line are start scores; below it, end scores."""

    found: Answered

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        found, passage = self.found, self.found.passage
        # Lines break after a space, or anywhere in a word that has none: Chinese, or too long.
        units = [(m.start(), m.end()) for m in _UNIT.finditer(passage)]
        texts = [visible(passage[a:b].replace("\n", " ")) for a, b in units]
        places = _wrap([cell_len(text) for text in texts], width - 1)
        starts = [a for a, _ in units]

        def locate(character: int) -> tuple[int, int]:
            unit = max(0, bisect_right(starts, character) - 1)
            before = visible(passage[starts[unit] : character])
            return places[unit][0] + cell_len(before), places[unit][1]

        marks: dict[tuple[int, int], list[tuple[int, str]]] = {}
        for (a, b), *shares in zip(found.spans, found.start_scores, found.end_scores, strict=True):
            for side, share in zip((-1, 1), shares, strict=True):
                if share >= 0.02:
                    x, line = locate(b - len(passage[a:b].lstrip()) if side < 0 else b - 1)
                    figure = f"{share:.0%}" if share >= 0.1 else ""
                    label = LEVELS[max(1, round(share * 8))] + figure
                    marks.setdefault((line, side), []).append((x, label))
        lines = range(places[-1][1] + 1 if places else 0)
        rows = [(n, side) for n in lines for side in (-1, 0, 1) if not side or (n, side) in marks]
        row_of = {row: y for y, row in enumerate(rows)}
        canvas = Canvas(width, len(rows))
        for (a, b), (x, line) in zip(units, places, strict=True):
            edges = [a, *(min(b, max(a, edge)) for edge in (found.start, found.end)), b]
            for (start, end), ink in zip(pairwise(edges), ("", "selected", ""), strict=True):
                x = canvas.put(x, row_of[line, 0], passage[start:end].replace("\n", " "), ink)
        for (line, side), labels in marks.items():
            for x, label in labels:
                canvas.put(x, row_of[line, side], label, "accent" if side < 0 else "warm")
        return canvas
