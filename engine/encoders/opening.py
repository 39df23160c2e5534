"""Opening a run or a published model as one thing: a vocabulary and an encoder."""

from dataclasses import dataclass, field
from typing import Any

import torch

from nlplab.engine.checkpoint import Arrays, Checkpoint
from nlplab.engine.data.catalogue import OnProgress
from nlplab.engine.data.pieces import Pieces, pieces_from_json
from nlplab.engine.errors import InputError
from nlplab.engine.hub import files as hub
from nlplab.engine.hub.tokenizer import published_pieces
from nlplab.engine.inspect.reading import Input, read
from nlplab.engine.messages import _
from nlplab.engine.nn.devices import keeping_random_state
from nlplab.engine.nn.encoder import CAUSAL, SEQ2SEQ, Bert, Encoder, Shape
from nlplab.engine.runs.models import Model

ENCODER = "encoder."  # how its weights' names begin in a checkpoint


@dataclass(frozen=True)
class Opened:
    name: str
    pieces: Pieces
    encoder: Encoder
    meta: dict[str, Any] = field(default_factory=dict)  # a checkpoint's
    heads: Arrays = field(default_factory=dict)  # its weights outside the encoder
    published: str | None = None  # hf:NAME@REVISION, if the hub has exactly these weights

    @property
    def fills_masks(self) -> bool:
        return self.pieces.mask is not None and self.encoder.shape.fills_masks

    @property
    def writes(self) -> bool:
        """Fine-tuning makes a reader of any model."""
        return self.encoder.kind in (CAUSAL, SEQ2SEQ) and "task" not in self.meta

    @property
    def continues(self) -> bool:
        return self.writes and self.encoder.kind == CAUSAL

    @property
    def has_our_blocks(self) -> bool:
        return isinstance(self.encoder, Bert)

    def read(self, text: str, second: str | None = None) -> Input:
        return read(self.pieces, self.encoder.shape.max_tokens, text, second, prompt=self.writes)


def open_fresh(model: Model, on_progress: OnProgress | None = None) -> Opened:
    """A copy that may be trained."""
    with hub.opening(model.label), keeping_random_state():
        opened = (
            from_checkpoint(model.load(), model.label)
            if model.folder
            else _from_hub(model.name, on_progress)
        )
    opened.encoder.eval()
    return opened


def _from_hub(name: str, on_progress: OnProgress | None = None) -> Opened:
    from nlplab.engine.hub.convert import convert

    folder = hub.fetch(name, on_progress)
    encoder: Encoder | None = convert(folder)
    if encoder is None:
        from nlplab.engine.hub.wrapped import wrap

        encoder = wrap(folder)
    return Opened(name, published_pieces(folder), encoder, published=hub.pinned(name, folder))


def from_checkpoint(checkpoint: Checkpoint, name: str) -> Opened:
    meta = checkpoint.meta
    own = {
        key.removeprefix(ENCODER): torch.from_numpy(array)
        for key, array in checkpoint.weights.items()
        if key.startswith(ENCODER)
    }
    encoder: Encoder
    if "rest" in meta:  # the checkpoint leaves out what is frozen, and still on the hub
        base = _from_hub(meta["rest"])
        encoder, pieces = base.encoder, base.pieces
    elif "shape" in meta["encoder"]:
        with torch.device("meta"):
            encoder = Bert(Shape(**meta["encoder"]["shape"]))
        encoder.load_state_dict(own, assign=True)
        pieces, own = pieces_from_json(meta["pieces"]), {}
    else:
        hub.require_extra(name)
        from nlplab.engine.hub.wrapped import rebuild

        encoder, pieces = rebuild(meta["encoder"]), pieces_from_json(meta["pieces"])
    if encoder.load_state_dict(own, strict=False).unexpected_keys:
        raise InputError(_("{name} does not fit the model that it was made from.", name=name))
    heads = {k: v for k, v in checkpoint.weights.items() if not k.startswith(ENCODER)}
    return Opened(name, pieces, encoder, meta, heads)
