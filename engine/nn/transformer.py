"""The Transformer's blocks (Vaswani et al. 2017): attention, then a feed-forward layer.

Each of those sublayers adds its result to its input (the residual), with a layer norm either
before the sublayer (pre-norm, which trains more easily) or after the sum (post-norm, the paper's).
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from nlplab.engine.nn.attention import Cache, MultiHeadAttention
from nlplab.engine.nn.dropout import Dropout
from nlplab.engine.nn.recorder import Recorder, inside

Caches = dict[str, Cache]  # one block's, by sublayer


@dataclass(frozen=True)
class BlockShape:
    width: int
    heads: int
    feed_forward: int  # its inner width; 0 removes it
    dropout: float = 0.0
    norm: str = "pre"  # pre, post or none
    residuals: bool = True
    activation: str = "relu"  # or gelu


def sinusoids(length: int, width: int) -> Tensor:
    """(length, width): pairs of sine and cosine, each pair turning more slowly than the last."""
    speeds = 10_000 ** -(torch.arange(0, width, 2) / width)
    angles = torch.arange(length)[:, None] * speeds
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)[:, :width]


class FeedForward(nn.Module):
    def __init__(self, shape: BlockShape) -> None:
        super().__init__()
        self.widen = nn.Linear(shape.width, shape.feed_forward)
        self.activation = {"relu": torch.relu, "gelu": nn.functional.gelu}[shape.activation]
        self.output = nn.Linear(shape.feed_forward, shape.width)

    def forward(self, x: Tensor, recorder: Recorder | None = None) -> Tensor:
        inner = self.activation(self.widen(x))
        if recorder:
            recorder.keep(inner=inner)
        narrowed: Tensor = self.output(inner)
        return narrowed


class Sublayer(nn.Module):
    """A layer with its residual connection and layer norm."""

    def __init__(self, layer: nn.Module, shape: BlockShape) -> None:
        super().__init__()
        self.layer, self.shape = layer, shape
        self.norm = nn.Identity() if shape.norm == "none" else nn.LayerNorm(shape.width)
        self.dropout = Dropout(shape.dropout)

    def forward(self, x: Tensor, *arguments: Any, recorder: Recorder | None) -> Tensor:
        read = self.norm(x) if self.shape.norm == "pre" else x
        change = self.dropout(self.layer(read, *arguments, recorder=recorder))
        added = x + change if self.shape.residuals else change
        output: Tensor = self.norm(added) if self.shape.norm == "post" else added
        if recorder:
            recorder.keep(input=x, read=read, change=change, added=added, output=output)
        return output


class Block(nn.Module):
    def __init__(self, shape: BlockShape, cross: bool = False) -> None:
        super().__init__()

        def attention() -> Sublayer:
            return Sublayer(MultiHeadAttention(shape.width, shape.heads), shape)

        self.self_attention = attention()
        self.cross_attention = attention() if cross else None
        self.feed_forward = Sublayer(FeedForward(shape), shape) if shape.feed_forward else None

    def forward(
        self,
        x: Tensor,
        hidden: Tensor | None,
        memory: Tensor | None,
        memory_hidden: Tensor | None,
        caches: Caches,
        recorder: Recorder | None,
    ) -> Tensor:
        own, shared = caches.get("self"), caches.get("cross")
        x = self.self_attention.forward(x, hidden, None, own, recorder=inside(recorder, "self"))
        if self.cross_attention:
            x = self.cross_attention(
                x, memory_hidden, memory, shared, recorder=inside(recorder, "cross")
            )
        if self.feed_forward:
            x = self.feed_forward(x, recorder=inside(recorder, "feed_forward"))
        if recorder:
            recorder.keep(output=x)
        return x


class Stack(nn.Module):
    """An encoder or, with `cross`, a decoder that also reads the encoder's output (`memory`)."""

    def __init__(self, shape: BlockShape, layers: int, cross: bool = False) -> None:
        super().__init__()
        self.shape = shape
        self.blocks = nn.ModuleList(Block(shape, cross) for _ in range(layers))
        self.norm = nn.LayerNorm(shape.width) if shape.norm == "pre" else nn.Identity()

    def forward(
        self,
        x: Tensor,  # (batch, length, width)
        hidden: Tensor | None = None,  # for padding: (batch, 1, 1, length), True at the padding
        memory: Tensor | None = None,
        memory_hidden: Tensor | None = None,
        caches: list[Caches] | None = None,
        recorder: Recorder | None = None,
    ) -> Tensor:
        for layer, block in enumerate(self.blocks):
            own = caches[layer] if caches else {}
            x = block(x, hidden, memory, memory_hidden, own, inside(recorder, layer))
        output: Tensor = self.norm(x)
        return output
