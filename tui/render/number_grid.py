"""A heatmap whose numbers matter: every cell shows its own, with or without colour."""

from nlplab.tui.render.canvas import Ink
from nlplab.tui.render.heatmap import Heatmap, short_number


class NumberGrid(Heatmap):
    def _cell(
        self, row: int, column: int, level: int, width: int, middle: bool, plain: bool
    ) -> tuple[str, Ink]:
        shaded, ink = super()._cell(row, column, level, width, middle, plain)
        value = float(self.values[row, column])
        number = "·" if not value else f"{value:.0f}" if value.is_integer() else short_number(value)
        if self.marked is not None and self.marked[row, column] and len(number) < width:
            number = "≠" + number
        if len(number) > width:
            return shaded, ink
        text = (number if middle else "").center(width)
        if (row, column) == self.cursor and middle and text[0] == text[-1] == " ":
            text = f"[{text[1:-1]}]"
        return text, ink
