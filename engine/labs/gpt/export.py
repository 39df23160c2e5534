"""`runs export --format hf`: our GPT is transformers' GPT-NeoX, with its sublayers in turn."""

import re
from pathlib import Path

import numpy as np

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.hub.export import write_folder
from nlplab.engine.labs.gpt.answers import OpenGpt
from nlplab.engine.labs.gpt.architectures import CLASSES, NAMES, SIZES
from nlplab.engine.labs.gpt.vocabulary import END
from nlplab.engine.models import open_model
from nlplab.engine.nn.devices import weights_of
from nlplab.engine.runs.models import Model

KIND = "gpt_neox"


def write_hf(model: Model, target: Path) -> None:
    opened = open_model(model, OpenGpt)
    shape, vocabulary = opened.network.shape, opened.vocabulary
    block = shape.block
    sizes = (block.width, block.heads, shape.layers, shape.context, block.feed_forward)
    tokens = {"bos_token_id": vocabulary.start, "eos_token_id": vocabulary.end}
    config = {
        "model_type": KIND,
        "architectures": [CLASSES[KIND]],
        "vocab_size": shape.vocabulary,
        **dict(zip(SIZES[KIND], (*sizes, block.epsilon, block.activation), strict=True)),
        "rotary_pct": 1.0,
        "rotary_emb_base": block.rotary,
        "use_parallel_residual": False,
        "tie_word_embeddings": False,
        **tokens,
    }
    write_folder(
        target,
        config,
        _their_weights(weights_of(opened.network), block.heads),
        vocabulary.pieces.tokenizer,
        {
            "eos_token": END,
            "pad_token": END,
            "model_max_length": shape.context,
            "model_input_names": ["input_ids", "attention_mask"],
        },
        tokens | {"suppress_tokens": list(vocabulary.unseen) or None},
    )


def _their_weights(ours: Arrays, heads: int) -> Arrays:
    """The other way round from `published.py`."""
    for name in [name for name in ours if ".query." in name]:
        stacked = np.concatenate([ours.pop(name), ours.pop(name.replace("query", "key_value"))])
        query, key, value = stacked.reshape(3, heads, -1, *stacked.shape[1:])
        unpaired = [np.concatenate([each[:, 0::2], each[:, 1::2]], 1) for each in (query, key)]
        by_head = np.stack([*unpaired, value], 1)
        ours[name.replace("self_attention.layer.query", "QKV")] = by_head.reshape(stacked.shape)
    names, theirs = {our: their for their, our in NAMES[KIND].items()}, {}
    for name, array in ours.items():
        parts = re.fullmatch(r"(?:stack\.blocks\.(\d+)\.)?(.+)\.(\w+)", name)
        assert parts
        layer, module, part = parts.groups()
        within = f"{KIND}.layers.{layer}." if layer else f"{KIND}."
        theirs[f"{'' if module == 'unembedding' else within}{names[module]}.{part}"] = array
    return theirs
