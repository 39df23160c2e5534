"""`nlplab translate`."""

from collections.abc import Sequence
from typing import Annotated

from typer import Option, Typer

from nlplab.console.options import Encoding, Export, File, Json, ModelName, Text
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _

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
    """Translate each line of the text. The starters go from Chinese to English, and back.

    Example: nlplab translate "我不知道他住在哪里。" --trace
    """
    from nlplab.console import streams
    from nlplab.console.inside import Translated, asked_model, lines_of, translate_by_script
    from nlplab.engine.decoding.results import Search
    from nlplab.engine.inspect.protocols import Generates, Translates

    search = Search(beam, length_penalty, threshold)
    lines = lines_of(streams.read_input(text, file, encoding)[0])
    tracing = trace or bool(reference)
    if export and not tracing:
        raise InputError(_("--export saves the picture that --trace draws. Add --trace."))
    if tracing and len(lines) > MAX_TRACED:
        message = _("--trace takes up to {most} lines; this has {count:,}.")
        raise InputError(message.format(most=MAX_TRACED, count=len(lines)))
    results: list[object]
    if tracing:
        from nlplab.engine.inspect.writing import trace_line
        from nlplab.tui.render.beam import whole_trace
        from nlplab.tui.render.layout import stacked
        from nlplab.tui.render.reels import beam_reel

        filled = [line for line in lines if line.strip()] or [""]
        start = asked_model(model, Generates, "".join(filled)).generation
        traces = [trace_line(start(line), search, prefix, reference) for line in filled]
        streams.say(*dict.fromkeys(note for each in traces for note in each.notes))
        picture = stacked(map(whole_trace, traces))
        streams.save_picture(picture, export, beam_reel(traces))
        results = list(traces)
        if not as_json:
            streams.print_picture(picture)
    else:

        def by(spec: str, some: Sequence[str]) -> Translated:
            if not prefix:
                return asked_model(spec, Translates).translate(some, search)
            from nlplab.engine.inspect.writing import write_lines

            return write_lines(asked_model(spec, Generates).generation, some, search, prefix)

        outputs, notes = by(model, lines) if model else translate_by_script(lines, by)
        streams.say(*dict.fromkeys(notes))
        results = list(outputs)
        if not as_json:
            streams.print_text("".join(f"{each.translation}\n" for each in outputs))
    if as_json:
        streams.print_json(results[0] if text is not None and len(results) == 1 else results)
