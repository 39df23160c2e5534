import math

import numpy as np
import torch
import torch.nn.functional as F


def right_by_loops(query, key, value, mask):
    batch, heads, queries, width = query.shape
    allowed = torch.broadcast_to(
        torch.tensor(True) if mask is None else mask, (batch, heads, queries, key.shape[2])
    )
    result = torch.zeros(batch, heads, queries, value.shape[3], dtype=torch.float64)
    for b, h, q in np.ndindex(batch, heads, queries):
        keys = [k for k in range(key.shape[2]) if allowed[b, h, q, k]]
        scores = [float(query[b, h, q].double() @ key[b, h, k].double()) / width**0.5 for k in keys]
        powers = [math.exp(score - max(scores)) for score in scores]
        for k, power in zip(keys, powers, strict=True):
            result[b, h, q] += power / sum(powers) * value[b, h, k]
    return result


def right_by_einsum_and_addition(q, k, v, mask=None):
    scores = torch.einsum("bhqd,bhkd->bhqk", q * q.shape[-1] ** -0.5, k)
    if mask is not None:
        scores += (1.0 - mask.float()) * -1e9
    return torch.einsum("bhqk,bhkd->bhqd", F.softmax(scores, dim=-1), v)


def right_by_where(q, k, v, mask):
    root = q.shape[-1] ** 0.25
    scores = (q / root) @ (k / root).transpose(-1, -2)
    if mask is not None:
        scores = torch.where(mask, scores, torch.finfo(scores.dtype).min)
    return (scores - scores.logsumexp(-1, keepdim=True)).exp() @ v


def _attend(q, k, v, mask, hide=None, divisor=None, axis=-1):
    scores = torch.matmul(q, k.transpose(-2, -1)) / (divisor or math.sqrt(q.size(-1)))
    if mask is not None:
        scores = hide(scores) if hide else scores.masked_fill(mask == 0, -1e9)
    return torch.matmul(torch.softmax(scores, axis), v)


def wrong_no_scaling(q, k, v, mask):
    return _attend(q, k, v, mask, divisor=1)


def wrong_scaled_by_wrong_width(q, k, v, mask):
    return _attend(q, k, v, mask, divisor=v.shape[-1] ** 0.5)


def wrong_mask_inverted(q, k, v, mask):
    return _attend(q, k, v, mask, lambda s: s.masked_fill(mask, torch.finfo(s.dtype).min))


def wrong_mask_inverted__infinite(q, k, v, mask):
    return _attend(q, k, v, mask, lambda s: torch.where(mask, float("-inf"), s))


def wrong_mask_multiplied(q, k, v, mask):
    return _attend(q, k, v, mask, lambda s: s * mask)


def wrong_mask_ignored(q, k, v, mask):
    return _attend(q, k, v, mask, lambda s: (s.masked_fill(~mask, -1e9), s)[1])


def wrong_wrong_axis(q, k, v, mask):
    return _attend(q, k, v, mask, axis=-2)


def wrong_overflow(q, k, v, mask):
    powers = torch.exp(q @ k.mT / math.sqrt(q.size(-1)))
    if mask is not None:
        powers = powers * mask
    return powers / powers.sum(-1, keepdim=True) @ v


def wrong_unnamed__borrowed(q, k, v, mask):
    return F.scaled_dot_product_attention(q, k, v, mask)
