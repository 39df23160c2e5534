"""Multi-head attention (Vaswani et al. 2017, section 3.2)."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from nlplab.engine.nn.recorder import Recorder


def attend(
    query: Tensor, key: Tensor, value: Tensor, hidden: Tensor | None, recorder: Recorder
) -> Tensor:
    """Mix the values by how well each key answers the query.

    `hidden` is True where a query may not look, and broadcasts to (batch, heads, queries, keys).
    """
    products = query @ key.mT  # (batch, heads, queries, keys)
    scores = products / math.sqrt(key.size(-1))
    if hidden is not None:
        # The lowest finite value, not -inf: a fully hidden row must not become NaN.
        scores = scores.masked_fill(hidden, torch.finfo(scores.dtype).min)
    weights = scores.softmax(-1)
    if hidden is not None:
        weights = weights.masked_fill(hidden, 0)
    if off := recorder.heads_off():
        weights = weights.index_fill(1, torch.tensor(off, device=weights.device), 0)
    mixed = weights @ value  # (batch, heads, queries, head width)
    recorder.keep(
        query=query, key=key, value=value, products=products, weights=weights, mixed=mixed
    )
    return mixed


def causal_mask(length: int, device: torch.device | None = None) -> Tensor:
    """(queries, keys), True at the keys that come after the query."""
    return torch.ones(length, length, dtype=torch.bool, device=device).triu(1)


@dataclass
class Cache:
    """Keys and values that decoding need not compute again: (2, batch, heads, keys, head width)."""

    pairs: Tensor | None = None

    def keep(self, rows: Tensor) -> None:
        if self.pairs is not None:
            self.pairs = self.pairs.index_select(1, rows)


class MultiHeadAttention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)

    def forward(
        self,
        x: Tensor,  # (batch, queries, width)
        hidden: Tensor | None = None,
        memory: Tensor | None = None,  # (batch, keys, width); without it, x attends to itself
        cache: Cache | None = None,
        recorder: Recorder | None = None,
    ) -> Tensor:
        key, value = self._keys_and_values(x, memory, cache or Cache())
        # In beam search, the hypotheses that share a source ask it their queries together.
        query = self.query(x).view(len(key), -1, self.heads, key.size(-1)).transpose(1, 2)
        if recorder:
            mixed = attend(query, key, value, hidden, recorder)
        else:  # the same sum, fused: it never builds the weights
            allowed = None if hidden is None else ~hidden
            mixed = nn.functional.scaled_dot_product_attention(query, key, value, allowed)
        joined: Tensor = self.output(mixed.transpose(1, 2).reshape(x.shape))
        return joined

    def _keys_and_values(self, x: Tensor, memory: Tensor | None, cache: Cache) -> list[Tensor]:
        if memory is None or cache.pairs is None:
            new = self.key_value(x if memory is None else memory)
            new = new.view(*new.shape[:2], 2, self.heads, -1)
            if cache.pairs is None and new.requires_grad:
                # Splitting before transposing spares the backward pass a copy.
                return [each.transpose(1, 2) for each in new.unbind(2)]
            new = new.permute(2, 0, 3, 1, 4)
            cache.pairs = new if cache.pairs is None else torch.cat([cache.pairs, new], 3)
        return list(cache.pairs.unbind())
