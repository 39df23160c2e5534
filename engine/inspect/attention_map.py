"""Attention weights as plain data, with the tokens along each side."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.data.tokens import Tokens

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class AttentionMap:
    kind: str  # encoder, decoder or cross; or the name of other numbers by token, such as gates
    queries: Tokens
    keys: Tokens
    weights: Floats  # (layers, heads, queries, keys)
    masked: Flags | None = None  # (queries, keys): True where a query may not look
    off: tuple[tuple[int, int], ...] = ()  # the (layer, head)s that are switched off
    low: float = 0.0  # the bottom of the colour scale

    def merged(self) -> "AttentionMap":
        """By words: each gets what its pieces get and gives their mean, so rows sum to 1."""
        rows, columns = _membership(self.queries), _membership(self.keys)
        weights = (rows / rows.sum(1, keepdims=True)) @ self.weights @ columns.T
        return replace(
            self,
            queries=Tokens.single(*self.queries.words),
            keys=Tokens.single(*self.keys.words),
            weights=weights.astype(np.float32, copy=False),
            masked=None if self.masked is None else rows @ ~self.masked @ columns.T == 0,
        )

    def head(self, layer: int, head: int | None) -> Floats:
        """(queries, keys). With no head, the mean of the layer's."""
        heads = self.weights[layer]
        return np.asarray(heads.mean(0) if head is None else heads[head])


def _membership(tokens: Tokens) -> Floats:
    """(words, pieces): 1 where the piece is in the word."""
    word_of = np.searchsorted(tokens.starts, np.arange(len(tokens.pieces)), side="right") - 1
    return np.asarray(np.arange(len(tokens.words))[:, None] == word_of, np.float32)


@dataclass(frozen=True)
class Attention:
    """Every kind of attention that a model paid to one input."""

    maps: list[AttentionMap]  # the one to show first comes first
    output: str = ""  # what the model wrote, if it writes
    notes: list[str] = field(default_factory=list)  # such as "only the first 512 tokens"
