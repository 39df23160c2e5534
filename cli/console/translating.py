"""Translating with a model of either lab that can write."""

from collections.abc import Callable
from dataclasses import replace

from nlplab.console.inside import inside
from nlplab.engine.decoding.results import BeamTrace, Search
from nlplab.engine.runs.models import Model

Say = Callable[[str], object]


def translate_lines(
    model: Model, lines: list[str], search: Search, prefix: str, say: Say
) -> list[dict[str, object]]:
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
            best = trace_line(model, line, search, prefix, "", say).finished[0]
            outputs[-1]["translation"] = " ".join(best.text.splitlines())
            outputs[-1]["log_probability"] = best.hypothesis.log_probability
            outputs[-1]["cut"] = best.hypothesis.cut
    if cut := sum(each["cut"] is True for each in outputs):
        say(f"{cut:,} output(s) reached the length limit unended.")
    return outputs


def trace_line(
    model: Model, line: str, search: Search, prefix: str, reference: str, say: Say
) -> BeamTrace:
    from nlplab.engine.decoding.trace import trace_search

    generation = inside(model).generation(model, line)
    for note in generation.notes:
        say(note)
    forced = tuple(generation.encode(prefix)) if prefix else ()
    return trace_search(generation, replace(search, prefix=forced), reference)
