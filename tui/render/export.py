"""Any picture as an SVG, HTML or text file. Rich escapes the text in each."""

import io
from pathlib import Path

from rich.color import Color
from rich.console import Console, RenderableType
from rich.terminal_theme import TerminalTheme

from nlplab.engine.errors import InputError
from nlplab.engine.files import reason, write_atomically
from nlplab.tui.render.theme import DARK, Palette, make_console

FORMATS = (".svg", ".html", ".txt")
# Rich's own template loads a font from the web.
SVG = """<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">
<style>
.{unique_id}-matrix {{ font: {char_height}px "DejaVu Sans Mono", Menlo, Consolas, monospace; }}
.{unique_id}-title {{ font: bold 18px sans-serif; }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">
{backgrounds}
<g class="{unique_id}-matrix">{matrix}</g>
</g>
</svg>
"""


def record(
    picture: RenderableType, width: int, height: int, palette: Palette, colour: bool
) -> Console:
    console = make_console(
        palette,
        file=io.StringIO(),
        record=True,
        width=width,
        height=height,
        color_system="truecolor" if colour else None,
        no_color=not colour,
    )
    console.print(picture)
    return console


def page_theme(palette: Palette) -> TerminalTheme:
    background, text = (Color.parse(c).get_truecolor() for c in (palette.background, palette.text))
    return TerminalTheme(background, text, [text] * 8)


def export_picture(
    picture: RenderableType, path: Path, width: int, height: int = 30, palette: Palette = DARK
) -> None:
    kind = path.suffix.lower()
    if kind not in FORMATS:
        raise InputError(f"Cannot export to {path}: end the name with {', '.join(FORMATS)}.")
    console = record(picture, width, height, palette, colour=kind != ".txt")
    if kind == ".svg":
        text = console.export_svg(title="nlplab", theme=page_theme(palette), code_format=SVG)
    elif kind == ".html":
        text = console.export_html(theme=page_theme(palette))
    else:
        text = console.export_text()
    try:
        write_atomically(path, text.encode())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {reason(error)}.") from None
