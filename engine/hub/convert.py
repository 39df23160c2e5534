"""Google's BERT and DistilBERT in our own `Bert`: the same sums under other names.

This opens them seconds sooner than transformers would, and trains them faster.
"""

import re
from pathlib import Path

import torch
from torch import Tensor

from nlplab.engine.hub.files import read_json
from nlplab.engine.hub.weights import read_weights
from nlplab.engine.nn.encoder import Bert, Shape

LAYER = r"(?:encoder|transformer)\.layer\.(\d+)\."
ATTENTION, FEED_FORWARD = r"stack.blocks.\1.self_attention.", r"stack.blocks.\1.feed_forward."
NAMES = {
    "embeddings.word_embeddings": "words",
    "embeddings.position_embeddings": "positions",
    "embeddings.token_type_embeddings": "segments",
    "embeddings.LayerNorm": "norm",
    LAYER + "attention.(self.query|q_lin)": ATTENTION + "layer.query",
    LAYER + "attention.(self.key|k_lin)": ATTENTION + "layer.KEY",
    LAYER + "attention.(self.value|v_lin)": ATTENTION + "layer.VALUE",
    LAYER + "attention.(output.dense|out_lin)": ATTENTION + "layer.output",
    LAYER + "(attention.output.LayerNorm|sa_layer_norm)": ATTENTION + "norm",
    LAYER + "(intermediate.dense|ffn.lin1)": FEED_FORWARD + "layer.widen",
    LAYER + "(output.dense|ffn.lin2)": FEED_FORWARD + "layer.output",
    LAYER + "(output.LayerNorm|output_layer_norm)": FEED_FORWARD + "norm",
    "pooler.dense": "pooler",
    "cls.predictions.transform.dense|vocab_transform": "word_head.0",
    "cls.predictions.transform.LayerNorm|vocab_layer_norm": "word_head.2",
}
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
    weights = _renamed(read_weights(folder))
    if not ({"words.weight", "positions.weight"} <= weights.keys() and config.keys() >= {*sizes}):
        return None
    width, heads, layers, feed_forward = (config[size] for size in sizes)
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


def _renamed(theirs: dict[str, Tensor]) -> dict[str, Tensor]:
    ours = {}
    for name, tensor in theirs.items():
        module, _, part = re.sub(r"^(distil)?bert\.", "", name).rpartition(".")
        part = {"gamma": "weight", "beta": "bias"}.get(part, part)
        for pattern, target in NAMES.items():
            if match := re.fullmatch(pattern, module):
                ours[f"{match.expand(target)}.{part}"] = tensor.float()
        if name in WORD_BIAS:
            ours["word_bias"] = tensor.float()
    for key in [name for name in ours if ".KEY." in name]:  # we keep keys and values in one matrix
        pair = ours.pop(key), ours.pop(key.replace("KEY", "VALUE"))
        ours[key.replace("KEY", "key_value")] = torch.cat(pair)
    return ours
