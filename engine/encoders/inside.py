"""An encoder at work on one input."""

from typing import Any

import numpy as np
import torch

from nlplab.engine.data.pieces import HubPieces
from nlplab.engine.decoding.sampler import Sampler
from nlplab.engine.decoding.trace import Generation
from nlplab.engine.encoders.opening import Opened
from nlplab.engine.encoders.wiring import wiring_notes
from nlplab.engine.inspect.attention_map import Attention, AttentionMap
from nlplab.engine.inspect.protocols import Heads
from nlplab.engine.inspect.reading import Input, read_last
from nlplab.engine.inspect.recorded import Observed, recorder_without
from nlplab.engine.nn.encoder import CAUSAL, SEQ2SEQ, Batch, Bert


@torch.no_grad()
def observe(opened: Opened, given: Input, off: Heads) -> Observed:
    bert, recorder = opened.encoder, recorder_without(off)
    assert isinstance(bert, Bert)
    bert.stack(bert.embed(Batch.of([given.row])), recorder=recorder.within("encoder"))
    sides = {"encoder": (given.tokens, given.tokens)}
    return Observed(recorder, sides, bert.stack.shape, notes=given.notes + wiring_notes(bert))


@torch.no_grad()
def reported_attention(opened: Opened, given: Input) -> Attention:
    """Of a model that transformers runs."""
    if opened.encoder.kind == SEQ2SEQ and opened.writes:
        from nlplab.engine.hub.generation import translating

        return translating(opened.encoder, generation(opened, given), given.row.ids, given.tokens)
    weights = opened.encoder.inspect(Batch.of([given.row]))[1][:, 0].numpy()
    kind, masked = "encoder", None
    if opened.encoder.kind == CAUSAL:
        kind, masked = "decoder", ~np.tri(len(given.row.ids), dtype=bool)
    seen = AttentionMap(kind, given.tokens, given.tokens, weights, masked)
    return Attention([seen], notes=given.notes)


def generation(opened: Opened, given: Input) -> Generation:
    from nlplab.engine.hub import generation as writers

    assert isinstance(opened.pieces, HubPieces)
    return writers.generation(opened.encoder, opened.pieces, given.row.ids, given.notes)


def sampler(opened: Opened, text: str) -> Sampler:
    from nlplab.engine.hub import generation as writers

    network: Any = opened.encoder
    assert isinstance(opened.pieces, HubPieces)
    start = network.model.generation_config.bos_token_id or 0
    prompt = read_last(opened.pieces, text, start, network.shape.max_tokens)
    return writers.sampler(network, opened.pieces, prompt)
