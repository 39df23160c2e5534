"""Google's BERT and DistilBERT in our own `Bert`: the same sums under other names.

This opens them seconds sooner than transformers would, and trains them faster. The other way
round, it lets transformers open ours.
"""

import re
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from nlplab.engine.hub.files import read_json
from nlplab.engine.hub.weights import read_weights
from nlplab.engine.nn.encoder import Bert, Shape

KINDS = ("bert", "distilbert")
# Each of our modules, with its name in BERT and in DistilBERT.
OUTSIDE = {
    "words": ("embeddings.word_embeddings",) * 2,
    "positions": ("embeddings.position_embeddings",) * 2,
    "segments": ("embeddings.token_type_embeddings",) * 2,
    "norm": ("embeddings.LayerNorm",) * 2,
    "pooler": ("pooler.dense",) * 2,
    "word_head.0": ("cls.predictions.transform.dense", "vocab_transform"),
    "word_head.2": ("cls.predictions.transform.LayerNorm", "vocab_layer_norm"),
}
IN_A_BLOCK = {
    "self_attention.layer.query": ("attention.self.query", "attention.q_lin"),
    "self_attention.layer.KEY": ("attention.self.key", "attention.k_lin"),
    "self_attention.layer.VALUE": ("attention.self.value", "attention.v_lin"),
    "self_attention.layer.output": ("attention.output.dense", "attention.out_lin"),
    "self_attention.norm": ("attention.output.LayerNorm", "sa_layer_norm"),
    "feed_forward.layer.widen": ("intermediate.dense", "ffn.lin1"),
    "feed_forward.layer.output": ("output.dense", "ffn.lin2"),
    "feed_forward.norm": ("output.LayerNorm", "output_layer_norm"),
}
BLOCKS = ("encoder.layer", "transformer.layer")
WORD_BIAS = ("cls.predictions.bias", "cls.predictions.decoder.bias", "vocab_projector.bias")
SIZES = {
    "bert": ("hidden_size", "num_attention_heads", "num_hidden_layers", "intermediate_size"),
    "distilbert": ("dim", "n_heads", "n_layers", "hidden_dim"),
}
# With any other value, it is not the plain architecture.
PLAIN = {"hidden_act": "gelu", "activation": "gelu", "position_embedding_type": "absolute"}
PLAIN_FLAGS = {"is_decoder": False, "tie_word_embeddings": True}


def convert(folder: Path) -> Bert | None:
    """None if this is some other kind of model, or lacks a part."""
    config = read_json(folder / "config.json")
    sizes = SIZES.get(config.get("model_type", ""))
    if not sizes or any(
        config.get(k, usual) != usual for k, usual in (PLAIN | PLAIN_FLAGS).items()
    ):
        return None
    if not config.keys() >= {*sizes}:
        return None
    width, heads, layers, feed_forward = (config[size] for size in sizes)
    weights = _renamed(read_weights(folder), _names(config["model_type"], layers))
    if not {"words.weight", "positions.weight"} <= weights.keys():
        return None
    shape = Shape(
        *(len(weights["words.weight"]), width, heads, layers, feed_forward),
        max_tokens=len(weights["positions.weight"]),
        segments=len(weights.setdefault("segments.weight", torch.zeros(0, width))),
        epsilon=config.get("layer_norm_eps", 1e-12),
        fills_masks={"word_bias", "word_head.0.weight"} <= weights.keys(),
    )
    with torch.device("meta"):
        bert = Bert(shape)
    for name, parameter in bert.named_parameters():
        if name.startswith(("pooler", "word_head", "word_bias")) and name not in weights:
            blank = torch.eye(width) if parameter.dim() == 2 else torch.zeros(parameter.shape)
            weights[name] = blank
    if weights.keys() != bert.state_dict().keys():
        return None
    bert.load_state_dict(weights, assign=True)
    return bert


def _names(kind: str, layers: int) -> dict[str, str]:
    """From each module's name here to its name there."""
    column = KINDS.index(kind)
    names = {ours: theirs[column] for ours, theirs in OUTSIDE.items()}
    for layer in range(layers):
        for ours, theirs in IN_A_BLOCK.items():
            names[f"stack.blocks.{layer}.{ours}"] = f"{BLOCKS[column]}.{layer}.{theirs[column]}"
    return names


def _renamed(theirs: dict[str, Tensor], names: dict[str, str]) -> dict[str, Tensor]:
    ours, our_names = {}, {their: our for our, their in names.items()}
    for name, tensor in theirs.items():
        module, _, part = re.sub(r"^(distil)?bert\.", "", name).rpartition(".")
        part = {"gamma": "weight", "beta": "bias"}.get(part, part)
        if module in our_names:
            ours[f"{our_names[module]}.{part}"] = tensor.float()
        if name in WORD_BIAS:
            ours["word_bias"] = tensor.float()
    for key in [name for name in ours if ".KEY." in name]:  # we keep keys and values in one matrix
        pair = ours.pop(key), ours.pop(key.replace("KEY", "VALUE"))
        ours[key.replace("KEY", "key_value")] = torch.cat(pair)
    return ours


def as_published(bert: Bert) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """Its config and weights as a BERT of transformers', even if it began as a DistilBERT."""
    shape, ours = bert.shape, dict(bert.state_dict())
    for name in [name for name in ours if ".key_value." in name]:
        key, value = ours.pop(name).chunk(2)
        ours |= {name.replace("key_value", "KEY"): key, name.replace("key_value", "VALUE"): value}
    if shape.segments < 2:  # it reads both texts alike: with one vector, or with none
        ours["segments.weight"] = ours["segments.weight"].sum(0).expand(2, -1)
    theirs, names = {WORD_BIAS[0]: ours.pop("word_bias")}, _names("bert", shape.layers)
    for name, tensor in ours.items():
        module, _, part = name.rpartition(".")
        body = "" if module.startswith("word_head") else "bert."
        theirs[f"{body}{names[module]}.{part}"] = tensor
    sizes = shape.width, shape.heads, shape.layers, shape.feed_forward
    config = {
        "model_type": "bert",
        **dict(zip(SIZES["bert"], sizes, strict=True)),
        "vocab_size": shape.vocabulary,
        "max_position_embeddings": shape.max_tokens,
        "type_vocab_size": max(2, shape.segments),
        "layer_norm_eps": shape.epsilon,
        "hidden_act": PLAIN["hidden_act"],
    }
    return config, theirs
