"""The parser's network (after Kiperwasser and Goldberg 2016).

A bidirectional LSTM reads the sentence once and gives each word a vector. Everything else is a
small layer on top of a few of those vectors: the next move, an arc's label, a word's tag, and a
pointer that guesses each word's head. `numpy_network.py` runs the same weights without torch.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, layer_norm, relu

from nlplab.engine.labs.parser.lab import ParserSettings
from nlplab.engine.labs.parser.numpy_network import HINT_FLOOR
from nlplab.engine.labs.parser.transitions import Move, left_arc
from nlplab.engine.labs.parser.vocabulary import FEATURES, RESERVED, UNKNOWN, Vocabulary

MOVE_WIDTH, LABEL_WIDTH, POINTER_WIDTH = 96, 128, 64
REACH = 20  # the pointer tells distances apart up to this many words


@dataclass(frozen=True)
class Batch:
    """Positions count from ROOT = 0 within a sentence."""

    features: Tensor  # (positions, sentences, features of a word)
    words: Tensor  # (words, 5): sentence, position, head's position, tag, label
    states: Tensor  # (states, 5): sentence, three positions in focus, the gold move


@dataclass(frozen=True)
class Scores:
    moves: Tensor  # (states, 3)
    labels: Tensor  # (words, labels), of the arc from the gold head
    tags: Tensor  # (words, tags)
    heads: Tensor  # (words, positions)


class Network(nn.Module):
    def __init__(
        self, vocabulary: Vocabulary, settings: ParserSettings, pretrained: Tensor | None = None
    ) -> None:
        super().__init__()
        rows, width = RESERVED + len(vocabulary.features), 2 * settings.hidden
        self.dropout, self.system = settings.dropout, settings.transitions
        self.residual = settings.residual
        # A word starts as the sum of its features' vectors. Unknown features add nothing.
        self.embedding = nn.EmbeddingBag(rows, settings.embedding, mode="sum", padding_idx=UNKNOWN)
        with torch.no_grad():
            self.embedding.weight.normal_(std=0.1)[UNKNOWN] = 0
        # Pre-trained vectors stay as they are, so that words outside the treebank still fit in.
        self.pretrained = (
            None if pretrained is None else nn.Parameter(pretrained, requires_grad=False)
        )
        if pretrained is not None:
            self.projection = nn.Linear(pretrained.size(1), settings.embedding)
        self.lstms = nn.ModuleList(
            nn.LSTM(width if layer else settings.embedding, settings.hidden, bidirectional=True)
            for layer in range(settings.layers)
        )
        self.move_roles = nn.Linear(width, 3 * MOVE_WIDTH)
        self.move_scores = nn.Linear(MOVE_WIDTH, len(Move))
        # How much each of the five `hints` speaks for SHIFT, LEFT and RIGHT: a sensible start.
        self.trust = nn.Parameter(
            torch.tensor([[0, 0, 1, 1, 0], [2, 0, 0, 0, 0], [0, 2, 0, 0, 0]]) / 4
        )
        self.label_roles = nn.Linear(width, 2 * LABEL_WIDTH)
        self.label_scores = nn.Linear(LABEL_WIDTH, len(vocabulary.labels))
        self.tag_scores = nn.Linear(width, len(vocabulary.tags))
        self.pointer = nn.Linear(width, 2 * POINTER_WIDTH)
        self.pointer_distance = nn.Parameter(torch.zeros(2 * REACH + 1))

    def forward(self, batch: Batch) -> Scores:
        vectors = self.read(batch.features)
        pointers = self.point(vectors)

        # A layer over several words side by side is a sum: of what each adds in its own role.
        sentence, word, head, _, _ = batch.words.T
        as_dependent, as_head = self.label_roles(vectors).chunk(2, dim=-1)
        hidden = relu(at(as_dependent, word, sentence) + at(as_head, head, sentence))
        labels = self.label_scores(hidden)
        tags = self.tag_scores(vectors)[word, sentence]
        heads = pointers[sentence, word]

        head_probabilities = torch.zeros_like(pointers)  # ROOT, END and padding have no head
        head_probabilities[sentence, word] = heads.detach().softmax(-1)

        sentence, below, top, front, _ = batch.states.T
        as_below, as_top, as_front = self.move_roles(vectors).chunk(3, dim=-1)
        from_stack = at(as_below, below, sentence) + at(as_top, top, sentence)
        hidden = relu(from_stack + at(as_front, front, sentence))
        advice = hints(head_probabilities, batch.states, self.system) @ self.trust.T
        return Scores(self.move_scores(hidden) + advice, labels, tags, heads)

    def loss(self, batch: Batch) -> Tensor:
        """The cross-entropy of the gold labels, tags, heads and moves, summed over the batch."""
        scores = self.forward(batch)
        _, _, head, tag, label = batch.words.T
        return (
            cross_entropy(scores.labels, label, reduction="sum")
            + cross_entropy(scores.tags, tag, reduction="sum")
            + cross_entropy(scores.heads, head, reduction="sum")
            + cross_entropy(scores.moves, batch.states[:, 4], reduction="sum")
        )

    def read(self, features: Tensor) -> Tensor:
        """(positions, sentences, features) -> (positions, sentences, 2 * hidden)"""
        spelling = features[..., :FEATURES]
        vectors = self.embedding(spelling.flatten(0, 1)).unflatten(0, features.shape[:2])
        if self.pretrained is not None:
            vectors = vectors + self.projection(self.pretrained[features[..., FEATURES]])
        vectors = self.drop(layer_norm(vectors, vectors.shape[-1:]))
        for layer, lstm in enumerate(self.lstms):
            states = lstm(vectors)[0]
            vectors = self.drop(states + vectors if self.residual and layer else states)
        return vectors

    def drop(self, vectors: Tensor) -> Tensor:
        """Dropout with one mask for a whole sentence (Gal and Ghahramani 2016)."""
        if not self.training:
            return vectors
        return vectors * ((torch.rand_like(vectors[0]) >= self.dropout) / (1 - self.dropout))

    def point(self, vectors: Tensor) -> Tensor:
        """Each word's score for every other as its head: (sentences, positions, positions)."""
        dependents, heads = self.pointer(vectors).transpose(0, 1).chunk(2, dim=-1)
        position = torch.arange(len(vectors), device=vectors.device)
        distance = (position - position[:, None]).clamp(-REACH, REACH)
        bias = (3 * self.pointer_distance[distance + REACH]).masked_fill(distance == 0, -1e4)
        scores: Tensor = dependents @ heads.mT / POINTER_WIDTH**0.25 + bias
        return scores


