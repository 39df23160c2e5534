"""`nlplab tokenize`."""

from enum import StrEnum
from typing import Annotated

from typer import Option, Typer

from nlplab.console.options import Encoding, Export, File, Json, ModelName, Text
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _

MAX_TRACED = 2000  # characters


class Side(StrEnum):
    SOURCE = "source"
    TARGET = "target"


def register(app: Typer) -> None:
    app.command()(tokenize)


def tokenize(
    text: Text = None,
    model: ModelName = None,
    file: File = None,
    side: Annotated[
        Side | None,
        Option(case_sensitive=False, help="Which of a translator's languages. Default: by script."),
    ] = None,
    ids: Annotated[bool, Option("--ids", help="Print the pieces' numbers instead.")] = False,
    trace: Annotated[bool, Option("--trace", help="Print each merge, from letters up.")] = False,
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Cut each line into a model's subwords. ▁ stands for a space.

    Example: nlplab tokenize "An unbelievable translation" --trace
    """
    from nlplab.console import streams
    from nlplab.console.inside import asked_model, lines_of
    from nlplab.engine.inspect.protocols import Merges, Tokenizes

    content = streams.read_input(text, file, encoding)[0]
    if export and not trace:
        raise InputError(_("--export saves the picture that --trace draws. Add --trace."))
    script_of = "" if side else content  # a side is one of the usual starter's
    if trace:
        from nlplab.console.results import print_result
        from nlplab.tui.render.merges import whole_merges
        from nlplab.tui.render.reels import merges_reel

        if len(content) > MAX_TRACED:
            message = _("--trace takes up to {most:,} characters, not {count:,}.")
            raise InputError(message.format(most=MAX_TRACED, count=len(content)))
        steps = asked_model(model, Merges, script_of).merge_steps(
            content.removesuffix("\n"), side or ""
        )
        print_result(whole_merges(steps), steps, export, as_json, merges_reel(steps))
        return

    found = asked_model(model, Tokenizes, script_of)
    chosen = side or found.side_for(content)
    lines = [(line, found.tokenize(line, chosen)) for line in lines_of(content)]
    if as_json:
        results = [
            {"text": line, "pieces": [p for _, p in each], "ids": [i for i, _ in each]}
            for line, each in lines
        ]
        streams.print_json(results[0] if text is not None and len(results) == 1 else results)
    else:
        rows = (
            " ".join(str(index) if ids else piece for index, piece in each) for _, each in lines
        )
        streams.print_text("".join(f"{row}\n" for row in rows))
