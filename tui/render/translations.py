"""A translator's pictures: a training pair, samples, and two models' work on one sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from rich.console import Console, Group, RenderableType
from rich.text import Text

from nlplab.engine.data.language import HAN
from nlplab.engine.inspect.attention_map import Attention
from nlplab.engine.labs.translator.results import Position, SampleTranslation
from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.attention import head_heatmap
from nlplab.tui.render.canvas import Canvas, Drawing, bar, fit
from nlplab.tui.render.heatmap import Heatmap, Whole, window
from nlplab.tui.render.text import visible

NOTABLE = 0.25  # a change of weight that is marked


@dataclass(frozen=True)
class PairPicture(Drawing):
    """A training pair, one position a line."""

    positions: Sequence[Position]

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas = Canvas(width, len(self.positions) + 1)
        column = max(4, min(18, (width - 24) // 4))
        headings = (_("encoder reads"), _("decoder reads"), _("must predict"), _("its guess"))
        headings = (
            headings
            if column > 14
            else (
                pgettext("pair", "source"),
                _("decoder in"),
                pgettext("pair", "target"),
                _("its guess"),
            )
        )
        for index, heading in enumerate(headings):
            canvas.put(3 + index * column, 0, fit(heading, column), "muted")
        right = 3 + 4 * column
        canvas.put(right, 0, _("   p  loss"), "muted")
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
                canvas.put(right, y, _("padding: no loss"), "faint")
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


def changed_words(before: str, after: str) -> Text:
    """`after`, with the words that `before` lacks underlined."""
    gap = "" if HAN.search(after) else " "
    old, new = (text.split(gap) if gap else list(text) for text in (before, after))
    kept = {
        block.b + offset
        for block in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        for offset in range(block.size)
    }
    words = [Text(visible(word), "good") for word in new]
    for index in set(range(len(words))) - kept:
        words[index].style = "warm.bold"
        words[index].stylize("underline")
    return Text(gap).join(words)


def compared(
    before: Attention, after: Attention, kind: int, layer: int, head: int | None
) -> tuple[RenderableType, RenderableType]:
    def heatmap(attention: Attention) -> Heatmap | None:
        if not attention.maps:
            return None
        shown = attention.maps[kind % len(attention.maps)]
        layers, heads = shown.weights.shape[:2]
        return head_heatmap(shown, min(layer, layers - 1), head and min(head, heads - 1))

    old, new = heatmap(before), heatmap(after)
    if old and new and old.columns == new.columns:
        marked = new.values < 0
        for row, (one, other) in enumerate(zip(old.rows, new.rows, strict=False)):
            if one == other:
                marked[row] = abs(old.values[row] - new.values[row]) > NOTABLE
        new = replace(new, marked=marked)

    def side(line: Text, picture: Heatmap | None) -> RenderableType:
        return Group(line, Whole(picture, 3) if picture else Text(_("No attention."), "muted"))

    return (
        side(changed_words(after.output, before.output), old),
        side(changed_words(before.output, after.output), new),
    )
