"""The network of `model.py` and its cache of keys and values, run in NumPy with trained weights.

A small model's token costs little arithmetic and many calls, and NumPy's calls are cheaper. This
writes about 2.5 times as fast, and has finished before torch could have been imported.
"""

import numpy as np

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.labs.gpt.sizes import ROTARY_BASE, Sizes
from nlplab.engine.nn.numpy_blocks import Linear, after_norm, centred, numpy_blocks, unit
from nlplab.engine.nn.softmax import Floats, softmax


class NumpyGpt:
    def __init__(self, weights: Arrays, sizes: Sizes, banned: list[int]) -> None:
        self.sizes, self.embedding = sizes, centred(weights["embedding.weight"])
        self.blocks = numpy_blocks(weights, "stack", sizes.heads)
        table = weights["unembedding.weight"].T
        self.logits = after_norm(weights, "stack.norm", Linear(table, np.zeros_like(table[0])))
        self.logits.bias[banned] = -np.inf


class NumpyDecoder:
    """Call it with the next tokens of one text. It returns the logits of the token after them."""

    def __init__(self, network: NumpyGpt) -> None:
        self.network, sizes = network, network.sizes
        self.length = 0  # tokens read
        width = sizes.width // sizes.heads
        cache = (sizes.layers, sizes.heads, sizes.context, width)
        self.keys, self.values = np.empty(cache, np.float32), np.empty(cache, np.float32)
        speeds = ROTARY_BASE ** -(np.arange(0, width, 2) / width)
        angles = np.arange(sizes.context)[:, None, None] * speeds
        self.turns = np.exp(1j * angles).astype(np.complex64)  # (positions, 1, pairs)

    def __call__(self, tokens: list[int]) -> Floats:
        x = self.network.embedding[tokens]  # (new, width)
        for layer, block in enumerate(self.network.blocks):
            x += block.own.writes(self._attention(block.own.reads(unit(x)), layer))
            block.add_feed_forward(x)
        self.length += len(tokens)
        return np.asarray(self.network.logits(unit(x[-1:]))[0])

    def _attention(self, read: Floats, layer: int) -> Floats:
        new, first, end = len(read), self.length, self.length + len(read)
        read = read.reshape(new, 3, self.network.sizes.heads, -1)
        query_and_key = read[:, :2].view(np.complex64)
        query_and_key *= self.turns[first:end, None]
        query, key, value = read.transpose(1, 2, 0, 3)  # (heads, new, width / heads) each
        keys, values = self.keys[layer, :, :end], self.values[layer, :, :end]
        keys[:, first:], values[:, first:] = key, value
        scores = query @ keys.mT  # (heads, new, end)
        if new > 1:
            scores[:, ~np.tri(new, end, first, dtype=bool)] = -np.inf
        return np.asarray((softmax(scores) @ values).swapaxes(0, 1).reshape(new, -1))
