"""`nlplab fill-mask`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from nlplab.console.options import Encoding, Export, File, Json, ModelName, Text
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.protocols import FillsMasks
from nlplab.engine.messages import _

if TYPE_CHECKING:
    from nlplab.engine.inspect.results import Filled


def register(app: Typer) -> None:
    app.command("fill-mask")(fill_mask)


def fill_mask(
    text: Text = None,
    model: ModelName = None,
    top: Annotated[int, Option(min=1, max=1000, help="Candidates for each mask.")] = 5,
    file: File = None,
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Show the likeliest words for each [MASK]. A file has one text a line.

    Example: nlplab fill-mask "The war ended in the [MASK] of 1945."
    """
    from nlplab.console import streams
    from nlplab.console.inside import asked_model
    from nlplab.console.results import print_result
    from nlplab.tui.render.layout import stacked
    from nlplab.tui.render.masks import FilledPicture

    content, name = streams.read_input(text, file, encoding)
    found = asked_model(model, FillsMasks, content)
    filled = _fill_lines(found, content, name, top) if text is None else [found.fill(text, top)]
    if not filled:
        raise InputError(_("{name} holds no text.", name=name))
    streams.say(*dict.fromkeys(note for each in filled for note in each.notes))
    picture = stacked(map(FilledPicture, filled))
    print_result(picture, filled if text is None else filled[0], export, as_json)


def _fill_lines(model: FillsMasks, text: str, name: str, top: int) -> "list[Filled]":
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                lines.append(model.read_masked(line))
        except InputError as error:
            raise InputError.at(name, number, str(error)) from None
    return model.fill_all(lines, top)
