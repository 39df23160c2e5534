"""An encoder's pieces without its network, and so without torch."""

from pathlib import Path

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.pieces import Pieces, pieces_from_json
from nlplab.engine.encoders.kept_bases import find_rest
from nlplab.engine.hub.files import fetch, opening
from nlplab.engine.hub.tokenizer import published_pieces
from nlplab.engine.runs.models import Model


def pieces_of(model: Model) -> Pieces:
    with opening(model.label):
        place = model.run.checkpoint_path(model.step) if model.folder else model.name
        while isinstance(place, Path):
            meta = Checkpoint.read(place).meta
            if "pieces" in meta:
                return pieces_from_json(meta["pieces"])
            place = find_rest(meta)
        return published_pieces(fetch(place, with_weights=False))
