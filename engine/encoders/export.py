"""Writing any encoder, with its pieces, as a folder that transformers loads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from torch import Tensor

from nlplab.engine.data.pieces import SPECIALS, HubPieces, Pieces
from nlplab.engine.hub.export import write_folder

ROLES = ("pad", "unk", "cls", "sep", "mask")  # of BERT's special tokens


def write_encoder(
    folder: Path,
    config: dict[str, Any],
    weights: Mapping[str, Tensor],
    pieces: Pieces,
    tokenizer: Tokenizer,
    max_tokens: int,
) -> None:
    tokens = _special_tokens(pieces, tokenizer, config.get("pad_token_id"))
    segments = ["token_type_ids"] if config.get("type_vocab_size", 0) > 1 else []
    options = {
        **{f"{role}_token": token for role, token in tokens.items()},
        "model_max_length": max_tokens,
        "model_input_names": ["input_ids", *segments, "attention_mask"],
    }
    padding = {"pad_token_id": tokenizer.token_to_id(tokens["pad"])} if "pad" in tokens else {}
    arrays = {name: tensor.detach().numpy() for name, tensor in weights.items()}
    write_folder(folder, config | padding, arrays, tokenizer, options)


def _special_tokens(pieces: Pieces, tokenizer: Tokenizer, pad: int | None) -> dict[str, str]:
    named = zip(ROLES, SPECIALS, strict=True)
    tokens = {role: name for role, name in named if tokenizer.token_to_id(name) in pieces.specials}
    if isinstance(pieces, HubPieces):
        layout = pieces.layout
        padding = [] if pad is None else [pad]
        places = {"cls": layout.before[:1], "sep": layout.after[-1:], "pad": padding}
        for role, ids in places.items():
            if ids and ids[0] in pieces.specials:
                tokens.setdefault(role, str(tokenizer.id_to_token(ids[0])))
        tokens |= pieces.roles
        if "eos" in tokens:  # GPT-2 has nothing else to pad with
            tokens.setdefault("pad", tokens["eos"])
    return tokens
