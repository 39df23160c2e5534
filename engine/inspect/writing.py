"""Writing a line at a time, with any model that generates."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from nlplab.engine.decoding.results import BeamTrace, Search
from nlplab.engine.decoding.trace import Generation, trace_search
from nlplab.engine.inspect.results import Translation
from nlplab.engine.messages import _


def trace_line(
    generation: Generation, search: Search, prefix: str = "", reference: str = ""
) -> BeamTrace:
    forced = tuple(generation.encode(prefix)) if prefix else ()
    return trace_search(generation, replace(search, prefix=forced), reference)


def write_lines(
    start: Callable[[str], Generation], lines: Sequence[str], search: Search, prefix: str = ""
) -> tuple[list[Translation], list[str]]:
    """An output for each line, and notes for the user. An empty line stays empty."""
    outputs, notes = [], []
    for line in lines:
        if not line.strip():
            outputs.append(Translation(line, "", 0.0, parts=0, cut=False))
            continue
        trace = trace_line(start(line), search, prefix)
        text, best = " ".join(trace.finished[0].text.splitlines()), trace.finished[0].hypothesis
        outputs.append(Translation(line, text, best.log_probability, parts=1, cut=best.cut))
        notes += trace.notes
    if cut := sum(each.cut for each in outputs):
        notes.append(_("{count:,} output(s) reached the length limit unended.", count=cut))
    return outputs, notes
