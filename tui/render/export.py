"""Any picture as a file: as the terminal shows it, as a figure, or as an animation.

Text stays text in each, and none loads anything.
"""

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rich.color import Color
from rich.console import Console, Group, RenderableType
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _, join_list
from nlplab.tui.render.animation import (
    Frame,
    Reel,
    Rows,
    kept_steps,
    sampling_note,
    size_of,
    timed,
    to_cast,
)
from nlplab.tui.render.credit import credited
from nlplab.tui.render.svg import to_svg
from nlplab.tui.render.theme import DARK, Palette, make_console

if TYPE_CHECKING:
    from nlplab.tui.render.figures.parts import Part

DOCUMENTS, FIGURES, ANIMATIONS = (".svg", ".html", ".txt"), (".png", ".pdf"), (".gif", ".cast")
NOTE_WIDTH = 72


def _console(palette: Palette, width: int, height: int, no_color: bool = False) -> Console:
    return make_console(
        palette,
        file=io.StringIO(),
        record=True,
        force_jupyter=False,  # or a notebook would also show what is only recorded
        width=width,
        height=height,
        color_system="truecolor",
        no_color=no_color,
    )


def as_document(
    picture: RenderableType, kind: str, width: int, height: int = 30, palette: Palette = DARK
) -> str:
    console = _console(palette, width, height, no_color=kind == ".txt")
    picture = credited(picture)
    if kind == ".svg":
        return to_svg(console.render_lines(picture, pad=False), width, palette)
    console.print(picture)
    if kind == ".txt":
        return console.export_text()
    paper, ink = (Color.parse(each).get_truecolor() for each in (palette.background, palette.text))
    return console.export_html(theme=TerminalTheme(paper, ink, [ink] * 8))


def picture_format(
    destination: Destination, formats: Sequence[str] = (*DOCUMENTS, *FIGURES, *ANIMATIONS)
) -> str:
    kind = destination.path.suffix.lower()
    if kind not in formats:
        if kind in FIGURES:
            message = _(
                "Cannot export to {file}: this picture has no figure, "
                "so end the name with {endings}."
            )
        elif kind in ANIMATIONS:
            message = _(
                "Cannot export to {file}: this picture is still, so end the name with {endings}."
            )
        else:
            message = _("Cannot export to {file}: end the name with {endings}.")
        raise InputError(message.format(file=destination, endings=join_list(formats)))
    return kind


def formats_of(picture: RenderableType, moves: bool) -> tuple[str, ...]:
    from nlplab.tui.render.figures.parts import has_figure

    return DOCUMENTS + (FIGURES if has_figure(picture) else ()) + (ANIMATIONS if moves else ())


def export_picture(
    picture: RenderableType,
    to: Destination,
    width: int,
    height: int = 30,
    palette: Palette = DARK,
    reel: Reel | None = None,
) -> None:
    kind = picture_format(to, formats_of(picture, moves=bool(reel and reel.count)))
    if kind in FIGURES:
        export_figure(figure_parts(picture), to, kind)
    elif reel and kind in ANIMATIONS:
        console = _console(palette, width, reel.height)
        steps = kept_steps(reel.count)
        screens = [_rows(console, reel.picture(step)) for step in steps]
        export_animation(timed(screens), to, palette, sampling_note(reel.count))
    else:
        to.write_text(as_document(picture, kind, width, height, palette))


def _rows(console: Console, picture: RenderableType) -> Rows:
    """Without the empty ones with which a picture fills its height."""
    rows = console.render_lines(picture, pad=False)
    while rows and not any(
        text.strip() or (style and style.bgcolor) for text, style, _ in rows[-1]
    ):
        rows.pop()
    return rows


def figure_parts(picture: RenderableType) -> "list[Part]":
    from nlplab.tui.render.figures.parts import parts_of

    return list(parts_of(credited(picture)))


def export_figure(parts: "Sequence[Part]", to: Destination, kind: str) -> None:
    from nlplab.tui.render.figures.page import write_figure

    with to.draft() as draft:
        write_figure(parts, draft, kind)


def export_animation(
    frames: Sequence[Frame], to: Destination, palette: Palette = DARK, note: str = ""
) -> None:
    """The note, and whose code made it, stand under every frame."""
    width, height = size_of(frames)
    console = _console(palette, max(width, NOTE_WIDTH), height)
    footer = _rows(console, credited(Text(note, "muted") if note else Group()))
    frames = [
        replace(frame, rows=[*frame.rows, *([] for _ in range(len(frame.rows), height)), *footer])
        for frame in frames
    ]
    if picture_format(to, ANIMATIONS) == ".cast":
        to.write_text(to_cast(frames, palette))
        return
    from nlplab.tui.render.gif import write_gif

    with to.draft() as draft:
        write_gif(frames, palette, draft)