def hints(head_probabilities: Tensor, states: Tensor, system: str) -> Tensor:
    """What the pointer says about each state, as log-probabilities: (states, 5).

    A move sees three words. The pointer has weighed the whole sentence, so it can warn that the
    top word still has a dependent, or its head, far along in the buffer.
    """
    sentence, below, top, front, _ = states.T
    left_head, left_dependent = left_arc(below, top, front, system)
    dependents_from = head_probabilities.flip(1).cumsum(1).flip(1)
    head_from = head_probabilities.flip(2).cumsum(2).flip(2)
    probabilities = (
        head_probabilities[sentence, left_dependent, left_head],  # LEFT's arc
        head_probabilities[sentence, top, below],  # RIGHT's arc
        dependents_from[sentence, front, top],  # the top word has dependents in the buffer
        head_from[sentence, top, left_head + 1],  # its head is beyond the reach of any move
        head_probabilities[sentence, front, top],  # it is the next word's head
    )
    return (torch.stack(probabilities, dim=1) + HINT_FLOOR).log()


def at(vectors: Tensor, position: Tensor, sentence: Tensor) -> Tensor:
    """`vectors[position, sentence]`, but its gradient is the same on any number of threads."""
    return vectors.flatten(0, 1).index_select(0, position * vectors.size(1) + sentence)
