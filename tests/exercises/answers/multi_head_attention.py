import torch
import torch.nn.functional as F


def _attend(q, k, v, mask, width=None):
    scores = q @ k.transpose(-1, -2) / (width or q.shape[-1]) ** 0.5
    return (scores if mask is None else scores.masked_fill(~mask, -1e9)).softmax(-1) @ v


def right_head_by_head(query, key, value, mask, heads):
    if mask is not None:
        mask = mask.expand(len(query), heads, query.shape[1], key.shape[1])
    slices = zip(*(each.chunk(heads, 2) for each in (query, key, value)), strict=True)
    return torch.cat(
        [_attend(*own, None if mask is None else mask[:, h]) for h, own in enumerate(slices)], 2
    )


def right_by_einsum(query, key, value, mask, heads):
    q, k, v = (each.double().unflatten(2, (heads, -1)) for each in (query, key, value))
    scores = torch.einsum("bqhd,bkhd->bhqk", q, k) / q.shape[-1] ** 0.5
    if mask is not None:
        scores = scores + mask.double().log()
    return torch.einsum("bhqk,bkhd->bqhd", scores.softmax(3), v).reshape(query.shape)


def _split(heads, *tensors):
    return [x.view(len(x), x.shape[1], heads, -1).permute(0, 2, 1, 3) for x in tensors]


def right_by_the_library(query, key, value, mask, heads):
    mixed = F.scaled_dot_product_attention(*_split(heads, query, key, value), attn_mask=mask)
    return mixed.transpose(1, 2).contiguous().view(query.shape)


def wrong_split_without_transpose(query, key, value, mask, heads):
    q, k, v = (x.view(len(x), heads, -1, x.shape[2] // heads) for x in (query, key, value))
    return _attend(q, k, v, mask).view(query.shape)


def wrong_joined_without_transpose(query, key, value, mask, heads):
    return _attend(*_split(heads, query, key, value), mask).reshape(query.shape)


def wrong_scaled_by_wrong_width(query, key, value, mask, heads):
    mixed = _attend(*_split(heads, query, key, value), mask, query.shape[2])
    return mixed.transpose(1, 2).reshape(query.shape)
