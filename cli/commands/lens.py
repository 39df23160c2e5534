"""`nlplab lens`."""

from typer import Typer

from nlplab.console.options import Encoding, Export, File, Json, ModelName, Prompt
from nlplab.engine.inspect.protocols import HasLens


def register(app: Typer) -> None:
    app.command()(lens)


def lens(
    text: Prompt = None,
    model: ModelName = None,
    file: File = None,
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Show the token that each layer of a GPT would predict next, at each position of a text.

    Example: nlplab lens "Once upon a time, there was a"
    """
    from nlplab.console.inside import asked_model, read_prompt
    from nlplab.console.results import print_result
    from nlplab.console.streams import say
    from nlplab.tui.render.lens import whole_lens

    prompt = read_prompt(text, file, encoding)
    asked = asked_model(model, HasLens, prompt)
    found = asked.lens(prompt or asked.example())
    say(*found.notes)
    print_result(
        whole_lens(found),
        {"model": asked.model.label} | vars(found),
        export,
        as_json,
        notes=found.notes,
    )
