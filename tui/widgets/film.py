"""A picture that changes often. It repaints only the cells that changed, and counts the cost."""

from itertools import groupby

from textual.geometry import Region
from textual.strip import Strip

from nlplab.tui.widgets.picture import Picture

# What a terminal is sent: a cursor move, two true colours and a reset, and a half-block.
MOVE_BYTES, STYLE_BYTES, GLYPH_BYTES = 9, 42, 3


class Film(Picture):
    def __init__(self, classes: str) -> None:
        super().__init__(classes=classes)
        self.styles.overflow_y = "hidden"
        self.bytes_sent = 0  # an estimate
        self._shown: dict[int, list[tuple[str, int]]] = {}

    def refresh_line(self, y: int) -> None:
        row = self._rows[y] if y < len(self._rows) else Strip.blank(self.size.width)
        cells = [(glyph, ink) for text, style, _ in row for ink in [hash(style)] for glyph in text]
        old, self._shown[y] = self._shown.get(y, []), cells
        if not len(old) == len(cells) == self.size.width:  # resized, or wide characters
            old = [("", 0)] * len(cells)
            super().refresh_line(y)
        x = 0
        for changed, group in groupby(map(tuple.__ne__, old, cells)):
            width = len(list(group))
            if changed:
                self.refresh(Region(x, y, width, 1))
            x += width
        if old != cells:  # far more than the changed cells gets sent, so count the whole row
            styles = len(list(groupby(ink for _, ink in cells)))
            self.bytes_sent += MOVE_BYTES + STYLE_BYTES * styles + GLYPH_BYTES * len(cells)
