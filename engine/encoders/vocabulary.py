"""An encoder's pieces without its network, and so without torch."""

from typing import Any

from nlplab.engine.data.pieces import Pieces, pieces_from_json
from nlplab.engine.hub.files import fetch, opening
from nlplab.engine.hub.tokenizer import published_pieces
from nlplab.engine.runs.models import Model


def pieces_of(model: Model) -> Pieces:
    with opening(model.label):
        meta: dict[str, Any] = model.load().meta if model.folder else {"rest": model.name}
        if "pieces" in meta:
            return pieces_from_json(meta["pieces"])
        return published_pieces(fetch(meta["rest"], with_weights=False))
