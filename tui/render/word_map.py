"""Word vectors as pictures: a map of words, and lists of the nearest ones."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from rich.cells import cell_len
from rich.console import Console

from nlplab.engine.labs.vectors.count_grid import CountGrid
from nlplab.engine.labs.vectors.model import Match
from nlplab.engine.labs.vectors.projection import WordMap
from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.canvas import Canvas, Drawing, fit
from nlplab.tui.render.heatmap import Heatmap, Meaning
from nlplab.tui.render.number_grid import NumberGrid
from nlplab.tui.render.theme import SERIES

MAX_LABEL = 16
INKS = (*SERIES, "text")


@dataclass(frozen=True)
class Label:
    word: int
    text: str  # with its dot
    left: int
    dot: int
    row: int


@dataclass(frozen=True)
class MapPicture(Drawing):
    """Each word beside a dot. One that had to move aside to stay readable gets a hollow dot."""

    map: WordMap
    selected: str | None = None
    marked: Collection[str] = ()
    links: Sequence[tuple[str, str]] = ()
    height: int | None = None

    def labels(self, width: int, height: int) -> list[Label]:
        if not self.map.words or width < 4:
            return []
        low, spread = self.map.points.min(0), np.ptp(self.map.points, axis=0)
        shares = np.where(spread > 1e-6, (self.map.points - low) / np.maximum(spread, 1e-6), 0.5)
        margin = min(4, width // 8)
        xs = np.rint(margin + shares[:, 0] * (width - 1 - 2 * margin))
        ys = np.rint((1 - shares[:, 1]) * (height - 1))
        taken = np.zeros((height, width + 2), bool)  # with a spare column on each side
        labels = []
        for index, word in enumerate(self.map.words):
            name = fit(word, min(MAX_LABEL, width - 3)) + ("≠" if word in self.marked else "")
            size = cell_len(name) + 2
            blocked = sliding_window_view(taken, size + 2, axis=1).any(2)  # (rows, left ends)
            # The dot may be at either end of its label. A row is two columns tall.
            dots = np.arange(blocked.shape[1]) + np.array([0, size - 1])[:, None, None]
            costs = (dots - xs[index]) ** 2 + (2 * (np.arange(height)[:, None] - ys[index])) ** 2
            costs = np.where(blocked, np.inf, costs)
            end, row, left = map(int, np.unravel_index(costs.argmin(), costs.shape))
            if costs[end, row, left] < np.inf:
                taken[row, left + 1 : left + 1 + size] = True
                dot = "●" if costs[end, row, left] <= 2 else "○"
                text = f"{name} {dot}" if end else f"{dot} {name}"
                labels.append(Label(index, text, left, left + end * (size - 1), row))
        return labels

    def word_at(self, x: int, y: int, width: int, height: int) -> str | None:
        for label in self.labels(width, height):
            if label.row == y and label.left <= x < label.left + cell_len(label.text):
                return self.map.words[label.word]
        return None

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        labels = self.labels(width, height := self.height or height)
        if len(labels) < len(self.map.words) and height > 1:
            labels = self.labels(width, height - 1)
        canvas = Canvas(width, height)
        placed = {self.map.words[label.word]: label for label in labels}
        for start, end in self.links:
            if start in placed and end in placed:
                a, b = placed[start], placed[end]
                steps = max(abs(a.dot - b.dot), abs(a.row - b.row)) + 1
                for x, y in np.rint(np.linspace((a.dot, a.row), (b.dot, b.row), steps)).astype(int):
                    canvas.put(x, y, "·", self._ink(a))
        for word, label in placed.items():
            canvas.put(
                label.left,
                label.row,
                label.text,
                "selected" if word == self.selected else self._ink(label),
            )
        if missing := len(self.map.words) - len(labels):
            canvas.put_right(
                width, height - 1, _("no room for {count} more", count=missing), "muted"
            )
        return canvas

    def _ink(self, label: Label) -> str:
        return INKS[self.map.groups[label.word] % len(INKS)]


@dataclass(frozen=True)
class MatchLists(Drawing):
    """Ranked words under headings, in as many columns as fit."""

    lists: Mapping[str, Sequence[Match]]
    marked: Collection[tuple[str, str]] = ()  # (heading, word)
    headings: bool = True
    fitted: bool = False  # cut the lists to the height

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        words = [_named(match.word) for matches in self.lists.values() for match in matches]
        name = min(max((cell_len(fit(word, 24)) for word in words), default=1), max(4, width - 10))
        columns = max(1, min(len(self.lists), (width + 2) // (name + 14)))
        pitch, bands = min((width + 2) // columns, name + 36), -(-len(self.lists) // columns)
        depth = max(map(len, self.lists.values()), default=0)
        if self.fitted:
            depth = min(depth, max(3, (height + 1) // max(1, bands) - 1 - self.headings))
        tall = depth + self.headings + 1
        canvas = Canvas(width, bands * tall - 1)
        for index, (heading, matches) in enumerate(self.lists.items()):
            left, top = index % columns * pitch, index // columns * tall
            ink = SERIES[index % len(SERIES)]
            if self.headings:
                canvas.put(left, top, fit(_named(heading), pitch - 2), f"{ink}.bold")
            for y, match in enumerate(matches[:depth], top + self.headings):
                new = (heading, match.word) in self.marked
                canvas.put(left, y, fit(_named(match.word), name), "gold.bold" if new else "")
                canvas.put(left + name, y, "≠" if new else "", "gold.bold")
                canvas.put_right(left + name + 6, y, f"{match.similarity:.2f}", "muted")
                room = pitch - name - 9
                canvas.put(left + name + 7, y, "━" * round(match.similarity * room), ink)
        return canvas


def _named(word: str) -> str:
    """A blank can be a word too, and would look like a gap in the list."""
    return " ".join(f"U+{ord(blank):04X}" for blank in word) if word.isspace() else word


def grid_picture(
    grid: CountGrid, cursor: tuple[int, int] | None = None, centred: bool = True
) -> Heatmap:
    high = float(grid.values.max()) or 1
    words, values = grid.words, _("positive PMI") if grid.weighted else _("count")
    meaning = Meaning(pgettext("axis", "word"), _("context word"), values)
    return NumberGrid(
        grid.values, words, words, high=high, cursor=cursor, centred=centred, meaning=meaning
    )
