"""The Transformer's blocks (Vaswani et al. 2017): attention, then a feed-forward layer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from nlplab.engine.nn.attention_layer import AttentionLayer, Cache
from nlplab.engine.nn.layer_norm import LayerNorm
from nlplab.engine.nn.recorder import Recorder, inside
from nlplab.engine.versions import Replaceable

Layer = Callable[[Tensor], Tensor]  # (batch, length, width), in and out


@Replaceable
def block(x: Tensor, layers: Sequence[Layer], norms: Sequence[Layer], pre_norm: bool) -> Tensor:
    """Each layer in turn adds its result to its input: the residual connection.

    The layers are self-attention, perhaps cross-attention, and feed-forward. Each one's norm comes
    before it (pre-norm, which trains more easily) or after the sum (post-norm, the paper's).
    """
    for layer, norm in zip(layers, norms, strict=True):
        x = x + layer(norm(x)) if pre_norm else norm(x + layer(x))
    return x


def without_residuals(
    x: Tensor, layers: Sequence[Layer], norms: Sequence[Layer], pre_norm: bool
) -> Tensor:
    for layer, norm in zip(layers, norms, strict=True):
        x = layer(norm(x)) if pre_norm else norm(layer(x))
    return x


def swiglu(x: Tensor) -> Tensor:
    """The first half of the numbers are gates for the second half (Shazeer 2020)."""
    gate, value = x.chunk(2, -1)
    return nn.functional.silu(gate) * value


ACTIVATIONS: dict[str, Layer] = {
    "relu": torch.relu,
    "gelu": nn.functional.gelu,
    "gelu_tanh": partial(nn.functional.gelu, approximate="tanh"),
    "swiglu": swiglu,
}


@dataclass(frozen=True)
class BlockShape:
    width: int
    heads: int
    feed_forward: int  # its inner width; 0 removes it
    dropout: float = 0.0
    norm: str = "pre"  # pre, post or none
    residuals: bool = True
    activation: str = "relu"  # one of ACTIVATIONS
    rotary: float = 0.0  # the base of rotary positions; 0 means that the input holds the positions
    rms_norm: bool = False  # in place of layer norm: it does not take the mean away
    epsilon: float = 1e-5  # of the norms

    def new_norm(self) -> nn.Module:
        return (nn.RMSNorm if self.rms_norm else LayerNorm)(self.width, self.epsilon)


@dataclass(frozen=True)
class BlockCache:
    own: Cache = field(default_factory=Cache)  # of self-attention: it grows with every token
    cross: Cache = field(default_factory=Cache)  # of the memory: computed once


class FeedForward(nn.Module):
    def __init__(self, shape: BlockShape) -> None:
        super().__init__()
        self.activation = ACTIVATIONS[shape.activation]
        halves = 2 if self.activation is swiglu else 1
        self.widen = nn.Linear(shape.width, halves * shape.feed_forward)
        self.output = nn.Linear(shape.feed_forward, shape.width)

    def forward(self, x: Tensor, *, recorder: Recorder | None = None) -> Tensor:
        inner = self.activation(self.widen(x))
        if recorder:
            recorder.keep(inner=inner)
        narrowed: Tensor = self.output(inner)
        return narrowed


class Sublayer(nn.Module):
    """A layer and its dropout. It also owns the norm that `block` puts before or after them."""

    def __init__(self, layer: nn.Module, shape: BlockShape) -> None:
        super().__init__()
        self.layer = layer
        self.norm = nn.Identity() if shape.norm == "none" else shape.new_norm()
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, x: Tensor, *, recorder: Recorder | None = None, **context: Any) -> Tensor:
        change: Tensor = self.layer.forward(x, recorder=recorder, **context)
        if self.training:
            change = self.dropout(change)
        if recorder:
            recorder.keep(read=x, change=change)
        return change


class Block(nn.Module):
    def __init__(self, shape: BlockShape, cross: bool = False) -> None:
        super().__init__()

        def attention(rotary: float = 0.0) -> Sublayer:
            return Sublayer(AttentionLayer(shape.width, shape.heads, rotary), shape)

        self.shape = shape
        self.self_attention = attention(shape.rotary)
        self.cross_attention = attention() if cross else None
        self.feed_forward = Sublayer(FeedForward(shape), shape) if shape.feed_forward else None
        named = {
            "self": self.self_attention,
            "cross": self.cross_attention,
            "feed_forward": self.feed_forward,
        }
        self.sublayers = {name: each for name, each in named.items() if each is not None}
        self.norms = [each.norm for each in self.sublayers.values()]

    def forward(
        self,
        x: Tensor,
        mask: Tensor | None = None,
        *,
        memory: Tensor | None = None,
        memory_mask: Tensor | None = None,
        cache: BlockCache | None = None,
        recorder: Recorder | None = None,
    ) -> Tensor:
        context: dict[str, dict[str, Any]] = {
            "self": {"mask": mask, "cache": cache and cache.own},
            "cross": {"mask": memory_mask, "memory": memory, "cache": cache and cache.cross},
            "feed_forward": {},
        }
        layers = [
            partial(each.forward, recorder=inside(recorder, name), **context[name])
            for name, each in self.sublayers.items()
        ]
        connect = block if self.shape.residuals else without_residuals
        output = connect(x, layers, self.norms, self.shape.norm == "pre")
        if recorder:
            self._record_sums(x, recorder)
            recorder.keep(output=output)
        return output

    def _record_sums(self, x: Tensor, recorder: Recorder) -> None:
        """What lay between the sublayers, from the change that each one made."""
        for name, sublayer in self.sublayers.items():
            own = recorder.within(name)
            added = x + own["change"] if self.shape.residuals else own["change"]
            output = sublayer.norm(added) if self.shape.norm == "post" else added
            own.keep(input=x, added=added, output=output)
            x = output


class Stack(nn.Module):
    """Blocks, one after another. With `cross`, each also reads an encoder's output (`memory`)."""

    def __init__(self, shape: BlockShape, layers: int, cross: bool = False) -> None:
        super().__init__()
        self.shape = shape
        self.blocks = nn.ModuleList(Block(shape, cross) for _ in range(layers))
        self.norm = shape.new_norm() if shape.norm == "pre" else nn.Identity()

    def forward(
        self,
        x: Tensor,  # (batch, length, width)
        mask: Tensor | None = None,
        *,
        memory: Tensor | None = None,
        memory_mask: Tensor | None = None,
        caches: Sequence[BlockCache] | None = None,
        recorder: Recorder | None = None,
    ) -> Tensor:
        for n, each in enumerate(self.blocks):
            x = each.forward(
                x,
                mask,
                memory=memory,
                memory_mask=memory_mask,
                cache=caches[n] if caches else None,
                recorder=inside(recorder, n),
            )
        output: Tensor = self.norm(x)
        return output
