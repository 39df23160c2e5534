"""The usual end of a command: a picture, or with --json its numbers, and --export."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from nlplab.console.streams import print_json, print_picture, save_picture
from nlplab.engine.destination import Destination

if TYPE_CHECKING:
    from rich.console import RenderableType

    from nlplab.tui.render.animation import Reel


def print_result(
    picture: "RenderableType",
    value: object,
    export: Destination | None,
    as_json: bool,
    reel: "Reel | None" = None,
    notes: Sequence[str] = (),
) -> None:
    save_picture(picture, export, reel, notes)
    if as_json:
        print_json(value)
    else:
        print_picture(picture)
