"""The parser's network, as it is trained (after Kiperwasser and Goldberg 2016).

A bidirectional LSTM reads the sentence once and gives each word a vector. Everything else is a
small layer on top of a few of those vectors: the next move, an arc's label, a word's tag, and a
pointer that guesses each word's head. `parser.py` runs the same weights without torch.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding_bag, layer_norm

from nlplab.engine.labs.parser.lab import ParserSettings
from nlplab.engine.labs.parser.parser import HINT_FLOOR
from nlplab.engine.labs.parser.transitions import Move
from nlplab.engine.labs.parser.vocabulary import RESERVED, UNKNOWN, Vocabulary

MOVE_WIDTH, LABEL_WIDTH, POINTER_WIDTH = 96, 128, 64
REACH = 20  # the pointer tells distances apart up to this many words


@dataclass(frozen=True)
class Batch:
    """Positions count from ROOT = 0 within a sentence."""

    features: Tensor  # (positions, sentences, features of a word)
    words: Tensor  # (words, 5): sentence, position, head's position, tag, label
    states: Tensor  # (states, 5): sentence, three positions in focus, the gold move


class Network(nn.Module):
    def __init__(self, vocabulary: Vocabulary, settings: ParserSettings) -> None:
        super().__init__()
        rows, width = RESERVED + len(vocabulary.features), 2 * settings.hidden
        self.dropout = settings.dropout
        # A word starts as the sum of its features' vectors. Unknown features add nothing.
        self.embedding = nn.EmbeddingBag(rows, settings.embedding, mode="sum", padding_idx=UNKNOWN)
        with torch.no_grad():
            self.embedding.weight.normal_(std=0.1)[UNKNOWN] = 0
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

    def read(self, features: Tensor) -> Tensor:
        """(positions, sentences, features) -> (positions, sentences, 2 * hidden)"""
        vectors = self.embedding(features.flatten(0, 1)).unflatten(0, features.shape[:2])
        vectors = self.drop(layer_norm(vectors, vectors.shape[-1:]))
        for lstm in self.lstms:
            vectors = self.drop(lstm(vectors)[0])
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

    def loss(self, batch: Batch) -> Tensor:
        """The surprise at the gold moves, labels, tags and heads, summed over the batch."""
        vectors = self.read(batch.features)
        pointers = self.point(vectors)

        sentence, position, head, tag, label = batch.words.T
        labels = combine(self.label_roles(vectors), sentence, batch.words[:, 1:3])
        word_loss = (
            cross_entropy(self.label_scores(labels), label, reduction="sum")
            + cross_entropy(self.tag_scores(vectors)[position, sentence], tag, reduction="sum")
            + cross_entropy(pointers[sentence, position], head, reduction="sum")
        )

        beliefs = torch.zeros_like(pointers)  # ROOT, END and padding have no head
        beliefs[sentence, position] = pointers.detach()[sentence, position].softmax(-1)
        states = batch.states
        moves = self.move_scores(combine(self.move_roles(vectors), states[:, 0], states[:, 1:4]))
        moves = moves + hints(beliefs, *states[:, :4].T) @ self.trust.T
        return word_loss + cross_entropy(moves, states[:, 4], reduction="sum")


def hints(beliefs: Tensor, sentence: Tensor, below: Tensor, top: Tensor, front: Tensor) -> Tensor:
    """What the pointer says about a state, as log probabilities: (states, 5).

    A move sees three words. The pointer has weighed the whole sentence, so it can warn that the
    top word still has a dependent, or its head, far along in the buffer.
    """
    dependents_from = beliefs.flip(1).cumsum(1).flip(1)
    head_from = beliefs.flip(2).cumsum(2).flip(2)
    chances = (
        beliefs[sentence, top, front],
        beliefs[sentence, top, below],
        dependents_from[sentence, front, top],
        head_from[sentence, top, front + 1],
        beliefs[sentence, front, top],
    )
    return (torch.stack(chances, dim=1) + HINT_FLOOR).log()


def combine(roles: Tensor, sentence: Tensor, positions: Tensor) -> Tensor:
    """A hidden layer over several words' vectors, side by side: (rows, words) -> (rows, width).

    `roles` holds what each word would add in each place, so the matrix product is paid once a
    word and not once a move, and here is only a sum (Chen and Manning 2014).
    """
    _, sentences, width = roles.shape
    places = positions.size(1)
    tokens = positions * sentences + sentence[:, None]
    rows = tokens * places + torch.arange(places, device=roles.device)
    return embedding_bag(rows, roles.view(-1, width // places), mode="sum").relu()
