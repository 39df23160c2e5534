"""Attention (Vaswani et al. 2017, section 3.2): with one head, with several, and with a cache."""

import math

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from nlplab.engine.nn.bfloat16_attention import attention_in_bfloat16
from nlplab.engine.nn.masks import causal_mask
from nlplab.engine.versions import Replaceable, sped_up_by

KeysAndValues = tuple[Tensor, Tensor]


def _fused(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    """Torch's own, which is about 1.4 times as fast."""
    if torch.is_autocast_enabled("cpu"):
        return attention_in_bfloat16(query, key, value, mask)
    return scaled_dot_product_attention(query, key, value, mask)


@sped_up_by(_fused)
def attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    """Mix the values by how well each key answers the query: all are (batch, heads, length, width).

    `mask` is True where a query may look, and every query may look somewhere.
    """
    scores = query @ key.mT / math.sqrt(key.size(-1))  # (batch, heads, queries, keys)
    if mask is not None:
        scores = scores.masked_fill(~mask, -math.inf)
    weights = scores.softmax(-1)
    return weights @ value


@Replaceable
def multi_head_attention(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, heads: int
) -> Tensor:
    """Each head attends with its own slice of the vectors, which are (batch, length, width)."""
    query, key, value = (split_heads(each, heads) for each in (query, key, value))
    mixed = attention(query, key, value, mask)  # (batch, heads, queries, width / heads)
    return mixed.transpose(1, 2).flatten(2)


def split_heads(x: Tensor, heads: int) -> Tensor:
    """(batch, length, width) -> (batch, heads, length, width / heads)"""
    batch, length, width = x.shape
    return x.reshape(batch, length, heads, width // heads).transpose(1, 2)


@Replaceable
def cached_attention(
    query: Tensor, key: Tensor, value: Tensor, cache: KeysAndValues | None, heads: int
) -> tuple[Tensor, KeysAndValues]:
    """Causal self-attention for the newest tokens only: (batch, new, width).

    An earlier token never sees a later one, so its key and value never change. `cache` holds
    those, (batch, earlier, width), or is None at first. Also returns the cache for next time.
    """
    if cache is not None:
        key, value = torch.cat([cache[0], key], 1), torch.cat([cache[1], value], 1)
    new, total = query.size(1), key.size(1)
    mask = causal_mask(total)[-new:].to(query.device) if new > 1 else None  # the last sees all
    return multi_head_attention(query, key, value, mask, heads), (key, value)
