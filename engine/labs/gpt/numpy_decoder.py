"""The network of `model.py` and its cache of keys and values, run in NumPy with trained weights.

A small model's token costs little arithmetic and many calls, and NumPy's calls are cheaper. This
writes about 2.5 times as fast, and has finished before torch could have been imported.
"""

import numpy as np

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.labs.gpt.sizes import EPSILON, ROTARY_BASE, Sizes
from nlplab.engine.nn.softmax import Floats, softmax


class NumpyDecoder:
    """Call it with the next tokens of one text. It returns the logits of the token after them."""

    def __init__(self, weights: Arrays, sizes: Sizes, banned: list[int]) -> None:
        self.weights, self.sizes, self.banned = weights, sizes, np.array(banned, int)
        self.length = 0  # tokens read
        width = sizes.width // sizes.heads
        cache = (sizes.layers, sizes.heads, sizes.context, width)
        self.keys, self.values = np.empty(cache, np.float32), np.empty(cache, np.float32)
        speeds = ROTARY_BASE ** -(np.arange(0, width, 2) / width)
        angles = np.arange(sizes.context)[:, None, None] * speeds
        self.turns = np.exp(1j * angles).astype(np.complex64)  # (positions, 1, pairs)

    def __call__(self, tokens: list[int]) -> Floats:
        x = self.weights["embedding.weight"][tokens]  # (new, width)
        for layer in range(self.sizes.layers):
            name = f"stack.blocks.{layer}.self_attention"
            x += self._attention(self._norm(x, f"{name}.norm"), f"{name}.layer", layer)
            name = f"stack.blocks.{layer}.feed_forward"
            inner = self._linear(self._norm(x, f"{name}.norm"), f"{name}.layer.widen")
            x += self._linear(np.maximum(inner, 0), f"{name}.layer.output")
        self.length += len(tokens)
        logits: Floats = self.weights["unembedding.weight"] @ self._norm(x[-1], "stack.norm")
        logits[self.banned] = -np.inf
        return logits

    def _attention(self, x: Floats, name: str, layer: int) -> Floats:
        first, end, heads = self.length, self.length + len(x), self.sizes.heads
        query = self._linear(x, f"{name}.query").reshape(len(x), heads, -1)
        both = self._linear(x, f"{name}.key_value").reshape(len(x), 2, heads, -1)
        turns = self.turns[first:end]
        query = (query.view(np.complex64) * turns).view(np.float32)
        key = (both[:, 0].view(np.complex64) * turns).view(np.float32)
        keys, values = self.keys[layer, :, :end], self.values[layer, :, :end]
        keys[:, first:], values[:, first:] = key.swapaxes(0, 1), both[:, 1].swapaxes(0, 1)
        scores = query.swapaxes(0, 1) @ keys.mT * query.shape[-1] ** -0.5  # (heads, new, end)
        if len(x) > 1:
            scores[:, ~np.tri(len(x), end, first, dtype=bool)] = -np.inf
        mixed = softmax(scores) @ values
        return self._linear(mixed.swapaxes(0, 1).reshape(x.shape), f"{name}.output")

    def _linear(self, x: Floats, name: str) -> Floats:
        y: Floats = x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]
        return y

    def _norm(self, x: Floats, name: str) -> Floats:
        x = x - x.sum(-1, keepdims=True) / x.shape[-1]  # `mean` takes twice as long
        x /= np.sqrt(np.vecdot(x, x)[..., None] / x.shape[-1] + EPSILON)
        y: Floats = x * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]
        return y
