"""Colours. Pictures name a role ("accent", "bad"), and the console's theme says what it is."""

import os
from dataclasses import dataclass
from functools import cache
from typing import Any

from rich.color import Color, blend_rgb
from rich.console import Console
from rich.style import Style
from rich.theme import Theme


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
        styles["page"] = Style(bgcolor=self.background)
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
    return Console(theme=palette.theme(), markup=False, emoji=False, highlight=False, **options)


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


def tint(console: Console, role: str, share: float) -> Style:
    """A background for text, from the page's own colour at 0 to nearly the role's at 1."""
    page, colour = console.get_style("page").bgcolor, console.get_style(role).color
    assert page and colour
    if page.is_default:  # outside the app the page is unknown, so bring one
        return _tinted(Color.parse(DARK.background), Color.parse(getattr(DARK, role)), share)
    return _tinted(page, colour, share)


def _tinted(page: Color, colour: Color, share: float) -> Style:
    under = page.get_truecolor()
    mixed = blend_rgb(under, colour.get_truecolor(), 0.6 * heat_level(share) / (HEAT_LEVELS - 1))
    ink = LIGHT.text if under.green > 127 else "#ffffff"
    return Style(color=ink, bgcolor=Color.from_triplet(mixed))
