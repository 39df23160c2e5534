"""`nlplab predict`."""

from typing import Annotated

from typer import Option, Typer

from nlplab.console.options import Encoding, Export, File, Json, Text
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _


def register(app: Typer) -> None:
    app.command()(predict)


def predict(
    text: Text = None,
    model: Annotated[
        str | None,
        Option(
            "--model",
            metavar="MODEL",
            help="A fine-tuned run, RUN@STEP or hf:NAME. Default: the newest fine-tuned run.",
        ),
    ] = None,
    second: Annotated[
        str,
        Option(
            *("--second", "--passage", "--context"),
            help="The second sentence, or the passage. Or put || or a tab between the two.",
        ),
    ] = "",
    file: File = None,
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Apply a fine-tuned model: a class, a tag for each word, or the answer to a question.

    With --file or standard input, it prints one line for each line, or for each row of a table.

    Example: nlplab predict --model finetune-1 "A charming and often affecting journey."
    """
    from nlplab.console import streams
    from nlplab.engine.labs.finetune.answers import Predicts, newest_run
    from nlplab.engine.models import excuse

    content, name = streams.read_input(text, file, encoding, or_json=True)
    if not model and not (model := newest_run()):
        raise InputError(
            _("Nothing is fine-tuned yet. To begin: nlplab train finetune --data demo")
        )
    found = streams.named_model(model)
    if why_not := excuse(found, Predicts):
        raise InputError(
            _("{why_not} To fine-tune a BERT: nlplab train finetune --base MODEL", why_not=why_not)
        )

    from nlplab.engine.labs.finetune.predicting import predict_file, predict_text

    if text is None:
        predictions, notes = predict_file(found, content, name, second)
    else:
        prediction, notes = predict_text(found, content, second)
        predictions = [prediction]
    streams.say(*notes)
    if export or not (as_json or text is None):
        from nlplab.tui.render.layout import stacked
        from nlplab.tui.render.predictions import prediction_picture

        picture = stacked(prediction_picture(each, text is None) for each in predictions if each)
        streams.save_picture(picture, export)
    if as_json:
        streams.print_json(predictions if text is None else predictions[0])
    elif text is None:
        lines = (" ".join(each.line.splitlines()) if each else "" for each in predictions)
        streams.print_text("".join(f"{line}\n" for line in lines))
    else:
        streams.print_picture(picture)
