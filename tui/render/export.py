"""Any picture as an SVG, HTML or text file. Text is escaped in each, and none loads anything."""

import io

from rich.color import Color
from rich.console import RenderableType
from rich.terminal_theme import TerminalTheme

from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError
from nlplab.tui.render.credit import credited
from nlplab.tui.render.svg import to_svg
from nlplab.tui.render.theme import DARK, Palette, make_console

FORMATS = (".svg", ".html", ".txt")


def as_document(
    picture: RenderableType, kind: str, width: int, height: int = 30, palette: Palette = DARK
) -> str:
    console = make_console(
        palette,
        file=io.StringIO(),
        force_jupyter=False,
        record=True,
        width=width,
        height=height,
        color_system="truecolor",
        no_color=kind == ".txt",
    )
    picture = credited(picture)
    if kind == ".svg":
        return to_svg(console.render_lines(picture, pad=False), width, palette)
    console.print(picture)
    if kind == ".txt":
        return console.export_text()
    paper, ink = (Color.parse(each).get_truecolor() for each in (palette.background, palette.text))
    return console.export_html(theme=TerminalTheme(paper, ink, [ink] * 8))


def picture_format(destination: Destination) -> str:
    kind = destination.path.suffix.lower()
    if kind not in FORMATS:
        raise InputError(f"Cannot export to {destination}: end the name with {', '.join(FORMATS)}.")
    return kind


def export_picture(
    picture: RenderableType, to: Destination, width: int, height: int = 30, palette: Palette = DARK
) -> None:
    to.write_text(as_document(picture, picture_format(to), width, height, palette))
