"""The network of `transformer.py`, run in NumPy with trained weights.

A small model's step costs little arithmetic and many calls, and NumPy's calls are cheaper. This
has also translated hundreds of lines before torch could have been imported.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.data.batching import Indices
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.vocabulary import BEGIN, END, PAD, Ids, Vocabulary, padded_ids
from nlplab.engine.nn.numpy_blocks import (
    Linear,
    NumpyBlock,
    OutputLayer,
    after_norm,
    centred,
    count_blocks,
    numpy_blocks,
    unit,
)
from nlplab.engine.nn.softmax import Floats

Seen = dict[str, list[Floats]]  # by kind, each layer's weights: (batch, heads, queries, keys)


def fits(weights: Arrays, settings: TranslatorSettings, vocabulary: Vocabulary) -> bool:
    """Whether these are the weights of a whole pre-norm Transformer of just those sizes."""
    width = settings.width
    shapes = {
        "source_embedding": (len(vocabulary.source), width),
        "target_embedding": (len(vocabulary.target), width),
        "encoder.blocks.0.feed_forward.layer.widen.weight": (settings.feed_forward, width),
        "encoder.norm.bias": (width,),
    }
    return (
        (settings.arch, settings.norm, settings.residuals) == ("transformer", "pre", True)
        and all(np.shape(weights.get(name, ())) == shape for name, shape in shapes.items())
        and count_blocks(weights, "encoder") == settings.encoder_layers
        and count_blocks(weights, "decoder") == settings.decoder_layers
    )


class NumpyTransformer:
    def __init__(self, weights: Arrays, settings: TranslatorSettings) -> None:
        self.settings, self.heads = settings, settings.heads
        self.source_embedding, self.target_embedding = (
            centred(weights[f"{side}_embedding"]) * settings.width**0.5
            for side in ("source", "target")
        )
        self.encoder = numpy_blocks(weights, "encoder", self.heads)
        self.decoder = numpy_blocks(weights, "decoder", self.heads, encoder="encoder")
        tied = Linear(weights["target_embedding"].T, weights["output_bias"])
        self.output = OutputLayer(after_norm(weights, "decoder.norm", tied))

    def embed(self, tokens: Indices, table: Floats, first: int = 0) -> Floats:
        """(batch, length) -> (batch × length, width)"""
        x, end = table[tokens], first + tokens.shape[1]
        if self.settings.positions:
            x += _sinusoids(2 ** end.bit_length(), self.settings.width)[first:end]
        return x.reshape(tokens.size, -1)

    @np.errstate(all="ignore")  # as in torch, numbers that overflow do so quietly
    def encode(
        self, source: Indices, mask: Floats | None, seen: Seen | None = None
    ) -> list[Floats]:
        """Each decoder block's keys and values: (batch, length, 2 width)."""
        x = self.embed(source, self.source_embedding)
        for block in self.encoder:
            weights = self._add_self_attention(block, x, len(source), mask)
            block.add_feed_forward(x)
            if seen is not None:
                seen["encoder"].append(weights)
        x = unit(x)
        return [each.memory(x).reshape(*source.shape, -1) for each in self.decoder if each.memory]

    @np.errstate(all="ignore")
    def states(self, source: Indices, inputs: Indices, seen: Seen | None = None) -> Floats:
        """Under teacher forcing: (batch × length, width), for the output layer."""
        source_mask, (batch, length) = _padding_mask(source), inputs.shape
        memories = self.encode(source, source_mask, seen)
        x = self.embed(inputs, self.target_embedding)
        causal = _as_scores(np.tri(length, dtype=bool).T[:, None, None])
        mask = causal if self.settings.causal_mask else _padding_mask(inputs)
        for block, memory in zip(self.decoder, memories, strict=True):
            assert block.cross
            own_weights = self._add_self_attention(block, x, batch, mask)
            query = block.cross.reads(unit(x)).reshape(batch, length, -1)
            mixed, cross_weights = attend(query, memory, source_mask, self.heads)
            x += block.cross.writes(mixed)
            block.add_feed_forward(x)
            if seen is not None:
                seen["decoder"].append(own_weights)
                seen["cross"].append(cross_weights)
        return unit(x)

    @np.errstate(all="ignore")
    def forced(self, sources: Sequence[Ids], targets: Sequence[Ids]) -> Floats:
        """As `Network.forced`."""
        inputs = padded_ids([[BEGIN, *target[:-1]] for target in targets])
        states = self.states(padded_ids(sources), inputs)
        return self.output.log_probabilities(states[padded_ids(targets).ravel() != PAD])

    def _add_self_attention(
        self, block: NumpyBlock, x: Floats, batch: int, mask: Floats | None
    ) -> Floats:
        width = x.shape[1]
        read = block.own.reads(unit(x)).reshape(batch, -1, 3 * width)
        mixed, weights = attend(read[..., :width], read[..., width:], mask, self.heads)
        x += block.own.writes(mixed)
        return weights


