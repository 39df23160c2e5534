"""Straight lines at any angle, in braille dots. Places are in cells, and may be fractions."""

from nlplab.tui.render.canvas import Canvas, Ink
from nlplab.tui.render.theme import has_braille

Point = tuple[float, float]
_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


def draw_line(canvas: Canvas, start: Point, end: Point, ink: Ink, every: int = 1) -> None:
    """With `every` above 1 it is dotted. A cell has one colour: another's dots give way."""
    (x0, y0), (x1, y1) = ((2 * x + 0.5, 4 * y + 1.5) for x, y in (start, end))
    steps, braille = max(1, round(max(abs(x1 - x0), abs(y1 - y0)))), has_braille()
    for step in range(0, steps + 1, every):
        x, across = divmod(int(x0 + (x1 - x0) * step / steps + 0.5), 2)
        y, down = divmod(int(y0 + (y1 - y0) * step / steps + 0.5), 4)
        if 0 <= x < canvas.width and 0 <= y < canvas.height:
            old = ord(canvas.glyphs[y][x][:1] or " ") - 0x2800
            old = old if 0 <= old < 256 and canvas.inks[y][x] == ink else 0
            canvas.glyphs[y][x] = chr(0x2800 + (old | _BITS[down][across])) if braille else "·"
            canvas.inks[y][x] = ink
