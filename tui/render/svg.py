"""Terminal cells as SVG. Rich's own export loads a web font, and lets braille and Chinese drift."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from nlplab.tui.render.theme import Palette, colours_of

WIDE, HIGH = 9, 18  # one cell, for a 15-pixel font
# Stretches that a monospace font keeps in step. A glyph that it may lack is placed alone.
_RUN = re.compile(
    r"[▀▄█]|[\u2800-\u28ff]|[\u2e80-\uffef]+|[^ ▀▄█\u2800-\uffef][^▀▄█\u2800-\uffef]*|\S"
)
_BLOCKS = {"▀": (0, HIGH // 2), "▄": (HIGH // 2, HIGH // 2), "█": (0, HIGH)}


def to_svg(lines: Sequence[Sequence[Segment]], width: int, palette: Palette) -> str:
    shapes: list[str] = []
    for row, line in enumerate(lines):
        column = 0
        for text, style, _ in Segment.simplify(line):
            shapes += _shapes(text, style or Style(), column * WIDE, row * HIGH, palette)
            column += cell_len(text)
    size = f"{(width + 2) * WIDE} {(len(lines) + 1) * HIGH}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size}" xml:space="preserve" '
        'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="15">'
        f'<rect width="100%" height="100%" rx="6" fill="{palette.background}"/>'
        f'<g transform="translate({WIDE} {HIGH // 2})" shape-rendering="crispEdges">'
        + "\n".join(shapes)
        + "</g></svg>\n"
    )


def _shapes(text: str, style: Style, x: int, y: int, palette: Palette) -> Iterator[str]:
    ink, paper = (colour.hex for colour in colours_of(style, palette))
    if paper != palette.background:
        yield _rectangle(x, y, cell_len(text) * WIDE, HIGH, paper)
    weight = ' font-weight="bold"' if style.bold else ""
    for run in _RUN.finditer(text):
        left, glyphs = x + cell_len(text[: run.start()]) * WIDE, run[0].rstrip()
        if glyphs in _BLOCKS:
            yield _rectangle(left, y + _BLOCKS[glyphs][0], WIDE, _BLOCKS[glyphs][1], ink)
        else:
            place = f'x="{left}" y="{y + 14}" textLength="{cell_len(glyphs) * WIDE}"'
            yield f'<text {place} fill="{ink}"{weight}>{escape(glyphs)}</text>'


def _rectangle(x: int, y: int, width: int, height: int, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{colour}"/>'
