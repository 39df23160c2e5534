"""`nlplab translate`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from nlplab.console.options import Encoding, Export, File, Json, ModelName, Text
from nlplab.engine.errors import InputError

if TYPE_CHECKING:
    from nlplab.engine.decoding.results import BeamTrace, Search
    from nlplab.engine.runs.models import Model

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
    from nlplab.console.inside import lines_of, open_any
    from nlplab.engine.decoding.results import Search

    search = Search(beam, length_penalty, threshold)
    lines = lines_of(streams.read_input(text, file, encoding)[0])
    found = open_any(model)
    tracing = trace or bool(reference)
    if export and not tracing:
        raise InputError("--export saves the picture that --trace draws. Add --trace.")
    if tracing and len(lines) > MAX_TRACED:
        raise InputError(f"--trace takes up to {MAX_TRACED} lines; this has {len(lines):,}.")
    results: list[object]
    if tracing:
        from rich.console import Group

        from nlplab.tui.render.beam import whole_trace

        filled = [line for line in lines if line.strip()] or [""]
        traces = [_trace(found, line, search, prefix, reference) for line in filled]
        picture = Group(*[part for each in traces for part in (whole_trace(each), "")][:-1])
        streams.save_picture(picture, export)
        results = list(traces)
        if not as_json:
            streams.print_picture(picture)
    else:
        outputs = _translate(found, lines, search, prefix)
        results = list(outputs)
        if not as_json:
            streams.print_text("".join(f"{each['translation']}\n" for each in outputs))
    if as_json:
        streams.print_json(results[0] if text is not None and len(results) == 1 else results)


def _translate(
    model: "Model", lines: list[str], search: "Search", prefix: str
) -> list[dict[str, object]]:
    from nlplab.console.streams import say

    if model.lab == "translator" and not prefix:
        from nlplab.engine.labs.translator.translator import load_translator

        translator = load_translator(model)
        translations = translator.translate(lines, search)
        for warning in translator.warnings(translations):
            say(warning)
        return [vars(each) for each in translations]
    outputs: list[dict[str, object]] = []
    for line in lines:
        outputs.append({"source": line, "translation": "", "log_probability": 0.0, "cut": False})
        if line.strip():
            best = _trace(model, line, search, prefix, "").finished[0]
            outputs[-1]["translation"] = " ".join(best.text.splitlines())
            outputs[-1]["log_probability"] = best.hypothesis.log_probability
            outputs[-1]["cut"] = best.hypothesis.cut
    if cut := sum(each["cut"] is True for each in outputs):
        say(f"{cut:,} output(s) reached the length limit unended.")
    return outputs


def _trace(model: "Model", line: str, search: "Search", prefix: str, reference: str) -> "BeamTrace":
    from dataclasses import replace

    from nlplab.console.inside import inside
    from nlplab.console.streams import say
    from nlplab.engine.decoding.trace import trace_search

    generation = inside(model).generation(model, line)
    for note in generation.notes:
        say(note)
    forced = tuple(generation.encode(prefix)) if prefix else ()
    return trace_search(generation, replace(search, prefix=forced), reference)
