"""The colours of a search: one for each distance, and how a waiting or settled node wears it."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from rich.color import Color
from rich.console import Console
from rich.style import Style

from nlplab.tui.render.theme import DARK, LIGHT, Palette

Colours = NDArray[np.float64]  # red, green and blue along the last axis
UNSEEN, SETTLED, FRONT, BACK, WRONG = range(5)
# Steadily brighter, like the heat scale, but with no yellow to be mistaken for the deque's orange.
# Each is exact on a 256-colour terminal too.
STOPS = ("#5f00af", "#5f5fd7", "#0087d7", "#00afd7", "#00d7af", "#87d787", "#d7ff87")
BETWEEN = 4
TONES = BETWEEN * (len(STOPS) - 1) + 1


def rgb(colour: str | Color) -> Colours:
    return np.array(
        (Color.parse(colour) if isinstance(colour, str) else colour).get_truecolor(), float
    )


def mix(first: Colours, second: Colours, share: ArrayLike) -> Colours:
    return np.asarray(first + (second - first) * np.asarray(share))


def packed(colours: Colours) -> NDArray[np.int64]:
    return np.asarray(np.rint(colours) @ [1 << 16, 1 << 8, 1], np.int64)


@lru_cache(maxsize=1 << 14)
def style_of(ink: int, paper: int, bold: bool = False) -> Style:
    return Style(color=f"#{ink:06x}", bgcolor=f"#{paper:06x}", bold=bold or None)


def readable_on(paper: int) -> Style:
    light = 0.3 * (paper >> 16) + 0.59 * (paper >> 8 & 255) + 0.11 * (paper & 255) > 135
    return style_of(0x121315 if light else 0xFFFFFF, paper, bold=True)


@dataclass(frozen=True)
class Paints:
    palette: Palette
    table: Colours  # by free cell, wall, or wall on a board of little else; state; and tone

    @staticmethod
    def tones(distance: ArrayLike, deepest: int) -> NDArray[np.intp]:
        """A few layers get a stop each. Of many, the odd ones are nudged to stand apart."""
        share = np.minimum(distance, deepest) / max(2, deepest)
        if deepest < len(STOPS):
            return np.asarray(BETWEEN * np.floor(share * max(deepest, len(STOPS) - 2)), np.intp)
        nudge = 3 * (deepest > TONES // 2)
        return np.asarray(
            np.rint(share * (TONES - 1 - nudge)) + np.mod(distance, 2) * nudge, np.intp
        )

    def of_node(self, state: int, distance: int, deepest: int) -> int:
        return int(packed(self.table[0, state, self.tones(distance, deepest)]))

    def role(self, name: str) -> int:
        return int(packed(rgb(getattr(self.palette, name))))


def paints_of(console: Console) -> Paints:
    return _paints(LIGHT if console.get_style("text").color == Color.parse(LIGHT.text) else DARK)


@cache
def _paints(palette: Palette) -> Paints:
    white, black, dark = rgb("#ffffff"), rgb("#0b0c10"), palette is DARK
    along, stops = np.arange(TONES) / BETWEEN, np.array([rgb(stop) for stop in STOPS])
    layers = np.stack([np.interp(along, range(len(STOPS)), each) for each in stops.T], axis=1)
    layers = mix(layers, white, 0 if dark else 0.35)
    table = np.empty((3, WRONG + 1, TONES, 3))
    table[0, UNSEEN] = rgb(palette.surface)
    table[1:, UNSEEN] = mix(rgb(palette.faint), rgb(palette.muted), 0.45)
    table[:, SETTLED] = layers, mix(layers, rgb("#0a0c48"), 0.86), mix(layers, black, 0.35)
    table[0, FRONT], table[1:, FRONT] = mix(layers, white, 0.5), mix(layers, black, 0.3)
    table[:, BACK] = rgb(DARK.warm)
    table[0, WRONG], table[1:, WRONG] = rgb(DARK.bad), mix(rgb(DARK.bad), black, 0.5)
    return Paints(palette, table)
