"""The commands' traces as animations."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from nlplab.engine.data.subwords import MergeStep
from nlplab.engine.decoding.results import BeamTrace
from nlplab.engine.decoding.sampling import Sampled
from nlplab.engine.inspect.protocols import Samples
from nlplab.tui.render.animation import Reel
from nlplab.tui.render.beam import BeamTree, outcome_lines
from nlplab.tui.render.merges import MergesPicture
from nlplab.tui.render.sampling import traced_draw
from nlplab.tui.render.text import visible, with_breaks_shown

SHOWN = 300  # characters of the text so far


def beam_reel(traces: Sequence[BeamTrace]) -> Reel:
    """One search after another."""
    moments = [(trace, step) for trace in traces for step in range(len(trace.steps))]

    def picture(number: int) -> RenderableType:
        trace, step = moments[number]
        outcome = outcome_lines(trace) if step == len(trace.steps) - 1 else []
        notes = (Text(visible(note), "warm") for note in trace.notes)
        return Group(BeamTree(trace, step, whole=True), "", *outcome, *notes)

    return Reel(len(moments), picture)


def sampling_reel(sampled: Sampled, model: Samples) -> Reel:
    def picture(index: int) -> RenderableType:
        so_far = "".join(text for text, _ in model.spell(sampled.tokens[: index + 1]))
        text = Text.assemble(
            (with_breaks_shown(sampled.prompt[-SHOWN:]), "muted"),
            with_breaks_shown(so_far[-SHOWN:]),
        )
        notes = (Text(visible(note), "warm") for note in sampled.notes)
        return Group(traced_draw(sampled, model.label, index), "", text, *notes)

    return Reel(len(sampled.draws), picture)


def merges_reel(steps: Sequence[MergeStep]) -> Reel:
    return Reel(len(steps), lambda position: MergesPicture(steps, position))
