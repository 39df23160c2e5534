"""`nlplab translate`."""

from typing import Annotated

from typer import Option, Typer

from nlplab.console.options import Encoding, Export, File, Json, ModelName, Text
from nlplab.engine.errors import InputError

MAX_TRACED = 100  # lines


def register(app: Typer) -> None:
    app.command()(translate)


def translate(
    text: Text = None,
    model: ModelName = None,
    file: File = None,
    beam: Annotated[int, Option(metavar="K", help="The beam's width. 1 is greedy.")] = 5,
    length_penalty: Annotated[
        float, Option(help="Outputs are ranked by log-probability / length ** this.")
    ] = 1.0,
    threshold: Annotated[
        float, Option(help="Prune what is this many nats behind the best. 0 prunes nothing.")
    ] = 0.0,
    prefix: Annotated[str, Option(help="Make the output begin with this text.")] = "",
    reference: Annotated[
        str, Option(help="Trace, and say where this translation fell off the beam, and why.")
    ] = "",
    trace: Annotated[bool, Option("--trace", help="Print every step of the search.")] = False,
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Translate each line of the text. The starter translates Chinese into English.

    Example: nlplab translate "我不知道他住在哪里。" --trace
    """
    from nlplab.console import streams
    from nlplab.console.inside import asked_model, lines_of
    from nlplab.engine.decoding.results import Search
    from nlplab.engine.inspect.protocols import Generates, Translates

    search = Search(beam, length_penalty, threshold)
    lines = lines_of(streams.read_input(text, file, encoding)[0])
    tracing = trace or bool(reference)
    if export and not tracing:
        raise InputError("--export saves the picture that --trace draws. Add --trace.")
    if tracing and len(lines) > MAX_TRACED:
        raise InputError(f"--trace takes up to {MAX_TRACED} lines; this has {len(lines):,}.")
    results: list[object]
    if tracing:
        from rich.console import Group

        from nlplab.engine.inspect.writing import trace_line
        from nlplab.tui.render.beam import whole_trace

        filled = [line for line in lines if line.strip()] or [""]
        start = asked_model(model, Generates).generation
        traces = [trace_line(start(line), search, prefix, reference) for line in filled]
        for note in dict.fromkeys(note for each in traces for note in each.notes):
            streams.say(note)
        picture = Group(*[part for each in traces for part in (whole_trace(each), "")][:-1])
        streams.save_picture(picture, export)
        results = list(traces)
        if not as_json:
            streams.print_picture(picture)
    else:
        if prefix:
            from nlplab.engine.inspect.writing import write_lines

            start = asked_model(model, Generates).generation
            outputs, notes = write_lines(start, lines, search, prefix)
        else:
            outputs, notes = asked_model(model, Translates).translate(lines, search)
        for note in dict.fromkeys(notes):
            streams.say(note)
        results = list(outputs)
        if not as_json:
            streams.print_text("".join(f"{each.translation}\n" for each in outputs))
    if as_json:
        streams.print_json(results[0] if text is not None and len(results) == 1 else results)
