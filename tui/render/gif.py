"""Frames of terminal cells as a GIF."""

import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from rich.cells import cell_len
from rich.segment import Segment

from nlplab.tui.render.animation import Frame, size_of
from nlplab.tui.render.glyphs import COVERAGES, Glyphs
from nlplab.tui.render.svg import HIGH, WIDE
from nlplab.tui.render.theme import Palette, colours_of

SOLID_WEIGHT = 12  # an ink or a paper matters more than the blends at a letter's edge


def write_gif(frames: Sequence[Frame], palette: Palette, path: Path) -> None:
    parts = {part for frame in frames for row in frame.rows for part in row}
    glyphs = Glyphs({character for part in parts for _, character in _cells(part.text)})
    colours, size = _colour_table(parts, palette), size_of(frames)
    first, *rest = (
        _painted(frame, size, glyphs, palette).quantize(palette=colours, dither=Image.Dither.NONE)
        for frame in frames
    )
    milliseconds = [round(1000 * frame.seconds) for frame in frames]
    first.save(path, "GIF", save_all=True, append_images=rest, duration=milliseconds, loop=0)


def _cells(text: str) -> Iterator[tuple[int, str]]:
    """The characters that leave a mark, each with its column."""
    column = 0
    for character in unicodedata.normalize("NFC", text):
        width = cell_len(character)
        if width and not character.isspace():
            yield column, character
        column += width


def _colour_table(parts: set[Segment], palette: Palette) -> Image.Image:
    """One for all frames, so that what stays the same neither flickers nor is stored again."""
    styles = {None, *(part.style for part in parts)}
    pairs = np.array(sorted({colours_of(style, palette) for style in styles}), float)
    shares = np.array([*COVERAGES, *np.repeat([0, 255], SOLID_WEIGHT)])[:, None, None] / 255
    blends = shares * pairs[:, 0] + (1 - shares) * pairs[:, 1]
    return Image.fromarray(blends.round().astype(np.uint8)).quantize(255)


def _painted(frame: Frame, size: tuple[int, int], glyphs: Glyphs, palette: Palette) -> Image.Image:
    image = Image.new("RGB", ((size[0] + 2) * WIDE, (size[1] + 1) * HIGH), palette.background)
    for number, row in enumerate(frame.rows):
        x, y = WIDE, HIGH // 2 + number * HIGH
        for text, style, _ in row:
            ink, paper = colours_of(style, palette)
            end, bold = x + cell_len(text) * WIDE, bool(style and style.bold)
            image.paste(paper, (x, y, end, y + HIGH))
            for column, character in _cells(text):
                image.paste(ink, (x + column * WIDE, y), glyphs.mask(character, bold))
            x = end
    return image
