"""`nlplab senses`."""

from typing import Annotated

from typer import Argument, Option, Typer

from nlplab.console.options import Encoding, Export, File, Json, ModelName
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _


def register(app: Typer) -> None:
    app.command()(senses)


def senses(
    texts: Annotated[
        list[str] | None,
        Argument(
            metavar="[WORD] [SENTENCE]...",
            help="Alone, WORD is an example: bank or 果. Default: the word that they share.",
        ),
    ] = None,
    word: Annotated[str, Option(help="Another way to give WORD.")] = "",
    model: ModelName = None,
    layer: Annotated[
        int | None, Option(min=0, help="The layer to draw; 0 is the embeddings. Default: the last.")
    ] = None,
    file: File = None,
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Compare one word's vectors in several sentences, by cosine, in every layer.

    A file has a sentence a line, or the name of its sense, a tab and the sentence.

    Example: nlplab senses 果 --model hf:google-bert/bert-base-chinese
    """
    from nlplab.console import streams
    from nlplab.console.inside import asked_model
    from nlplab.console.results import print_result
    from nlplab.engine.encoders.answers import OpenEncoder
    from nlplab.engine.encoders.samples import find_uses, is_word, read_rows, split_off_word
    from nlplab.tui.render.senses import SensesPicture

    sentences = list(texts or [])
    if sentences and not word and is_word(sentences[0], sentences[1:]):
        word = sentences.pop(0).strip()
    elif len(sentences) == 1 and not word:  # as it is typed in the pane
        word, sentences[0] = split_off_word(sentences[0])
    rows = []
    if sentences or file:
        rows = read_rows(*streams.read_input("\n".join(sentences) or None, file, encoding))
        if not rows:
            raise InputError(_("{name} holds no sentence.", name=file or _("The text")))
    uses = find_uses(word or ("" if rows else "bank"), rows)
    found = asked_model(model, OpenEncoder, uses.word)
    result = found.senses(uses)
    last = len(result.similarity) - 1
    if layer is not None and layer > last:
        raise InputError(
            _("--layer goes from 0 to {last} for {name}.", last=last, name=found.model.name)
        )
    streams.say(*result.notes)
    picture = SensesPicture(result, last if layer is None else layer, whole=True)
    print_result(picture, result, export, as_json, notes=result.notes)
