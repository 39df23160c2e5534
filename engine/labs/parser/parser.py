"""Parsing with trained weights: many sentences take their moves together, in NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.batching import by_length
from nlplab.engine.data.treebank import Tree
from nlplab.engine.errors import InputError
from nlplab.engine.labs.parser.lstm import BiLSTM, Floats
from nlplab.engine.labs.parser.transitions import Move, legality
from nlplab.engine.labs.parser.vocabulary import Ids, Vocabulary
from nlplab.engine.nn.softmax import softmax
from nlplab.engine.runs.models import Model

BATCH_TOKENS = 3000  # enough to keep the matrix products busy, few enough to stay in the cache
HINT_FLOOR = 1e-3  # the pointer is never trusted to be surer than this


@dataclass(frozen=True)
class Reading:
    """A batch after the LSTM has read it. Each array starts with (sentences, positions)."""

    tags: Ids
    move_roles: Floats  # (..., 3, width): what a word adds under the top, on top, in front
    label_roles: Floats  # (..., 2, width): as a dependent, as a head
    beliefs: Floats  # (..., positions): the pointer's chance of each head
    dependents_from: Floats  # [s, i, j]: how many of the words from i on it gives to head j
    head_from: Floats  # [s, i, j]: its chance that word i's head is j or later


class Parser:
    """The layers are those of `network.py`, which explains them."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.vocabulary = Vocabulary(**checkpoint.meta)
        self.weights = checkpoint.weights
        self.lstm = BiLSTM(self.weights)
        self.is_root_label = np.isin(self.vocabulary.labels, self.vocabulary.root_labels)

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """A tree for each list of words, in the same order."""
        if not all(sentences):
            raise InputError("A sentence needs at least one word.")
        encoded = self.vocabulary.encode(sentences)
        embedded = self.embed(encoded.features)
        trees: dict[int, Tree] = {}
        for batch in by_length(encoded.sizes.tolist(), BATCH_TOKENS):
            members = batch[::-1]  # longest first: those still going are then always a prefix
            lengths = encoded.sizes[members] - 2
            reading = self.read(embedded, encoded.padded(members), lengths)
            heads = self._heads(reading, lengths)
            rows, words = np.arange(len(heads))[:, None], np.arange(heads.shape[1])
            labels = self.label_scores(reading, rows, heads, words).argmax(-1)
            columns = (
                np.array(self.vocabulary.tags, object)[reading.tags].tolist(),
                heads.tolist(),
                np.array(self.vocabulary.labels, object)[labels].tolist(),
            )
            for index, *row in zip(members.tolist(), *columns, strict=True):
                end = len(sentences[index]) + 1
                trees[index] = Tree(list(sentences[index]), *(cells[1:end] for cells in row))
        return [trees[index] for index in range(len(sentences))]

    def embed(self, features: Ids) -> Floats:
        table = self.weights["embedding.weight"]
        vectors = sum((table[column] for column in features.T[1:]), start=table[features[:, 0]])
        vectors -= vectors.mean(-1, keepdims=True)
        return np.asarray(vectors / np.sqrt(vectors.var(-1, keepdims=True) + 1e-5))

    def read(self, embedded: Floats, words: Ids, lengths: Ids) -> Reading:
        vectors = self.lstm.read(embedded, words, lengths + 2)
        beliefs = self._point(vectors, lengths)
        return Reading(
            tags=self._linear("tag_scores", vectors).argmax(-1),
            move_roles=self._linear("move_roles", vectors).reshape(*vectors.shape[:2], 3, -1),
            label_roles=self._linear("label_roles", vectors).reshape(*vectors.shape[:2], 2, -1),
            beliefs=beliefs,
            dependents_from=beliefs[:, ::-1].cumsum(1)[:, ::-1],
            head_from=beliefs[:, :, ::-1].cumsum(2)[:, :, ::-1],
        )

    def _point(self, vectors: Floats, lengths: Ids) -> Floats:
        dependents, heads = np.split(self._linear("pointer", vectors), 2, axis=-1)
        by_distance = 3 * self.weights["pointer_distance"]
        position, reach = np.arange(vectors.shape[1]), len(by_distance) // 2
        distance = (position - position[:, None]).clip(-reach, reach)
        scores = dependents @ heads.mT / heads.shape[-1] ** 0.25 + by_distance[distance + reach]
        scores[(distance == 0) | (position > lengths[:, None, None] + 1)] = -np.inf
        is_word = (position > 0) & (position <= lengths[:, None])
        return np.asarray(softmax(scores) * is_word[:, :, None])

    def move_scores(self, reading: Reading, row: Ids, below: Ids, top: Ids, front: Ids) -> Floats:
        roles, last = reading.move_roles, reading.tags.shape[1] - 1
        hidden = roles[row, below, 0] + roles[row, top, 1] + roles[row, front, 2]
        chances = (
            reading.beliefs[row, top, front],
            reading.beliefs[row, top, below],
            reading.dependents_from[row, front, top],
            reading.head_from[row, top, np.minimum(front + 1, last)],
            reading.beliefs[row, front, top],
        )
        advice: Floats = (self.weights["trust"] @ np.log(np.array(chances) + HINT_FLOOR)).T
        return self._linear("move_scores", np.maximum(hidden, 0)) + advice

    def label_scores(self, reading: Reading, row: Ids, head: Ids, word: Ids) -> Floats:
        hidden = reading.label_roles[row, word, 0] + reading.label_roles[row, head, 1]
        scores = self._linear("label_scores", np.maximum(hidden, 0))
        if not self.is_root_label.all():
            scores[(head == 0)[..., None] != self.is_root_label] = -np.inf
        return scores

    def _linear(self, name: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs.reshape(-1, inputs.shape[-1]) @ self.weights[f"{name}.weight"].T
        outputs += self.weights[f"{name}.bias"]
        return outputs.reshape(*inputs.shape[:-1], -1)

    def _heads(self, reading: Reading, lengths: Ids) -> Ids:
        """Play the best legal move in every unfinished sentence at once, until none is left."""
        heads = np.zeros_like(reading.tags)
        under = np.zeros_like(heads)  # the stacks, as linked lists: the word under each one
        row, front = np.arange(len(lengths)), np.ones_like(lengths)
        top, depth = np.zeros_like(lengths), np.zeros_like(lengths)
        for played in range(2 * lengths[0]):
            going = np.count_nonzero(2 * lengths > played)
            row, top, front, depth = row[:going], top[:going], front[:going], depth[:going]
            below = under[row, top]
            legal = np.array(legality(depth, lengths[:going] + 1 - front)).T
            scores = np.fmax(self.move_scores(reading, row, below, top, front), -1e30)  # no NaN
            move = np.where(legal, scores, -np.inf).argmax(-1)
            shifts = move == Move.SHIFT.value
            # A word that stays on the stack gets its real head later, when it is popped.
            heads[row, top] = np.where(move == Move.LEFT.value, front, below)
            under[row, front] = top
            top, front, depth = (
                np.where(shifts, front, below),
                front + shifts,
                depth + 2 * shifts - 1,
            )
        return heads


@lru_cache(maxsize=16)
def load_parser(model: Model) -> Parser:
    try:
        return Parser(model.load())
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{model.label} is damaged: it does not hold a parser's weights."
        ) from None
