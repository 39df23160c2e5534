"""BERT (Devlin et al. 2019): a stack of Transformer blocks that reads a text in both directions.

A token's input is the sum of three vectors: for its word, its position, and which of two
sentences it is in. `Bert` runs our own models and, with their weights, Google's.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from nlplab.engine.data.pieces import Row
from nlplab.engine.nn.chosen_states import chosen_states
from nlplab.engine.nn.layer_norm import LayerNorm
from nlplab.engine.nn.recorder import Recorder
from nlplab.engine.nn.transformer import BlockShape, Stack

# What a model was pre-trained to do, as transformers' classes name it.
MASKED, CAUSAL, SEQ2SEQ, BARE = "ForMaskedLM", "ForCausalLM", "ForSeq2SeqLM", ""


@dataclass(frozen=True)
class Shape:
    vocabulary: int
    width: int
    heads: int
    layers: int
    feed_forward: int
    max_tokens: int
    segments: int = 2  # DistilBERT has no vectors for them
    epsilon: float = 1e-5  # of the layer norms
    fills_masks: bool = True  # False if the model was saved without that head

    @property
    def token_cost(self) -> float:
        """Arithmetic operations for one token's way through the layers, about."""
        return 2.0 * self.layers * self.width * (4 * self.width + 2 * self.feed_forward)


@dataclass(frozen=True)
class Batch:
    ids: Tensor  # (batch, length)
    segments: Tensor  # 0 in the first text and 1 in the second
    padding: Tensor | None = None  # True after a row's end; None if all are equally long

    @property
    def mask(self) -> Tensor | None:
        """Attention may look at every token but the padding."""
        return None if self.padding is None else ~self.padding[:, None, None]

    @classmethod
    def of(cls, rows: Sequence[Row], device: torch.device | str = "cpu") -> "Batch":
        lengths = np.array([len(row.ids) for row in rows])
        position = np.arange(lengths.max())
        padding = position >= lengths[:, None]
        ids = np.zeros(padding.shape, np.int64)
        ids[~padding] = [index for row in rows for index in row.ids]
        segments = (position >= np.array([[row.second_at] for row in rows])) & ~padding
        return cls(
            torch.from_numpy(ids).to(device),
            torch.from_numpy(segments).to(device, torch.int64),
            torch.from_numpy(padding).to(device) if padding.any() else None,
        )


class Encoder(nn.Module, ABC):
    """What every view and task needs of a model, ours or not."""

    shape: Shape
    kind: str = MASKED

    @abstractmethod
    def forward(self, batch: Batch) -> Tensor:
        """A vector for each token: (batch, length, width)."""

    @abstractmethod
    def summarise(self, batch: Batch) -> Tensor:
        """A vector for each row: (batch, width)."""

    @abstractmethod
    def guess(self, batch: Batch, positions: Tensor) -> Tensor:
        """A score for every word at these positions: (batch, positions, vocabulary)."""

    @abstractmethod
    def inspect(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The states (layers + 1, batch, length, width), the embeddings first, and the attention
        weights (layers, batch, heads, queries, keys)."""

    @abstractmethod
    def word_table(self) -> nn.Embedding: ...

    @abstractmethod
    def lower_parts(self, layers: int) -> list[nn.Module]:
        """The embeddings and so many of the first layers."""

    @abstractmethod
    def randomise(self) -> None: ...

    @abstractmethod
    def to_json(self) -> dict[str, Any]: ...


def _table(rows: int, width: int) -> nn.Embedding:
    return nn.Embedding(rows, width, _weight=torch.empty(rows, width))


class Bert(Encoder):
    """The weights are undefined until they are loaded or `randomise` is called."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.words = _table(shape.vocabulary, width)
        self.positions = _table(shape.max_tokens, width)
        self.segments = _table(shape.segments, width)
        self.norm, self.dropout = LayerNorm(width), nn.Dropout(0)
        block = BlockShape(width, shape.heads, shape.feed_forward, norm="post", activation="gelu")
        self.stack = Stack(block, shape.layers)
        self.pooler = nn.Linear(width, width)
        self.word_head = nn.Sequential(nn.Linear(width, width), nn.GELU(), LayerNorm(width))
        self.word_bias = nn.Parameter(torch.empty(shape.vocabulary))
        for module in self.modules():
            if isinstance(module, LayerNorm):
                module.eps = shape.epsilon

    def embed(self, batch: Batch) -> Tensor:
        x = self.words(batch.ids) + self.positions.weight[: batch.ids.size(1)]
        if self.shape.segments:
            x = x + self.segments(batch.segments.clamp(max=self.shape.segments - 1))
        embedded: Tensor = self.dropout(self.norm(x))
        return embedded

    def forward(self, batch: Batch) -> Tensor:
        states: Tensor = self.stack(self.embed(batch), batch.mask)
        return states

    def states_at(self, batch: Batch, positions: Tensor) -> Tensor:
        """`forward` at some positions of each row, and faster."""
        return chosen_states(self.stack, self.embed(batch), batch.mask, positions)

    def pool(self, first: Tensor) -> Tensor:
        """The state of [CLS] stands for the whole input."""
        return torch.tanh(self.pooler(first))

    def word_scores(self, states: Tensor) -> Tensor:
        """How like each word's own input vector a state is: the two ends share one table."""
        return nn.functional.linear(self.word_head(states), self.words.weight, self.word_bias)

    def summarise(self, batch: Batch) -> Tensor:
        return self.pool(self.states_at(batch, torch.zeros_like(batch.ids[:, :1]))[:, 0])

    def guess(self, batch: Batch, positions: Tensor) -> Tensor:
        return self.word_scores(self.states_at(batch, positions))

    def inspect(self, batch: Batch) -> tuple[Tensor, Tensor]:
        recorder, x = Recorder(), self.embed(batch)
        self.stack(x, batch.mask, recorder=recorder)
        return torch.cat([x[None], recorder.layers("output")]), recorder.layers("self.weights")

    def word_table(self) -> nn.Embedding:
        return self.words

    def lower_parts(self, layers: int) -> list[nn.Module]:
        return [self.positions, self.segments, self.norm, *list(self.stack.blocks)[:layers]]

    @torch.no_grad()
    def randomise(self) -> None:
        for name, parameter in self.named_parameters():
            if parameter.dim() > 1:
                parameter.normal_(0, 0.02)
            else:  # a bias, or a layer norm's scale
                parameter.fill_(name.endswith("weight"))

    def to_json(self) -> dict[str, Any]:
        return {"shape": asdict(self.shape)}


def set_dropout(network: nn.Module, share: float) -> None:
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = share
