"""The Translate pane's teaching pictures: a block's arithmetic, a training pair, samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from nlplab.engine.data.language import HAN
from nlplab.engine.inspect.results import Stage, Walk
from nlplab.engine.labs.translator.lessons import Position, SampleTranslation
from nlplab.tui.render.canvas import Canvas, Drawing, bar, fit
from nlplab.tui.render.heatmap import MASKED, heat_levels, window
from nlplab.tui.render.text import visible
from nlplab.tui.render.theme import heat_shade, heat_style, is_plain

NUMBER = 7  # cells for one number
LIST_WIDTH = 18
EXPLAINS_FROM = 125  # the width at which a stage's explanation fits beside its formula


@dataclass(frozen=True)
class WalkPicture(Drawing):
    """One stage of a token's way through a block, beside the list of stages."""

    walk: Walk
    position: int

    def stages_shown(self, height: int) -> range:
        count = len(self.walk.stages)
        return window(count, height, self.position - height // 2, self.position)

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        stage = self.walk.stages[self.position]
        canvas = Canvas(width, max(height, len(stage.rows) + 2))
        for y, index in enumerate(self.stages_shown(height)):
            ink = "selected" if index == self.position else "muted"
            canvas.put(0, y, f" {self.walk.stages[index].name} ".ljust(LIST_WIDTH - 3), ink)
        for y in range(canvas.height):
            canvas.put(LIST_WIDTH - 2, y, "│", "faint")
        x = canvas.put(LIST_WIDTH, 0, stage.formula, "warm.bold") + 3
        if width >= EXPLAINS_FROM:
            canvas.put(x, 0, stage.explanation)
        gutter = min(18, max(cell_len(visible(row)) for row in stage.rows))
        for y, row in enumerate(stage.rows, 2):
            canvas.put_right(LIST_WIDTH + gutter, y, fit(row, gutter))
        if stage.columns:
            _draw_table(canvas, LIST_WIDTH + gutter, stage)
        else:
            _draw_vectors(canvas, LIST_WIDTH + gutter + 1, stage, is_plain(console))
        return canvas


def _draw_table(canvas: Canvas, left: int, stage: Stage) -> None:
    """A row for each key. The newest column also has bars."""
    newest = stage.values[:, -1]
    finite = newest[np.isfinite(newest)]
    low, high = (0.0, 1.0) if stage.name == "softmax" else (finite.min(), finite.max())
    for column, name in enumerate(stage.columns):
        x, last = left + (column + 1) * (NUMBER + 1), column == len(stage.columns) - 1
        canvas.put_right(x, 1, name, "accent.bold" if last else "muted")
        for y, value in enumerate(stage.values[:, column].tolist(), 2):
            text = f"{value:.{3 if name == 'weight' else 2}f}" if value > -math.inf else "−∞"
            canvas.put_right(x, y, text, "text" if last else "muted")
    room = min(40, canvas.width - x - 2)
    for y, value in enumerate(newest.tolist(), 2):
        if value > -math.inf:
            canvas.put(x + 2, y, bar((value - low) / ((high - low) or 1), room), "accent")
        else:
            canvas.put(x + 2, y, MASKED * room, "faint")


def _draw_vectors(canvas: Canvas, left: int, stage: Stage, plain: bool) -> None:
    """Each vector's first numbers, then as many as fit as colours."""
    room, size = canvas.width - left, stage.values.shape[1]
    written = max(1, min(size, 8, room // 2 // NUMBER))
    strip = left + written * NUMBER + 2
    coloured = max(0, min(size, canvas.width - strip))
    reach = float(np.nanpercentile(abs(stage.values), 98)) or 1.0
    canvas.put_right(strip - 2, 1, f"the first {written}", "muted")
    scale = f"{coloured} of {size}, {-reach:.2g} to {reach:.2g}"
    canvas.put(strip, 1, scale.removeprefix(f"{size} of "), "muted")
    for y, vector in enumerate(stage.values, 2):
        vector = vector[~np.isnan(vector)]
        canvas.put(left, y, "".join(f"{value:z{NUMBER}.2f}" for value in vector[:written]))
        for x, level in enumerate(heat_levels(vector[:coloured], -reach, reach).tolist(), strip):
            canvas.put(x, y, *((heat_shade(level), "") if plain else (" ", heat_style(level))))


@dataclass(frozen=True)
class PairPicture(Drawing):
    """A training pair, one position a line."""

    positions: Sequence[Position]

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas = Canvas(width, len(self.positions) + 1)
        column = max(4, min(18, (width - 24) // 4))
        headings = ("encoder reads", "decoder reads", "must predict", "its guess")
        headings = headings if column > 14 else ("source", "decoder in", "target", "its guess")
        for index, heading in enumerate(headings):
            canvas.put(3 + index * column, 0, fit(heading, column), "muted")
        right = 3 + 4 * column
        canvas.put(right, 0, "   p  loss", "muted")
        worst = max(5.0, *(each.loss or 0 for each in self.positions))
        for y, each in enumerate(self.positions, 1):
            canvas.put_right(2, y, str(y), "faint")
            verdict = "good" if each.guess == each.target else "bad"
            texts = each.source, each.written, each.target, each.guess
            for index, ink in enumerate(("violet", "text", "accent.bold", verdict)):
                ink = "faint" if texts[index] == "<pad>" else ink
                canvas.put(3 + index * column, y, fit(texts[index], column - 1), ink)
            if each.loss is not None:
                x = canvas.put(right, y, f"{each.probability:4.0%} {each.loss:5.2f} ")
                canvas.put(x, y, bar(each.loss / worst, min(40, width - x)), "warm")
            elif each.target:
                canvas.put(right, y, "padding: no loss", "faint")
        return canvas


@dataclass(frozen=True)
class SamplesPicture(Drawing):
    samples: Sequence[SampleTranslation]
    selected: int

    def shown(self, height: int) -> tuple[range, int]:
        """The samples in sight, and the lines that each takes."""
        lines = 4 if height >= 4 * len(self.samples) - 1 else 3
        return window(len(self.samples), (height + lines - 3) // lines, 0, self.selected), lines

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas = Canvas(width, height)
        indices, lines = self.shown(height)
        for row, index in enumerate(indices):
            sample, y = self.samples[index], row * lines
            texts = (
                (sample.source, "text.bold"),
                (sample.translation, "good"),
                (sample.reference, "muted"),
            )
            for line, (mark, (text, ink)) in enumerate(zip(" →=", texts, strict=True), y):
                canvas.put(0, line, "▌" if index == self.selected else " ", "accent")
                canvas.put(1, line, mark, "muted")
                canvas.put(3, line, fit(text, width - 3), ink)
        return canvas


def changed_words(before: str, after: str, ink: str = "good") -> Text:
    """`after`, with the words that `before` lacks underlined."""
    gap = "" if HAN.search(after) else " "
    old, new = (text.split(gap) if gap else list(text) for text in (before, after))
    kept = {
        block.b + offset
        for block in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        for offset in range(block.size)
    }
    words = [Text(visible(word), ink if n in kept else "warm.bold") for n, word in enumerate(new)]
    for index in set(range(len(words))) - kept:
        words[index].stylize("underline")
    return Text(gap).join(words)
