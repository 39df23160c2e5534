"""Colours. Pictures name a role ("accent", "bad"), and the console's theme says what it is."""

import os
from dataclasses import dataclass
from functools import cache
from typing import Any

from rich.color import Color
from rich.color_triplet import ColorTriplet
from rich.console import Console
from rich.style import Style
from rich.theme import Theme

from nlplab.tui.render.wrapping import wrap_chinese_too


@dataclass(frozen=True)
class Palette:
    background: str
    surface: str
    text: str
    muted: str
    faint: str
    accent: str
    warm: str
    good: str  # blue-green against red-orange: apart for colour-blind eyes too
    bad: str
    violet: str
    gold: str

    def theme(self) -> Theme:
        roles = ("text", "muted", "faint", "accent", "warm", "good", "bad", "violet", "gold")
        styles = {role: Style(color=getattr(self, role)) for role in roles}
        styles |= {f"{role}.bold": style + Style(bold=True) for role, style in styles.items()}
        for scale, (on_dark, on_light) in TINTS.items():
            for step, colour in enumerate(on_light if self is LIGHT else on_dark):
                styles[f"{scale}.{step}"] = _legible_on(colour) if colour else Style()
        styles["muted.strike"] = styles["muted"] + Style(strike=True)
        styles["selected"] = styles["accent.bold"] + Style(reverse=True)
        for heading in ("h1", "h2", "h3", "item.bullet", "table.header"):
            styles[f"markdown.{heading}"] = styles["accent.bold"]
        return Theme(styles | {"markdown.code": styles["warm"]})


# The greys are nearly neutral, so that a 256-colour terminal keeps them apart.
DARK = Palette(
    *("#121315", "#212327", "#e2e3e6", "#9198a8", "#42464f"),
    *("#5cb8ff", "#ffb454", "#4fd6be", "#ff6b6b", "#c39bff", "#f5e05a"),
)
LIGHT = Palette(
    *("#fbfaf7", "#ecebe6", "#22262f", "#626a7c", "#c2c5ce"),
    *("#0b66c3", "#b35c00", "#00806b", "#cf2e2e", "#7a45c9", "#8a7400"),
)
# Outside the app the background is unknown, so the terminal's own colours serve.
TERMINAL = Palette(
    *("default", "default", "default", "#808a9d", "#5f6678"),
    *("bright_blue", "yellow", "cyan", "red", "magenta", "bright_yellow"),
)
# Backgrounds for text, from weak to strong, on a dark page and on a light one. A 256-colour
# terminal has every one: it would round a smooth blend into blotches.
TINTS = {
    "surprise": (
        ("", "#303030", "#5f005f", "#87005f", "#af005f", "#d7005f", "#ff875f"),
        ("", "#ffffd7", "#ffffaf", "#ffd787", "#ffaf87", "#ff875f", "#ff5f5f"),
    ),
    "agrees": (
        ("#005f5f", "#008787", "#00af87", "#00d7af"),
        ("#d7ffff", "#afffd7", "#87d7af", "#00d7af"),
    ),
    "differs": (
        ("#303030", "#5f5f87", "#875faf", "#af87ff"),
        ("#eeeeee", "#d7d7ff", "#d7afff", "#af87ff"),
    ),
}
SERIES = ("accent", "warm", "good", "violet", "bad", "gold")

# It brightens steadily, so it reads the same without red or green. It stays close to colours that
# a 256-colour terminal has, which is what SSH gives most people: viridis turns blotchy there.
_HEAT = (
    *((27, 27, 33), (10, 36, 122), (0, 90, 150), (0, 135, 145)),
    *((10, 175, 130), (100, 210, 95), (180, 225, 40), (255, 240, 80)),
)
HEAT_LEVELS = 32
SHADES = " ░▒▓█"


def terminal_console(stderr: bool = False) -> Console:
    return make_console(TERMINAL, stderr=stderr)


def make_console(palette: Palette, **options: Any) -> Console:
    """Strings are never read as markup or emoji codes, so users' text stays text."""
    wrap_chinese_too()
    return Console(theme=palette.theme(), markup=False, emoji=False, highlight=False, **options)


def colours_of(style: Style | None, palette: Palette) -> tuple[ColorTriplet, ColorTriplet]:
    """The ink and the paper of a cell, for a file."""
    style = style or Style()
    ink = (style.color or Color.parse(palette.text)).get_truecolor()
    paper = (style.bgcolor or Color.parse(palette.background)).get_truecolor()
    return (paper, ink) if style.reverse else (ink, paper)


def is_plain(console: Console) -> bool:
    """True where colour is missing or too coarse to carry meaning, so that glyphs must."""
    return console.no_color or console.color_system not in ("256", "truecolor")


def has_braille() -> bool:
    return os.environ.get("TERM") != "linux"  # the kernel console's font has none


def heat_level(value: float) -> int:
    """0 to 1 as a level of the heat scale."""
    return min(HEAT_LEVELS - 1, int(value * HEAT_LEVELS)) if value > 0 else 0


@cache
def heat_colour(level: int) -> Color:
    along = level / (HEAT_LEVELS - 1) * (len(_HEAT) - 1)
    index = min(int(along), len(_HEAT) - 2)
    pairs = zip(_HEAT[index], _HEAT[index + 1], strict=True)
    return Color.from_rgb(*(low + (high - low) * (along - index) for low, high in pairs))


@cache
def heat_style(level: int) -> Style:
    """That level as a background, with text that can be read on it."""
    ink = "#121315" if level > HEAT_LEVELS * 0.55 else "#ffffff"
    return Style(bgcolor=heat_colour(level), color=ink)


def heat_shade(level: int) -> str:
    """That level as a glyph, for a plain console."""
    return SHADES[round(level / (HEAT_LEVELS - 1) * (len(SHADES) - 1))]


def tint(scale: str, share: float) -> str:
    """The role for a step from 0 to 1 along one of `TINTS`."""
    steps = len(TINTS[scale][0])
    return f"{scale}.{min(steps - 1, int(share * steps)) if share > 0 else 0}"


def _legible_on(background: str) -> Style:
    red, green, blue = Color.parse(background).get_truecolor()
    bright = 0.3 * red + 0.59 * green + 0.11 * blue > 117
    return Style(bgcolor=background, color="#121315" if bright else "#ffffff")
