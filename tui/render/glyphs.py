"""A terminal's characters as pixels. Lines, blocks and braille are drawn, so that cells join."""

import unicodedata
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len

from nlplab.tui.render.fonts import MONO, MONO_BOLD, fonts_for
from nlplab.tui.render.svg import HIGH, WIDE

FONT_SIZE, BASELINE = 15, 14
COVERAGES = (0, 64, 128, 191, 255)  # few, since a GIF has only 256 colours
_SHADES = {"░": 64, "▒": 128, "▓": 191}
# Left, top, right and bottom, in eighths of a cell.
_BLOCKS = {"▀": (0, 0, 8, 4), "▐": (4, 0, 8, 8), "▔": (0, 0, 8, 1), "▕": (7, 0, 8, 8)}
_BLOCKS |= {block: (0, 7 - n, 8, 8) for n, block in enumerate("▁▂▃▄▅▆▇█")}
_BLOCKS |= {block: (0, 0, n + 1, 8) for n, block in enumerate("▏▎▍▌▋▊▉")}
_LINES = "─│┌┐└┘├┤┬┴┼╴╵╶╷━┃┏┓┗┛┣┫┳┻╋╸╹╺╻"
_CORNERS = {"╭": (1, 1), "╮": (-1, 1), "╰": (1, -1), "╯": (-1, -1)}  # where their ends point
_BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))  # by bit
_X, _Y = WIDE // 2, HIGH // 2


class Glyphs:
    """Masks, one or two cells wide. It refuses characters that no font has."""

    def __init__(self, characters: set[str]) -> None:
        shapes = {each: shape for each in characters if (shape := _shape(each))}
        self._fonts = fonts_for(characters - shapes.keys(), MONO)
        self._masks = {(each, bold): shapes[each] for each in shapes for bold in (False, True)}
        self._has_bold = {each for each in characters if each.isascii()}

    def mask(self, character: str, bold: bool) -> Image.Image:
        if (character, bold) not in self._masks:
            font = MONO_BOLD if bold and character in self._has_bold else self._fonts[character]
            self._masks[character, bold] = _lettered(character, font)
        return self._masks[character, bold]


@cache
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


def _lettered(character: str, path: Path) -> Image.Image:
    width = WIDE * max(1, cell_len(character))
    natural = _font(path, FONT_SIZE).getlength(character)
    size = FONT_SIZE if natural <= width + 1 else int(FONT_SIZE * (width + 1) / natural)
    mask = Image.new("L", (width, HIGH))
    left = max(0, round((width - natural) / 2))
    ImageDraw.Draw(mask).text((left, BASELINE), character, 255, _font(path, size), "ls")
    return mask.point([min(COVERAGES, key=lambda each: abs(each - n)) for n in range(256)])


def _shape(character: str) -> Image.Image | None:
    mask = Image.new("L", (WIDE, HIGH), _SHADES.get(character, 0))
    pen = ImageDraw.Draw(mask)
    if character in _BLOCKS:
        edges = zip(_BLOCKS[character], (WIDE, HIGH, WIDE, HIGH), strict=True)
        left, top, right, bottom = (round(eighths * size / 8) for eighths, size in edges)
        mask.paste(255, (left, top, right, bottom))
    elif character in _LINES:
        _draw_lines(pen, unicodedata.name(character).split())
    elif character in _CORNERS:
        across, down = _CORNERS[character]
        bend = [(WIDE, 0), (3, 0), (1, 1), (0, 3), (0, HIGH)]
        pen.line([(_X + across * x, _Y + down * y) for x, y in bend], 255)
    elif "\u2800" <= character <= "\u28ff":
        for bit, (column, row) in enumerate(_BRAILLE_DOTS):
            if ord(character) >> bit & 1:
                x, y = 1 + column * WIDE // 2, 1 + row * HIGH // 4
                pen.rectangle((x, y, x + 1, y + 1), 255)
    elif character not in _SHADES:
        return None
    return mask


def _draw_lines(pen: ImageDraw.ImageDraw, name: list[str]) -> None:
    """The name says it all: BOX DRAWINGS LIGHT DOWN AND HORIZONTAL."""
    arms = {"LEFT": [(0, _Y)], "RIGHT": [(WIDE, _Y)], "UP": [(_X, 0)], "DOWN": [(_X, HIGH)]}
    arms |= {"HORIZONTAL": arms["LEFT"] + arms["RIGHT"], "VERTICAL": arms["UP"] + arms["DOWN"]}
    for word in name:
        for end in arms.get(word, []):
            pen.line([(_X, _Y), end], 255, 3 if "HEAVY" in name else 1)
