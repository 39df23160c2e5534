"""One sentence's beam search with every step written down, beside greedy and a reference."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from nlplab.engine.decoding.batched_beam import Decoder, Step, batched_beam_search
from nlplab.engine.decoding.results import (
    BeamTrace,
    Candidate,
    Fate,
    Hypothesis,
    Output,
    ReferenceCheck,
    Search,
)
from nlplab.engine.decoding.search import is_search_replaced
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _


@dataclass(frozen=True)
class Generation:
    """A model that has read one input and is ready to write."""

    decoder: Callable[[], Decoder]  # a fresh one each time
    source: list[str]  # labels for the decoder's attention
    limit: int  # tokens to write at most
    piece: Callable[[int], str]
    decode: Callable[[Sequence[int]], str]  # leaves out the end token
    encode: Callable[[str], list[int]]  # a prefix or a reference, without the end token
    notes: list[str] = field(default_factory=list)
    room: int = 0  # tokens that the model could write, where a search stops well short of that

    def output(self, hypothesis: Hypothesis) -> Output:
        return Output(self.decode(hypothesis.tokens), hypothesis)


def trace_search(generation: Generation, search: Search, reference: str = "") -> BeamTrace:
    if len(search.prefix) >= generation.limit:
        message = _(
            "The prefix has {count:,} tokens, and for this input the model writes at most "
            "{limit:,}."
        )
        raise InputError(message.format(count=len(search.prefix), limit=generation.limit))
    decoder = generation.decoder()
    steps: list[list[Candidate]] = []

    def watch(step: Step) -> None:
        before = {each.tokens: each.total for each in steps[-1]} if steps else {(): 0.0}
        attention = decoder.attention()
        steps.append([])
        for rank, total in enumerate(step.totals[0].tolist()):
            if math.isfinite(total):
                tokens = tuple(step.tokens[0, rank].tolist())
                weights = [] if attention is None else attention[step.parents[0, rank]].tolist()
                own = min(0.0, total - before[tokens[:-1]])
                piece, fate = generation.piece(tokens[-1]), _fate(step, rank, search)
                steps[-1].append(Candidate(tokens, piece, own, total, fate, weights))

    finished = batched_beam_search(decoder, [generation.limit], search, watch)[0]
    greedy = batched_beam_search(
        generation.decoder(), [generation.limit], replace(search, width=1)
    )[0]
    if not (finished and greedy):
        raise InputError(_("The model gives every output a probability of zero."))
    outputs = [generation.output(each) for each in finished]
    notes = list(generation.notes)
    if is_search_replaced():
        notes.append(
            _("These steps are those of nlplab's own beam search: only it can be watched.")
        )
    trace = BeamTrace(
        search, generation.source, steps, outputs, generation.output(greedy[0]), notes=notes
    )
    return replace(trace, verdict=_judge(generation, trace, reference)) if reference else trace


def _fate(step: Step, rank: int, search: Search) -> Fate:
    if step.kept[0, rank]:
        return Fate.FINISHED if step.finished[0, rank] else Fate.KEPT
    return Fate.BEHIND if rank < search.width else Fate.PRUNED


def _judge(generation: Generation, trace: BeamTrace, reference: str) -> ReferenceCheck:
    decoder = generation.decoder()
    tokens = (*generation.encode(reference), decoder.end)
    if len(tokens) > (most := 4 * generation.limit):
        message = _("The reference has {count:,} tokens; the limit here is {most:,}.")
        raise InputError(message.format(count=len(tokens), most=most))
    forced = batched_beam_search(
        decoder, [len(tokens)], replace(trace.search, width=1, prefix=tokens)
    )[0]
    scored = forced[0] if forced else Hypothesis(tokens, -math.inf, -math.inf)
    survived = {
        each.tokens
        for step in trace.steps
        for each in step
        if each.fate in (Fate.KEPT, Fate.FINISHED)
    }
    fell_at = next((n for n in range(1, len(tokens) + 1) if tokens[:n] not in survived), None)
    winner = trace.finished[0]
    if winner.text == generation.decode(tokens):
        fell_at, error = None, ""
    else:
        error = "search" if scored.score > winner.hypothesis.score else "model"
    return ReferenceCheck(
        generation.output(scored), [*map(generation.piece, tokens)], fell_at, error
    )