class NumpyDecoder:
    """Beam search's `Decoder`. The hypotheses of one sentence ask its source together."""

    end = END

    def __init__(self, network: NumpyTransformer, source: Indices) -> None:
        self.network, self.length = network, 0
        self.mask = _padding_mask(source)
        self.memories = network.encode(source, self.mask)
        self.rows = self.sentences = np.arange(len(source))  # each row's parent, and its source
        empty = np.empty((0, len(source), 2 * network.settings.width), np.float32)
        self.caches: list[Floats] = [empty] * len(network.decoder)  # (length, rows, 2 width)
        self.places, self.most = self.rows, 1

    def step(self, tokens: Indices | None) -> Floats:
        network, newest = self.network, np.full_like(self.rows, BEGIN) if tokens is None else tokens
        x = network.embed(newest[:, None], network.target_embedding, self.length)
        width = x.shape[1]
        for n, block in enumerate(network.decoder):
            assert block.cross
            read = block.own.reads(unit(x))
            cache = np.empty((self.length + 1, len(x), 2 * width), np.float32)
            self.caches[n].take(self.rows, 1, out=cache[:-1], mode="clip")  # "raise" copies twice
            cache[-1], self.caches[n] = read[:, width:], cache
            query = read[:, None, :width]
            mixed, _weights = attend(query, cache.swapaxes(0, 1), None, network.heads)
            x += block.own.writes(mixed)
            x += block.cross.writes(self._ask(self.memories[n], block.cross.reads(unit(x))))
            block.add_feed_forward(x)
        self.length, self.rows = self.length + 1, np.arange(len(x))
        return network.output.log_probabilities(unit(x))

    def _ask(self, memory: Floats, query: Floats) -> Floats:
        """Each sentence has `most` places for queries, and `places` are those in use."""
        is_full = len(query) == len(memory) * self.most
        if not is_full:
            spread = np.zeros((len(memory) * self.most, query.shape[1]), np.float32)
            spread[self.places], query = query, spread
        by_sentence = query.reshape(len(memory), self.most, -1)
        mixed, self.weights = attend(by_sentence, memory, self.mask, self.network.heads)
        return mixed if is_full else mixed[self.places]

    def keep(self, rows: Indices) -> None:
        self.rows, sentences = self.rows[rows], self.sentences[rows]
        counts = np.bincount(sentences, minlength=len(self.memories[0]))
        if not counts.all():
            going = counts > 0
            self.memories = [memory[going] for memory in self.memories]
            self.mask = None if self.mask is None else self.mask[:, going]
            counts, sentences = counts[going], (going.cumsum() - 1)[sentences]
        self.sentences, self.most = sentences, int(counts.max())
        ranks = np.arange(len(rows)) - sentences.searchsorted(sentences)
        self.places = sentences * self.most + ranks

    def attention(self) -> Floats:
        """The mean of the last layer's heads."""
        return np.asarray(np.concatenate(self.weights.mean(1))[self.places])


def attend(query: Floats, both: Floats, mask: Floats | None, heads: int) -> tuple[Floats, Floats]:
    """The mixed values, (batch × queries, width), and the weights (batch, heads, queries, keys).

    `query` is (batch, queries, width), and `both` the keys and values, (batch, keys, 2 width).
    Scores and `mask` have the keys first, since NumPy is slow to sum along a short last axis.
    """
    (batch, queries, width), keys = query.shape, both.shape[1]
    key, value = both.reshape(batch, keys, 2, heads, -1).transpose(2, 0, 3, 1, 4)
    query = query.reshape(batch, queries, heads, -1)
    scores = np.empty((keys, batch, heads, queries), np.float32)
    np.matmul(key, query.transpose(0, 2, 3, 1), out=scores.transpose(1, 2, 0, 3))
    if mask is not None:
        scores += mask
    scores -= np.maximum.reduce(scores)
    np.exp(scores, out=scores)
    scores /= np.add.reduce(scores)
    weights, mixed = scores.transpose(1, 2, 3, 0), np.empty(query.shape, np.float32)
    np.matmul(weights, value, out=mixed.swapaxes(1, 2))
    return mixed.reshape(-1, width), weights


def _padding_mask(tokens: Indices) -> Floats | None:
    real = tokens != PAD
    return None if real.all() else _as_scores(real.T[:, :, None, None])


def _as_scores(may_look: NDArray[np.bool_]) -> Floats:
    return np.where(may_look, np.float32(0), np.float32(-np.inf))


@lru_cache(maxsize=32)
def _sinusoids(length: int, width: int) -> Floats:
    angles = np.arange(length)[:, None] * 10_000 ** -(np.arange(0, width, 2) / width)
    waves = np.stack([np.sin(angles), np.cos(angles)], -1).reshape(length, -1)[:, :width]
    return centred(waves).astype(np.float32)
