"""GPT-2, Llama and GPT-NeoX in our own `Gpt`: the same sums under other names.

That gives them the lens, the walk through a block and heads to switch off.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from nlplab.engine.errors import InputError
from nlplab.engine.hub.files import read_json
from nlplab.engine.hub.weights import read_weights
from nlplab.engine.labs.gpt.architectures import ACTIVATIONS, NAMES, SIZES, rotary_options
from nlplab.engine.labs.gpt.model import Gpt, GptShape
from nlplab.engine.messages import _
from nlplab.engine.nn.transformer import BlockShape

Weights = dict[str, Tensor]


def convert(folder: Path) -> Gpt:
    config = read_json(folder / "config.json")
    kind = config["model_type"]
    weights = dict(_renamed(read_weights(folder), NAMES[kind]))
    if config.get("tie_word_embeddings", kind == "gpt2"):
        weights["unembedding.weight"] = weights["embedding.weight"]
    shape = _shape(config, len(weights["embedding.weight"]))
    for block in (f"stack.blocks.{layer}." for layer in range(shape.layers)):
        if kind == "gpt2":
            _gpt2(weights, block)
        elif kind == "llama":
            _llama(weights, block, shape.block)
        else:
            _neox(weights, block, shape.block)
    with torch.device("meta"):
        network = Gpt(shape)
    for name, parameter in network.named_parameters():
        if name.endswith(".bias"):  # Llama has none
            weights.setdefault(name, torch.zeros(parameter.shape))
        elif name not in weights:
            message = _("{folder} lacks some of its weights, such as those for {name}.")
            raise InputError(message.format(folder=folder, name=name))
        if parameter.ndim == 2 and not name.startswith(("embedding", "position")):
            # Stored by columns, a matrix takes one token's vector about 1.3 times as fast.
            weights[name] = weights[name].T.contiguous().T
    network.load_state_dict({name: weights[name] for name in network.state_dict()}, assign=True)
    return network.eval().requires_grad_(False)


def _shape(config: Mapping[str, Any], vocabulary: int) -> GptShape:
    kind = config["model_type"]
    width, heads, layers, context, inner, epsilon, activation = map(config.get, SIZES[kind])
    assert width and heads and layers and context and epsilon and activation
    block = BlockShape(
        width,
        heads,
        inner or 4 * width,
        activation=ACTIVATIONS[kind][activation],
        rotary=0 if kind == "gpt2" else rotary_options(config)["rope_theta"],
        rms_norm=kind == "llama",
        epsilon=epsilon,
    )
    return GptShape(vocabulary, context, layers, block)


def _renamed(theirs: Weights, names: Mapping[str, str]) -> Iterator[tuple[str, Tensor]]:
    for name, tensor in theirs.items():
        module, _, part = re.sub(r"^(transformer|model|gpt_neox)\.", "", name).rpartition(".")
        in_block = re.fullmatch(r"(?:h|layers)\.(\d+)\.(.+)", module)
        block, module = (f"stack.blocks.{in_block[1]}.", in_block[2]) if in_block else ("", module)
        if module in names:
            yield f"{block}{names[module]}.{part}", tensor.float()


def _gpt2(weights: Weights, block: str) -> None:
    """It stores its matrices transposed."""
    for name in weights:
        if name.startswith(block) and weights[name].ndim == 2:
            weights[name] = weights[name].T
    for part in ("weight", "bias"):
        query, key, value = weights.pop(f"{block}QKV.{part}").chunk(3)
        _put_attention(weights, block, part, query, key, value)


def _neox(weights: Weights, block: str, shape: BlockShape) -> None:
    """It stores each head's query, key and value together."""
    for part in ("weight", "bias"):
        if f"{block}QKV.{part}" in weights:
            by_head = weights.pop(f"{block}QKV.{part}").unflatten(0, (shape.heads, 3, -1))
            query, key, value = by_head.unbind(1)
            _put_attention(weights, block, part, _paired(query), _paired(key), value.flatten(0, 1))


def _llama(weights: Weights, block: str, shape: BlockShape) -> None:
    """Several heads may share a key and a value. Here each gets a copy."""
    for part in ("weight", "bias"):
        if f"{block}Q.{part}" in weights:
            stored = (weights.pop(f"{block}{each}.{part}") for each in "QKV")
            by_head = (each.unflatten(0, (-1, shape.width // shape.heads)) for each in stored)
            query, key, value = (e.repeat_interleave(shape.heads // len(e), 0) for e in by_head)
            _put_attention(weights, block, part, _paired(query), _paired(key), value.flatten(0, 1))
        if f"{block}GATE.{part}" in weights:
            halves = [weights.pop(f"{block}{each}.{part}") for each in ("GATE", "UP")]
            weights[f"{block}feed_forward.layer.widen.{part}"] = torch.cat(halves)


def _paired(by_head: Tensor) -> Tensor:
    """They turn number i of a head with number i + half. We turn neighbours together."""
    return torch.stack(by_head.chunk(2, 1), 2).flatten(0, 2)


def _put_attention(
    weights: Weights, block: str, part: str, query: Tensor, key: Tensor, value: Tensor
) -> None:
    weights[f"{block}self_attention.layer.query.{part}"] = query
    weights[f"{block}self_attention.layer.key_value.{part}"] = torch.cat([key, value])
