"""Small pictures in a terminal: each cell is a half block, with a colour above and one below."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.color import Color
from rich.console import Console
from rich.style import Style

from nlplab.tui.render.canvas import Canvas, Drawing, fit
from nlplab.tui.render.theme import SHADES, is_plain

Pixels = NDArray[Any]  # (channels, height, width), from 0 to 255; one channel is grey
Caption = Sequence[tuple[str, str]]  # lines of (text, ink)
SMALLEST = 8  # pixels along a tile's side, below which nothing can be made out


def resized(planes: Pixels, height: int, width: int, blended: bool = True) -> Pixels:
    """Shrinking averages the pixels that merge; growing blends between them."""

    def blend(new: int, old: int) -> Pixels:
        centres = (np.arange(new)[:, None] + 0.5) * old / new - 0.5
        if not blended:
            return np.asarray(np.arange(old) == centres.round(), float)
        weights = np.maximum(0, 1 - abs(np.arange(old) - centres) / max(1, 0.75 * old / new))
        return np.asarray(weights / weights.sum(1, keepdims=True))

    return np.asarray(blend(height, planes.shape[-2]) @ planes @ blend(width, planes.shape[-1]).T)


def packed(pixels: Pixels) -> list[list[int]]:
    """As 0xRRGGBB, in 32 levels: neighbours that are equal are sent to the terminal once."""
    levels = np.broadcast_to(pixels, (3, *pixels.shape[1:])).clip(0, 255).astype(int) & 0xF8
    rows: list[list[int]] = (levels[0] << 16 | levels[1] << 8 | levels[2]).tolist()
    return rows


@lru_cache(maxsize=1 << 15)
def _colour(code: int) -> Color:
    return Color.from_rgb(code >> 16, code >> 8 & 255, code & 255)


@lru_cache(maxsize=1 << 16)
def cell_style(front: int, back: int) -> Style:
    return Style.from_color(_colour(front), _colour(back))


def paint(canvas: Canvas, left: int, top: int, pixels: Pixels, plain: bool) -> None:
    """`pixels` has an even height."""
    pixels = pixels[:, : 2 * max(0, canvas.height - top), : max(0, canvas.width - left)]
    span = slice(left, left + pixels.shape[2])
    if plain:
        light = pixels.mean(0)
        light = (light[::2] + light[1::2]) / 2
        for y, row in enumerate((light.clip(0, 255) * len(SHADES) // 256).astype(int), top):
            canvas.glyphs[y][span] = [SHADES[level] for level in row]
        return
    rows = packed(pixels)
    for y, (upper, lower) in enumerate(zip(rows[::2], rows[1::2], strict=True), top):
        canvas.glyphs[y][span] = [" " if a == b else "▀" for a, b in zip(upper, lower, strict=True)]
        canvas.inks[y][span] = map(cell_style, upper, lower)


@dataclass(frozen=True)
class Gallery(Drawing):
    """As many of the pictures as fit, in the largest size that still shows `wanted` of them."""

    pictures: Pixels  # (count, channels, height, width)
    captions: Sequence[Caption] = ()
    wanted: int = 8
    smallest: int = SMALLEST
    largest: int = 32
    height: int | None = None
    blended: bool = True  # or each pixel keeps one of the colours that the picture has

    def layout(self, width: int, height: int) -> tuple[int, int, int]:
        """A tile's side, and the columns and rows of tiles."""
        lines = max(map(len, self.captions), default=0)
        largest = max(2, min(self.largest, width, 2 * (height - lines)) // 2 * 2)
        layouts = [
            (
                side,
                max(1, (width + 2) // (side + 2)),
                max(1, (height + 1) // (side // 2 + lines + 1)),
            )
            for side in range(largest, min(largest, self.smallest) - 1, -2)
        ]
        return max(
            layouts, key=lambda each: min(each[1] * each[2], self.wanted, len(self.pictures))
        )

    def shown(self, width: int, height: int) -> int:
        _, columns, rows = self.layout(width, height)
        return min(len(self.pictures), columns * rows)

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        height = self.height or height
        side, columns, _ = self.layout(width, height)
        count, pitch = (
            self.shown(width, height),
            side // 2 + max(map(len, self.captions), default=0) + 1,
        )
        canvas = Canvas(width, -(-count // columns) * pitch - 1)
        margin = max(0, width + 2 - columns * (side + 2)) // 2
        for index, tile in enumerate(resized(self.pictures[:count], side, side, self.blended)):
            left, top = margin + index % columns * (side + 2), index // columns * pitch
            paint(canvas, left, top, tile, is_plain(console))
            for y, (text, ink) in enumerate(self.captions[index] if self.captions else ()):
                canvas.put(left, top + side // 2 + y, fit(text, side + 1), ink)
        return canvas
