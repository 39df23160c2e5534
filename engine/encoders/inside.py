"""What `attend`, `tokenize` and `translate` ask of this lab's models."""

import re
from dataclasses import dataclass

import torch

from nlplab.engine.data.language import is_dna, split_pair
from nlplab.engine.data.pieces import HubPieces, OwnPieces, Row, Span
from nlplab.engine.data.subwords import Subwords
from nlplab.engine.data.tokens import Tokens
from nlplab.engine.decoding.trace import Generation
from nlplab.engine.encoders.opening import Opened, open_shared
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.attention_map import Attention, AttentionMap
from nlplab.engine.labs.finetune.tasks import make_task
from nlplab.engine.nn.attention import causal_mask
from nlplab.engine.nn.encoder import CAUSAL, SEQ2SEQ, Batch
from nlplab.engine.runs.models import Model

MAX_VIEWED = 512  # tokens: a map of BERT-base's heads is 150 MB then
TYPED_MASK = re.compile(r"(?i)\[mask\]|<mask>")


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
    if pieces.mask is not None:
        mask = pieces.piece(pieces.mask)
        text, second = (TYPED_MASK.sub(lambda _: mask, each or "") for each in (text, second))
    texts = [each for each in ((text, second) if second else split_pair(text)) if each.strip()]
    splits = pieces.split(texts)
    if not any(split.ids for split in splits):
        raise InputError("The text is empty.")
    limit = min(MAX_VIEWED, opened.encoder.shape.max_tokens)
    room, lengths = layout.room(limit, len(texts) > 1), [len(split.ids) for split in splits]
    kept = [min(lengths[0], max(room // 2, room - sum(lengths[1:])))]
    kept += [min(length, room - kept[0]) for length in lengths[1:]]
    notes = pieces.misfit(texts)
    if kept != lengths:
        total = limit - room + sum(lengths)
        notes.append(f"The text has {total:,} tokens, and was cut to the limit of {limit:,}.")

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


def writes(model: Model) -> bool:
    return model.folder is None and open_shared(model).encoder.kind in (CAUSAL, SEQ2SEQ)


@torch.no_grad()
def attention(model: Model, text: str, second: str | None = None) -> Attention:
    opened = open_shared(model)
    given = read(opened, _spelt(opened, text), second)
    if writes(model) and opened.encoder.kind == SEQ2SEQ:
        from nlplab.engine.hub.generation import translating

        return translating(opened.encoder, _generation(opened, given), given.row.ids, given.tokens)
    weights = opened.encoder.inspect(Batch.of([given.row]))[1][:, 0].numpy()
    kind, hidden = "encoder", None
    if opened.encoder.kind == CAUSAL:
        kind, hidden = "decoder", causal_mask(len(given.row.ids)).numpy()
    seen = AttentionMap(kind, given.tokens, given.tokens, weights, hidden)
    return Attention([seen], notes=given.notes)


def _spelt(opened: Opened, text: str) -> str:
    """A model that was fine-tuned on DNA reads each base as a word."""
    if "task" in opened.meta and is_dna([text]):
        return make_task(**opened.meta["task"]).spell(text)
    return text


def generation(model: Model, text: str) -> Generation:
    if not writes(model):
        raise InputError(
            f"{model.name} reads text but does not write it. Models that do: "
            "hf:distilbert/distilgpt2, hf:google-t5/t5-small."
        )
    opened = open_shared(model)
    return _generation(opened, read(opened, text))


def _generation(opened: Opened, given: Input) -> Generation:
    from nlplab.engine.hub import generation as writers

    assert isinstance(opened.pieces, HubPieces)
    return writers.generation(opened.encoder, opened.pieces, given.row.ids, given.notes)


def tokenize(model: Model, text: str) -> list[tuple[int, str]]:
    pieces = open_shared(model).pieces
    return [(index, pieces.piece(index)) for index in pieces.ids([text])[0]]


def subwords(model: Model) -> Subwords | None:
    pieces = open_shared(model).pieces
    return pieces.subwords if isinstance(pieces, OwnPieces) else None
