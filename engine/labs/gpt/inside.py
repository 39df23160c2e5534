"""A GPT at work on one text: its attention, its surprise, and what each layer would predict."""

from dataclasses import replace

import torch
from torch import Tensor

from nlplab.engine.data.lines import MAX_VIEWED
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.induction import induction
from nlplab.engine.inspect.lens import logit_lens
from nlplab.engine.inspect.next_token import Induction, Lens, Surprise
from nlplab.engine.inspect.protocols import Heads
from nlplab.engine.inspect.reading import read
from nlplab.engine.inspect.recorded import Observed, recorder_without
from nlplab.engine.inspect.surprise import surprise
from nlplab.engine.labs.gpt.model import Gpt
from nlplab.engine.labs.gpt.prompts import read_prompt, unseen_note
from nlplab.engine.labs.gpt.vocabulary import Vocabulary
from nlplab.engine.messages import _
from nlplab.engine.nn.recorder import Recorder

LENS_TOKENS = 256
SURPRISE_TOKENS, SURPRISE_WINDOW = 4096, 1024
LARGE_VOCABULARY = 20_000


@torch.no_grad()
def observe(
    network: Gpt, vocabulary: Vocabulary, text: str, second: str | None, off: Heads
) -> Observed:
    given = read(vocabulary.pieces, network.shape.context, text, second, prompt=True)
    recorder = recorder_without(off)
    network.states(torch.tensor([given.row.ids]), recorder.within("decoder"))
    sides = {"decoder": (given.tokens, given.tokens)}
    notes = given.notes + unseen_note(vocabulary, given.row.ids)
    return Observed(recorder, sides, network.shape.block, causal=True, notes=notes)


@torch.no_grad()
def lens_of(network: Gpt, vocabulary: Vocabulary, text: str) -> Lens:
    why = _("all that the lens shows") if network.shape.context > LENS_TOKENS else ""
    prompt = read_prompt(vocabulary, text, min(network.shape.context, LENS_TOKENS), why)
    ids, recorder, spelling = torch.tensor([prompt.ids]), Recorder(), vocabulary.pieces.spelling
    network.states(ids, recorder)
    states = [network.embed(ids)[0], *recorder.layers("output")[:, 0]]

    def read_out(state: Tensor) -> Tensor:
        return network.unembedding.forward(network.stack.norm(state))

    layers = logit_lens(states, read_out, prompt.ids, spelling)
    return Lens(spelling.labels(prompt.ids), layers, prompt.notes)


@torch.no_grad()
def surprise_of(network: Gpt, vocabulary: Vocabulary, text: str) -> Surprise:
    pieces = vocabulary.pieces
    [whole], before = pieces.ids([text[:MAX_VIEWED]]), pieces.layout.before
    if not whole:
        raise InputError(_("The text is empty."))
    own = whole[:SURPRISE_TOKENS]
    notes = unseen_note(vocabulary, own)
    if own != whole or len(text) > MAX_VIEWED:
        notes.append(_("The text was cut to its first {count:,} tokens.", count=len(own)))
    context = min(network.shape.context, SURPRISE_WINDOW)
    found = surprise(network, context, before + own, len(before), pieces.spelling)
    return replace(found, notes=notes)


@torch.no_grad()
def induction_of(network: Gpt, vocabulary: Vocabulary) -> Induction:
    def run(ids: Tensor) -> tuple[Tensor, Tensor]:
        recorder = Recorder()
        logits = network(ids.to(network.embedding.weight.device), recorder)
        return logits.cpu(), recorder.layers("self.weights").cpu()

    unfit = {vocabulary.start, vocabulary.end, *vocabulary.unseen, *vocabulary.pieces.specials}
    # The late tokens of a large vocabulary are too rare to have been learnt well.
    tokens = sorted(set(range(min(len(vocabulary), LARGE_VOCABULARY))) - unfit)
    rows = 2 if len(vocabulary) > LARGE_VOCABULARY else 8
    return induction(
        run, vocabulary.start, tokens or [vocabulary.start], network.shape.context, rows
    )
