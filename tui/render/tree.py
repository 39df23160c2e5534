"""Dependency trees: arcs over the words where they fit, and down the page where they do not."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from rich.cells import cell_len
from rich.console import Console

from nlplab.engine.data.treebank import Tree
from nlplab.tui.render.canvas import Canvas, Drawing, fit

UP, DOWN, LEFT, RIGHT = 1, 2, 4, 8
_STROKES = " │││─╯╮┤─╰╭├─┴┬┼"  # indexed by the directions in which a line leaves its cell
_TOWARDS = {(0, -1): UP, (0, 1): DOWN, (-1, 0): LEFT, (1, 0): RIGHT}
LONGEST_WORD = 24
_FAMILIES = {
    "accent": "nsubj csubj expl nsubjpass",
    "good": "obj iobj dobj ccomp xcomp",
    "warm": "obl nmod advmod advcl acl amod appos nummod",
    "violet": "root conj parataxis",
}
_INKS = {label: ink for ink, labels in _FAMILIES.items() for label in labels.split()}


class _Lines:
    """Box-drawing strokes that join where they meet."""

    def __init__(self, canvas: Canvas) -> None:
        self.canvas = canvas
        self.cells: dict[tuple[int, int], int] = {}

    def path(self, points: list[tuple[int, int]], ink: str) -> None:
        back = 0  # the direction that the line came from
        for (x, y), (to_x, to_y) in pairwise(points):
            dx, dy = (to_x > x) - (to_x < x), (to_y > y) - (to_y < y)
            while (x, y) != (to_x, to_y):
                self._add(x, y, back | _TOWARDS[dx, dy], ink)
                x, y, back = x + dx, y + dy, _TOWARDS[-dx, -dy]
        if back:
            self._add(x, y, back, ink)

    def _add(self, x: int, y: int, direction: int, ink: str) -> None:
        self.cells[x, y] = self.cells.get((x, y), 0) | direction
        self.canvas.put(x, y, _STROKES[self.cells[x, y]], ink)


def arc_levels(heads: list[int]) -> dict[int, int]:
    """For each dependent, how high its arc goes: one above every shorter arc that it overlaps."""
    tallest = [0] * (len(heads) + 1)  # over the gap after each word
    levels = {}
    arcs = [(abs(head - word), min(head, word), word) for word, head in enumerate(heads, 1) if head]
    for length, start, word in sorted(arcs):
        levels[word] = 1 + max(tallest[start : start + length])
        tallest[start : start + length] = [levels[word]] * length
    return levels


@dataclass(frozen=True)
class TreePicture(Drawing):
    """Each word's label stands under its arrow, so labels never collide, however arcs cross."""

    tree: Tree
    wrong: Collection[int] = ()  # words, from 1, whose arc is marked with `mark`
    mark: str = "✕"
    built: Collection[int] | None = None  # the words whose arc is drawn; None for all
    lit: Mapping[int, str] = field(default_factory=dict)  # words in a special ink
    notes: Mapping[int, str] = field(default_factory=dict)  # shown in the vertical layout
    centred: bool = False

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas = self.across(width, height) if self.fits_across(width) else self.down(width)
        if not self.centred:
            return canvas
        framed = Canvas(width, max(height, canvas.height))
        framed.paste(
            canvas, max(0, width - canvas.width) // 2, (framed.height - canvas.height) // 2
        )
        return framed

    def fits_across(self, width: int) -> bool:
        return sum(self._widths()) + len(self.tree.words) - 1 <= width

    def ink(self, word: int) -> str:
        if word in self.wrong:
            return "bad"
        return _INKS.get(self.tree.labels[word - 1].partition(":")[0], "muted")

    def label(self, word: int) -> str:
        return self.mark * (word in self.wrong) + fit(self.tree.labels[word - 1], 14)

    def shown(self) -> list[int]:
        """Long arcs first, and wrong ones last: where arcs share a stem, the last colours it."""
        heads = self.tree.heads
        words = range(1, len(heads) + 1) if self.built is None else self.built
        return sorted(words, key=lambda w: (w in self.wrong, -abs(heads[w - 1] - w)))

    def _widths(self) -> list[int]:
        texts = zip(self.tree.words, self.tree.tags, strict=True)
        return [
            max(
                3,
                cell_len(fit(word, LONGEST_WORD)),
                cell_len(fit(tag, 8)),
                cell_len(self.label(n)),
            )
            for n, (word, tag) in enumerate(texts, 1)
        ]

    def across(self, width: int, height: int) -> Canvas:
        tree, widths, levels = self.tree, self._widths(), arc_levels(self.tree.heads)
        gap = min(5 if self.centred else 2, (width - sum(widths)) // max(1, len(widths) - 1))
        tallest = max(levels.values(), default=0)
        rise = 2 if self.centred and height >= 2 * tallest + 8 else 1
        base = rise * tallest + 1  # the row of the arrow heads
        canvas = Canvas(sum(widths) + gap * (len(widths) - 1), base + 4)
        middles, x = [0], 0
        for size in widths:
            middles.append(x + (size - 1) // 2)
            x += size + gap
        lines = _Lines(canvas)
        for word in self.shown():
            head, x = tree.heads[word - 1], middles[word]
            if head:
                # Arcs leave beside the arrow that arrives, on the side that they go to.
                stem, y = middles[head] + (1 if word > head else -1), base - rise * levels[word]
                lines.path([(stem, base), (stem, y), (x, y), (x, base)], self.ink(word))
            else:
                lines.path([(x, 0), (x, base)], self.ink(word))
            canvas.put(x, base, "▼", self.ink(word))
            canvas.put_centred(x, base + 2, self.label(word), self.ink(word))
        for word, (form, tag) in enumerate(zip(tree.words, tree.tags, strict=True), 1):
            ink = self.lit.get(word, "bold")
            canvas.put_centred(middles[word], base + 1, fit(form, LONGEST_WORD), ink)
            canvas.put_centred(middles[word], base + 3, fit(tag, 8), "muted")
        return canvas

    def down(self, width: int) -> Canvas:
        tree, levels = self.tree, arc_levels(self.tree.heads)
        words = range(1, len(tree.words) + 1)
        tallest = max(levels.values(), default=0) + 1
        label_width = max(cell_len(self.label(word)) for word in words)
        form_width = max(cell_len(fit(form, LONGEST_WORD)) for form in tree.words)
        form_width = min(form_width, max(6, width - label_width - tallest - 4))
        room = max(1, width - form_width - label_width - 4)
        base = min(2 * tallest if 2 * tallest <= room - 6 else tallest, room) + 1
        label_x = base + form_width + 3
        tag_x = label_x + label_width + 1
        note_x = tag_x + max(cell_len(fit(tag, 8)) for tag in tree.tags) + 1
        note_width = max((cell_len(note) for note in self.notes.values()), default=0)
        canvas = Canvas(min(width, note_x + note_width), len(words))
        lines = _Lines(canvas)
        for word in self.shown():
            head, y = tree.heads[word - 1], word - 1
            if head:
                x = base - 1 - max(1, levels[word] * (base - 1) // tallest)
                lines.path([(base - 1, head - 1), (x, head - 1), (x, y), (base, y)], self.ink(word))
            else:
                lines.path([(0, y), (base, y)], self.ink(word))
            canvas.put(base, y, "▶", self.ink(word))
            canvas.put(label_x, y, self.label(word), self.ink(word))
        for y, (form, tag) in enumerate(zip(tree.words, tree.tags, strict=True)):
            canvas.put(base + 2, y, fit(form, form_width), self.lit.get(y + 1, "bold"))
            if note_x - 1 <= width:
                canvas.put(tag_x, y, fit(tag, 8), "muted")
            canvas.put(note_x, y, fit(self.notes.get(y + 1, ""), width - note_x), "good")
        return canvas


@dataclass(frozen=True)
class TreePair(Drawing):
    """Two trees of one sentence, with the second's differing arcs marked."""

    first_title: str
    first: TreePicture
    second_title: str
    second: TreePicture

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        stacked = self.first.fits_across(width) and self.second.fits_across(width)
        half = width if stacked else (width - 2) // 2
        first, second = (
            picture.across(half, height) if stacked else picture.down(half)
            for picture in (self.first, self.second)
        )
        x, y = (0, first.height + 2) if stacked else (min(half, max(first.width, 24)) + 2, 0)
        canvas = Canvas(width, max(first.height, y + second.height) + 1)
        canvas.put(0, 0, fit(self.first_title, half if stacked else x - 1), "warm.bold")
        canvas.put(x, y, fit(self.second_title, width - x), "accent.bold")
        canvas.paste(first, 0, 1)
        canvas.paste(second, x, y + 1)
        return canvas
