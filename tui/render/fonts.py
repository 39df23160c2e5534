"""Installed fonts that have a picture's characters. A missing one is never drawn as a box."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import matplotlib
from matplotlib.font_manager import findSystemFonts
from matplotlib.ft2font import FT2Font

from nlplab.engine.errors import InputError
from nlplab.engine.messages import _

BUNDLED = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
SANS, MONO = BUNDLED / "DejaVuSans.ttf", BUNDLED / "DejaVuSansMono.ttf"
MONO_BOLD = BUNDLED / "DejaVuSansMono-Bold.ttf"


def fonts_for(characters: Iterable[str], *preferred: Path) -> dict[str, Path]:
    """The font for each character: the preferred ones, then as few others as will do."""
    missing = {character for character in characters if not character.isspace()}
    chosen: dict[str, Path] = {}
    for font in preferred:
        chosen |= dict.fromkeys(_drawn_by(font, missing), font)
        missing -= chosen.keys()
    others = {font: _drawn_by(font, missing) for font in installed_fonts()} if missing else {}
    while missing:
        best = max(others, key=lambda font: len(others[font] & missing), default=None)
        if best is None or not others[best] & missing:
            message = _(
                "No installed font has {characters}. Install one (for Chinese, Noto Sans "
                "CJK), or export as .svg or .cast, which use the reader's fonts."
            )
            raise InputError(message.format(characters=_named(missing)))
        chosen |= dict.fromkeys(others[best] & missing, best)
        missing -= chosen.keys()
    return chosen


def installed_fonts() -> list[Path]:
    """Plain sans-serif ones first. A "last resort" font has every character, each as a box."""

    def rank(font: Path) -> tuple[bool, bool, str]:
        name = font.stem.lower()
        styled = any(word in name for word in ("bold", "light", "thin", "black", "ital", "obl"))
        return styled, "sans" not in name and "hei" not in name, name

    fonts = map(Path, findSystemFonts())
    return sorted((font for font in fonts if "lastresort" not in font.stem.lower()), key=rank)


def _drawn_by(font: Path, characters: set[str]) -> set[str]:
    with suppress(OSError, RuntimeError):  # a damaged file, or one of bitmaps such as emoji
        face = FT2Font(str(font))
        if face.scalable and "color" not in face.family_name.lower():
            return {each for each in characters if face.get_char_index(ord(each))}
    return set()


def _named(characters: set[str]) -> str:
    names = [each if each.isprintable() else f"U+{ord(each):04X}" for each in sorted(characters)]
    return " ".join(names[:8]) + (
        _(" and {count:,} more", count=len(names) - 8) if len(names) > 8 else ""
    )
