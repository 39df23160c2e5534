"""Writing a folder that transformers loads with no code of ours. This needs no transformers."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save
from tokenizers import Tokenizer

from nlplab.engine.checkpoint import Arrays


def write_folder(
    folder: Path,
    config: dict[str, Any],
    weights: Arrays,  # under transformers' names
    tokenizer: Tokenizer,
    tokenizer_config: dict[str, Any],  # such as its special tokens
    generation_config: dict[str, Any] | None = None,
) -> None:
    folder.mkdir()
    arrays = {name: np.ascontiguousarray(array, np.float32) for name, array in weights.items()}
    (folder / "model.safetensors").write_bytes(save(arrays, {"format": "pt"}))
    (folder / "tokenizer.json").write_bytes(tokenizer.to_str().encode())
    # This class takes tokenizer.json as it is. An architecture's own class would rebuild it.
    as_it_is = {"tokenizer_class": "PreTrainedTokenizerFast", "clean_up_tokenization_spaces": False}
    files = {
        "config.json": config | {"dtype": "float32"},
        "tokenizer_config.json": as_it_is | tokenizer_config,
        "generation_config.json": generation_config,
    }
    for name, content in files.items():
        if content is not None:
            (folder / name).write_bytes(json.dumps(content, indent=2).encode())
