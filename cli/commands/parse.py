"""`nlplab parse`."""

from enum import StrEnum
from typing import Annotated

from typer import Option, Typer

from nlplab.console.options import Encoding, Export, File, Json, ModelName, Text


class Format(StrEnum):
    TREE = "tree"
    CONLLU = "conllu"


def register(app: Typer) -> None:
    app.command()(parse)


def parse(
    text: Text = None,
    model: ModelName = None,
    file: File = None,
    output: Annotated[
        Format, Option("--format", case_sensitive=False, help="Draw trees, or write CoNLL-U.")
    ] = Format.TREE,
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Find the dependency trees of English or Chinese text, or of a CoNLL-U file's words.

    Example: nlplab parse "I saw the man with a telescope."
    """
    from nlplab.console import streams
    from nlplab.engine.labs.parser.text import parse_text

    content, name = streams.read_input(text, file, encoding)
    parsed = parse_text(content, streams.named_model(model, "parser") if model else None, name)
    streams.say(*parsed.warnings)
    if export or (output is Format.TREE and not as_json):
        from nlplab.tui.render.layout import stacked
        from nlplab.tui.render.tree import TreePicture

        picture = stacked(map(TreePicture, parsed.trees))
        streams.save_picture(picture, export, notes=parsed.warnings)
    if as_json:
        streams.print_json(parsed.trees)
    elif output is Format.CONLLU:
        pairs = zip(parsed.sentences, parsed.trees, strict=True)
        streams.print_text("".join(sentence.conllu(tree) for sentence, tree in pairs))
    else:
        streams.print_picture(picture)
