"""Attention as a layer: the learnt projections around it, and what a recorder is shown of it."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from nlplab.engine.nn.attention import (
    KeysAndValues,
    attention,
    cached_attention,
    multi_head_attention,
    split_heads,
)
from nlplab.engine.nn.masks import causal_mask
from nlplab.engine.nn.recorder import Recorder
from nlplab.engine.nn.rotary import rotate


@dataclass
class Cache:
    """One layer's keys and values so far, (rows, length, width) each."""

    stored: KeysAndValues | None = None

    @property
    def length(self) -> int:
        return self.stored[0].size(1) if self.stored else 0

    def keep(self, rows: Tensor) -> None:
        if self.stored is not None:
            key, value = self.stored
            self.stored = key.index_select(0, rows), value.index_select(0, rows)


class AttentionLayer(nn.Module):
    def __init__(self, width: int, heads: int, rotary: float = 0.0) -> None:
        super().__init__()
        self.heads, self.rotary = heads, rotary
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)

    def forward(
        self,
        x: Tensor,  # (batch, queries, width)
        *,
        mask: Tensor | None = None,
        memory: Tensor | None = None,  # (batch, keys, width); without it, x attends to itself
        cache: Cache | None = None,  # with it, self-attention is causal and takes no mask
        recorder: Recorder | None = None,
    ) -> Tensor:
        query = self.query(x)
        if memory is None and cache is not None:
            key, value = self._keys_and_values(x)
            query, key = self._turned(query, cache.length), self._turned(key, cache.length)
            mixed, cache.stored = cached_attention(query, key, value, cache.stored, self.heads)
            key, value = cache.stored
            if recorder:
                mask = causal_mask(key.size(1))[-x.size(1) :].to(x.device)
        else:
            key, value = self._keys_and_values(x if memory is None else memory, cache)
            query, key = self._turned(query, 0), self._turned(key, 0)
            # In beam search, the hypotheses that share a source ask it their queries together.
            query = query.view(len(key), -1, x.size(-1))
            mixed = multi_head_attention(query, key, value, mask, self.heads)
        if recorder:
            query, key, value, mixed = (
                split_heads(each, self.heads) for each in (query, key, value, mixed)
            )
            mixed = record(recorder, query, key, value, mask, mixed).transpose(1, 2)
        output: Tensor = self.output(mixed.reshape(x.shape))
        return output

    def _turned(self, x: Tensor, first: int) -> Tensor:
        if not self.rotary:
            return x
        return rotate(x.unflatten(-1, (self.heads, -1)), first, self.rotary).flatten(-2)

    def _keys_and_values(self, x: Tensor, cache: Cache | None = None) -> KeysAndValues:
        if cache is not None and cache.stored is not None:
            return cache.stored
        key, value = self.key_value(x).chunk(2, -1)
        if cache is not None:
            cache.stored = key, value
        return key, value


def record(
    recorder: Recorder,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    mixed: Tensor,
) -> Tensor:
    """Show the recorder how `attention` came to `mixed`. Returns that, less the heads now off."""
    products = query @ key.mT  # (batch, heads, queries, keys)
    if attention.is_replaced:  # mixing the rows of the identity matrix reveals its weights
        identity = torch.eye(key.size(2), device=key.device).repeat(*key.shape[:2], 1, 1)
        weights = attention(query, key, identity, mask)
    else:
        scores = products / math.sqrt(key.size(-1))
        if mask is None:
            weights = scores.softmax(-1)
        else:  # the second fill is for a query that may look nowhere
            weights = scores.masked_fill(~mask, -math.inf).softmax(-1).masked_fill(~mask, 0)
    if off := recorder.heads_off():
        heads = torch.tensor(off, device=weights.device)
        weights, mixed = weights.index_fill(1, heads, 0), mixed.index_fill(1, heads, 0)
    recorder.keep(
        query=query, key=key, value=value, products=products, weights=weights, mixed=mixed
    )
    return mixed
