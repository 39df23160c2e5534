"""Opening a run or a published model as one thing: a vocabulary and an encoder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.data.catalogue import OnProgress
from nlplab.engine.data.pieces import Pieces, pieces_from_json
from nlplab.engine.errors import InputError, RunError
from nlplab.engine.hub import files as hub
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
        return self.encoder.kind in (CAUSAL, SEQ2SEQ)

    @property
    def has_our_blocks(self) -> bool:
        return isinstance(self.encoder, Bert)


@contextmanager
def opening(name: str) -> Iterator[None]:
    """Three libraries read a model's files, and each has its own errors for a damaged one."""
    try:
        yield
    except (InputError, RunError):
        raise
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(f"Cannot open {name}: {cause}") from error


def open_fresh(model: Model, on_progress: OnProgress | None = None) -> Opened:
    """A copy that may be trained."""
    with opening(model.label):
        opened = _from_run(model) if model.folder else _from_hub(model.name, on_progress)
    opened.encoder.eval()
    return opened


def _from_hub(name: str, on_progress: OnProgress | None = None) -> Opened:
    from nlplab.engine.hub.convert import convert, word_pieces

    folder = hub.fetch(name, on_progress)
    config = hub.read_json(folder / "config.json")
    encoder: Encoder | None = convert(folder, config)
    pieces = word_pieces(folder) if encoder else None
    if not (encoder and pieces):
        from transformers import CONFIG_MAPPING

        from nlplab.engine.hub import wrapped

        if config.get("model_type") not in CONFIG_MAPPING:
            raise InputError(
                f"transformers does not know the kind of model that {name} is, and code that "
                "comes with a model is never run."
            )
        encoder, pieces = encoder or wrapped.wrap(folder), wrapped.auto_pieces(folder)
    return Opened(name, pieces, encoder, published=hub.pinned(name, folder))


def _from_run(model: Model) -> Opened:
    checkpoint = model.load()
    meta = checkpoint.meta
    own = {
        name.removeprefix(ENCODER): torch.from_numpy(array)
        for name, array in checkpoint.weights.items()
        if name.startswith(ENCODER)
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
        hub.require_extra(model.name)
        from nlplab.engine.hub.wrapped import rebuild

        encoder, pieces = rebuild(meta["encoder"]), pieces_from_json(meta["pieces"])
    if encoder.load_state_dict(own, strict=False).unexpected_keys:
        raise InputError(f"{model.label} does not fit the model that it was made from.")
    heads = {k: v for k, v in checkpoint.weights.items() if not k.startswith(ENCODER)}
    return Opened(model.label, pieces, encoder, meta, heads)
