"""An encoder at work on one input."""

import re
from dataclasses import dataclass

import numpy as np
import torch

from nlplab.engine.data.language import half_width, split_pair
from nlplab.engine.data.lines import MAX_VIEWED
from nlplab.engine.data.pieces import HubPieces, Row, Span
from nlplab.engine.data.tokens import Tokens
from nlplab.engine.decoding.trace import Generation
from nlplab.engine.encoders.opening import Opened
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.attention_map import Attention, AttentionMap
from nlplab.engine.inspect.protocols import Heads
from nlplab.engine.inspect.recorded import Observed, recorder_without
from nlplab.engine.nn.encoder import CAUSAL, SEQ2SEQ, Batch, Bert
from nlplab.engine.nn.recorder import inside

MAX_TOKENS = 512  # in a view: a map of BERT-base's heads is 150 MB then
TYPED_MASK = re.compile(r"(?i)[\[［【][mｍ][aａ][sｓ][kｋ][\]］】]|<mask>")


@dataclass(frozen=True)
class Input:
    row: Row
    tokens: Tokens
    text: str  # both texts, as the model was given them
    spans: list[Span | None]  # each token's characters in `text`; None for [CLS] and [SEP]
    notes: list[str]


def read(opened: Opened, text: str, second: str | None = None) -> Input:
    """One text, or two: given apart, or with [SEP] or || between them."""
    pieces, layout = opened.pieces, opened.pieces.layout
    whole = [each for each in ((text, second) if second else split_pair(text)) if each.strip()]
    texts = [each[:MAX_VIEWED] for each in whole]
    unread = texts != whole
    if pieces.mask is not None:
        mask = pieces.piece(pieces.mask)
        texts = [TYPED_MASK.sub(lambda _: mask, each) for each in texts]
    # A model that continues a text must see it as it is.
    folded = texts if opened.writes else list(map(half_width, texts))
    splits = pieces.split(folded)
    if not any(split.ids for split in splits):
        raise InputError("The text is empty.")
    limit = min(MAX_TOKENS, opened.encoder.shape.max_tokens)
    room, lengths = layout.room(limit, len(texts) > 1), [len(split.ids) for split in splits]
    kept = [min(lengths[0], max(room // 2, room - sum(lengths[1:])))]
    kept += [min(length, room - kept[0]) for length in lengths[1:]]
    notes = pieces.misfit(folded)
    if kept != lengths:
        total = f"{'over ' if unread else ''}{limit - room + sum(lengths):,}"
        notes.append(f"The text has {total} tokens, and was cut to the limit of {limit:,}.")
    elif unread:
        notes.append(f"The text was cut to the limit of {MAX_VIEWED:,} characters.")

    tokens = Tokens.single(*map(pieces.piece, layout.before))
    spans: list[Span | None] = [None] * len(layout.before)
    closings = [layout.between, layout.after][-len(texts) :]
    shift = 0
    for each, split, count, closing in zip(texts, splits, kept, closings, strict=True):
        own = Tokens.of(each, [*map(pieces.piece, split.ids[:count])], split.spans[:count])
        tokens += own + Tokens.single(*map(pieces.piece, closing))
        spans += [(a + shift, b + shift) for a, b in split.spans[:count]] + [None] * len(closing)
        shift += len(each) + 1
    row = layout.row(*(split.ids[:count] for split, count in zip(splits, kept, strict=True)))
    return Input(row, tokens, " ".join(texts), spans, notes)


@torch.no_grad()
def observe(opened: Opened, given: Input, off: Heads) -> Observed:
    bert, recorder = opened.encoder, recorder_without(off)
    assert isinstance(bert, Bert)
    bert.stack(bert.embed(Batch.of([given.row])), recorder=inside(recorder, "encoder"))
    sides = {"encoder": (given.tokens, given.tokens)}
    return Observed(recorder, sides, bert.stack.shape, notes=given.notes)


@torch.no_grad()
def reported_attention(opened: Opened, given: Input) -> Attention:
    """Of a model that transformers runs."""
    if opened.encoder.kind == SEQ2SEQ and not opened.meta:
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
