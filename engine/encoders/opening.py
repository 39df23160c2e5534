"""Opening a run or a published model as one thing: a vocabulary and an encoder."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from nlplab.engine.checkpoint import Arrays, Checkpoint
from nlplab.engine.data.catalogue import OnProgress
from nlplab.engine.data.pieces import Pieces, pieces_from_json
from nlplab.engine.encoders.kept_bases import find_rest
from nlplab.engine.errors import InputError
from nlplab.engine.hub import files as hub
from nlplab.engine.hub.tokenizer import published_pieces
from nlplab.engine.inspect.reading import Input, read
from nlplab.engine.messages import _
from nlplab.engine.nn.devices import keeping_random_state
from nlplab.engine.nn.encoder import CAUSAL, SEQ2SEQ, Bert, Encoder, Shape
from nlplab.engine.nn.lora import add_adapters, merge_adapters
from nlplab.engine.runs.models import Model

ENCODER = "encoder."  # how its weights' names begin in a checkpoint
REST = ("rest", "fingerprint")  # the keys by which a checkpoint names its base


@dataclass(frozen=True)
class Opened:
    name: str
    pieces: Pieces
    encoder: Encoder
    meta: dict[str, Any] = field(default_factory=dict)  # a checkpoint's
    heads: Arrays = field(default_factory=dict)  # its weights outside the encoder
    # What a checkpoint may say in place of these weights, if they are kept elsewhere.
    rest: dict[str, str] = field(default_factory=dict)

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

    def to_json(self) -> dict[str, Any]:
        """What a checkpoint with all the weights needs beside them."""
        return {"encoder": self.encoder.to_json(), "pieces": self.pieces.to_json()}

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
        merge_adapters(opened.encoder)
    opened.encoder.eval()
    return replace(opened, rest={}) if model.folder else opened  # a run has changed its base


def _from_hub(name: str, on_progress: OnProgress | None = None) -> Opened:
    from nlplab.engine.hub.convert import convert

    folder = hub.fetch(name, on_progress)
    encoder: Encoder | None = convert(folder)
    if encoder is None:
        from nlplab.engine.hub.wrapped import wrap

        encoder = wrap(folder)
    pinned = hub.pinned(name, folder)
    return Opened(name, published_pieces(folder), encoder, rest={"rest": pinned} if pinned else {})


def open_rest(meta: dict[str, Any], name: str) -> Opened:
    """The base of a checkpoint that leaves out what is frozen."""
    place = find_rest(meta)
    if isinstance(place, Path):
        base = from_checkpoint(Checkpoint.read(place), name)
        merge_adapters(base.encoder)
    else:
        base = _from_hub(place)
    return replace(base, rest={key: meta[key] for key in REST if key in meta})


def from_checkpoint(checkpoint: Checkpoint, name: str) -> Opened:
    """Any adapters are still beside the weights, so that their training can go on."""
    meta = checkpoint.meta
    own = {
        key.removeprefix(ENCODER): torch.from_numpy(array)
        for key, array in checkpoint.weights.items()
        if key.startswith(ENCODER)
    }
    if "rest" in meta:
        base = open_rest(meta, name)
    else:
        base = Opened(name, pieces_from_json(meta["pieces"]), _unloaded(meta["encoder"], name))
    for key, tensor in own.items():
        if key.endswith(".adapter_down"):
            add_adapters(base.encoder, [key.removesuffix(".adapter_down")], rank=len(tensor))
    is_empty = base.encoder.word_table().weight.is_meta
    if base.encoder.load_state_dict(own, strict=is_empty, assign=is_empty).unexpected_keys:
        raise InputError(_("{name} does not fit the model that it was made from.", name=name))
    heads = {k: v for k, v in checkpoint.weights.items() if not k.startswith(ENCODER)}
    return replace(base, name=name, meta=meta, heads=heads)


def _unloaded(stored: dict[str, Any], name: str) -> Encoder:
    if "shape" in stored:
        with torch.device("meta"):
            return Bert(Shape(**stored["shape"]))
    hub.require_extra(name)
    from nlplab.engine.hub.wrapped import rebuild

    return rebuild(stored)


def whole_checkpoint(model: Model) -> Checkpoint:
    """With the weights that it leaves to its base, so that it needs nothing else."""
    checkpoint = model.load()
    if "rest" not in checkpoint.meta:
        return checkpoint
    with hub.opening(model.label), keeping_random_state():
        opened = from_checkpoint(checkpoint, model.label)
    weights = {
        ENCODER + key: each.detach().numpy() for key, each in opened.encoder.named_parameters()
    }
    meta = {key: value for key, value in checkpoint.meta.items() if key not in REST}
    return replace(checkpoint, weights=weights | opened.heads, meta=meta | opened.to_json())
