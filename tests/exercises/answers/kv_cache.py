import torch
import torch.nn.functional as F


def _all(key, value, cache):
    return (
        (torch.cat((cache[0], key), 1), torch.cat((cache[1], value), 1)) if cache else (key, value)
    )


def _attend(query, keys, values, heads, **mask):
    split = (x.unflatten(-1, (heads, -1)).transpose(1, 2) for x in (query, keys, values))
    return F.scaled_dot_product_attention(*split, **mask).transpose(1, 2).flatten(2)


def right_by_a_diagonal(query, key, value, cache, heads):
    keys, values = _all(key, value, cache)
    new, total = query.shape[1], keys.shape[1]
    mask = torch.full((new, total), -1e9).triu(total - new + 1)
    return _attend(query, keys, values, heads, attn_mask=mask), (keys, values)


def right_token_by_token(query, key, value, cache, heads):
    rows = []
    for n in range(query.shape[1]):
        cache = _all(key[:, n : n + 1], value[:, n : n + 1], cache)
        rows.append(_attend(query[:, n : n + 1], *cache, heads))
    return [torch.cat(rows, 1), list(cache)]


def right_by_the_whole_text(query, key, value, cache, heads):
    keys, values = (each.double() for each in _all(key, value, cache))
    queries = F.pad(query.double(), (0, 0, keys.shape[1] - query.shape[1], 0))
    mixed = _attend(queries, keys, values, heads, is_causal=True)
    return mixed[:, -query.shape[1] :], (keys, values)


def wrong_mask_not_shifted(query, key, value, cache, heads):
    cache = _all(key, value, cache)
    return _attend(query, *cache, heads, is_causal=True), cache


def wrong_sees_the_future(query, key, value, cache, heads):
    both = _all(key, value, cache)
    return _attend(query, *both, heads, is_causal=cache is None), both


def wrong_cache_not_extended(query, key, value, cache, heads):
    return right_by_a_diagonal(query, key, value, cache, heads)[0], (key, value)
