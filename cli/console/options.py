"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nlplab.engine.destination import Destination


def _picture_file(name: str) -> Destination:
    from nlplab.tui.render.export import picture_format

    destination = Destination.named(name)
    picture_format(destination)
    return destination


Json = Annotated[bool, Option("--json", help="Print one JSON value and nothing else.")]
Encoding = Annotated[str, Option(help="The encoding of text files, such as gb18030.")]
Text = Annotated[str | None, Argument(help="Without TEXT or --file: standard input.")]
Prompt = Annotated[
    str | None, Argument(help="Without TEXT or --file: standard input, if that is no terminal.")
]
File = Annotated[Path | None, Option("--file", help="Read the text from this file.")]
ModelName = Annotated[
    str | None,
    Option(
        "--model",
        metavar="MODEL",
        help="A run, its folder, RUN@STEP or hf:NAME. Default: a starter, by script.",
    ),
]
Export = Annotated[
    Destination | None,
    Option(
        metavar="FILE",
        parser=_picture_file,
        help="Also save it: .svg, .html, .txt; a figure: .png, .pdf; its steps: .gif, .cast.",
    ),
]
RunName = Annotated[str, Argument(metavar="RUN", help="A run's name or folder.")]
NewName = Annotated[str | None, Option("--name", metavar="RUN", help="A name for the new run.")]
Seconds = Annotated[float | None, Option(help="Train for this long, counting only the steps.")]
Steps = Annotated[int | None, Option(help="Train for this many steps: repeatable with --seed.")]
Detach = Annotated[bool, Option("--detach", help="Return once training has begun.")]
