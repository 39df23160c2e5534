"""Results go to standard output and messages to standard error."""

import dataclasses
import json
import math
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nlplab.engine.data.lines import check_lines
from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError
from nlplab.engine.files import read_stream, read_text
from nlplab.engine.messages import _
from nlplab.engine.models import find_model
from nlplab.engine.runs.models import Model
from nlplab.engine.stand_ins import listed
from nlplab.tui.render.text import visible

if TYPE_CHECKING:
    from rich.console import RenderableType

    from nlplab.tui.render.animation import Reel

STANDARD_INPUT = _("standard input")


def say(*messages: str) -> None:
    for message in messages:
        print(visible(message, keep_lines=True), file=sys.stderr, flush=True)


def print_text(text: str) -> None:
    """Data goes through a pipe untouched; a terminal is kept from acting on control characters."""
    sys.stdout.write(visible(text, keep_lines=True) if sys.stdout.isatty() else text)


def print_json(value: object) -> None:
    print_text(to_json(value))


def to_json(value: object) -> str:
    return json.dumps(_plain(value), ensure_ascii=False) + "\n"


def _plain(value: Any) -> Any:
    """Dataclasses and arrays as dicts and lists; NaN, which JSON lacks, as null."""
    if isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if dataclasses.is_dataclass(value):
        return {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    return _plain(value.tolist()) if hasattr(value, "tolist") else value


def print_picture(picture: "RenderableType") -> None:
    from nlplab.tui.render.credit import credited
    from nlplab.tui.render.theme import terminal_console

    terminal_console().print(credited(picture))


def save_picture(
    picture: "RenderableType",
    export: Destination | None,
    reel: "Reel | None" = None,
    notes: Sequence[str] = (),
) -> None:
    """Act on --export, if it was given. `notes` were said apart, and the file must carry them."""
    if export is not None:
        from rich.console import Group
        from rich.text import Text

        from nlplab.tui.render.export import export_picture

        noted = Group(picture, *(Text(visible(note), "warm") for note in notes))
        export_picture(noted, export, max(100, shutil.get_terminal_size().columns), reel=reel)
        say(_("Saved {file}.", file=export))


def read_input(
    text: str | None, file: Path | None, encoding: str, or_json: bool = False
) -> tuple[str, str]:
    """`read_unlimited`, for a model: an endless line is refused."""
    content, name = read_unlimited(text, file, encoding)
    check_lines(content, name, or_json)
    return content, name


def read_unlimited(text: str | None, file: Path | None, encoding: str) -> tuple[str, str]:
    """TEXT, --file or standard input, and a name for it in messages."""
    if text is not None and file is not None:
        raise InputError(_("Give TEXT or --file, not both."))
    if text is not None:
        return text, _("the text")
    if file is not None and str(file) != "-":
        return read_text(file, encoding), str(file)
    if file is None and sys.stdin.isatty():
        raise InputError(_("Give some TEXT in quotes, a --file, or text on standard input."))
    return read_stream(sys.stdin.buffer, STANDARD_INPUT, encoding), STANDARD_INPUT


def named_model(spec: str | None, *labs: str, text: str = "") -> Model:
    """`find_model`, telling the user which checkpoint RUN@STEP came to."""
    model = find_model(spec, *labs, text=text)
    if model.note:
        say(model.note)
    if model.own_code:
        say(_("{name} was trained with {code}.", name=model.name, code=listed(model.own_code)))
    return model
