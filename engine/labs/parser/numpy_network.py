"""The network of `model.py`, which explains its layers, run in NumPy with trained weights.

Parsing a sentence then takes less time than importing torch would.
"""

from dataclasses import dataclass

import numpy as np

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.labs.parser.lab import ParserSettings
from nlplab.engine.labs.parser.numpy_lstm import BiLSTM, Floats
from nlplab.engine.labs.parser.transitions import left_arc
from nlplab.engine.labs.parser.vocabulary import FEATURES, Ids, Vocabulary
from nlplab.engine.nn.softmax import softmax

HINT_FLOOR = 1e-3  # the pointer is never trusted to be surer than this


@dataclass(frozen=True)
class Reading:
    """A batch after the LSTM has read it. s is a sentence, and i and j are positions in it."""

    places: Ids  # [s, i]: its row among the tokens
    tags: Ids  # [s, i]
    move_roles: Floats  # (tokens, 3, width): what a word adds below the top, on top, in front
    label_roles: Floats  # (tokens, 2, width): as a dependent, as a head
    head_probabilities: Floats  # [s, i, j], by the pointer
    dependents_from: Floats  # [s, i, j]: how many of the words from i on it gives to head j
    head_from: Floats  # [s, i, j]: its probability that word i's head is j or later


class NumpyNetwork:
    def __init__(self, weights: Arrays, vocabulary: Vocabulary, settings: ParserSettings) -> None:
        self.weights, self.system = weights, settings.transitions
        self.lstm = BiLSTM(weights, settings.residual)
        self.is_root_label = np.isin(vocabulary.labels, vocabulary.root_labels)

    def embed(self, features: Ids) -> Floats:
        table, spelling = self.weights["embedding.weight"], features.T[:FEATURES]
        vectors = sum((table[column] for column in spelling[1:]), start=table[spelling[0]])
        if "pretrained" in self.weights:
            vectors += self._linear("projection", self.weights["pretrained"][features[:, FEATURES]])
        vectors -= vectors.mean(-1, keepdims=True)
        return np.asarray(vectors / np.sqrt(vectors.var(-1, keepdims=True) + 1e-5))

    def read(self, embedded: Floats, words: Ids, lengths: Ids) -> Reading:
        vectors, places = self.lstm.read(embedded, words, lengths + 2)
        head_probabilities = self._point(self._linear("pointer", vectors)[places], lengths)
        return Reading(
            places=places,
            tags=self._linear("tag_scores", vectors).argmax(-1)[places],
            move_roles=self._linear("move_roles", vectors).reshape(len(vectors), 3, -1),
            label_roles=self._linear("label_roles", vectors).reshape(len(vectors), 2, -1),
            head_probabilities=head_probabilities,
            dependents_from=head_probabilities[:, ::-1].cumsum(1)[:, ::-1],
            head_from=head_probabilities[:, :, ::-1].cumsum(2)[:, :, ::-1],
        )

    def _point(self, roles: Floats, lengths: Ids) -> Floats:
        dependents, heads = np.split(roles, 2, axis=-1)
        by_distance = 3 * self.weights["pointer_distance"]
        position, reach = np.arange(roles.shape[1]), len(by_distance) // 2
        distance = (position - position[:, None]).clip(-reach, reach)
        scores = dependents @ heads.mT / heads.shape[-1] ** 0.25 + by_distance[distance + reach]
        scores[(distance == 0) | (position > lengths[:, None, None] + 1)] = -np.inf
        is_word = (position > 0) & (position <= lengths[:, None])
        return np.asarray(softmax(scores) * is_word[:, :, None])

    def move_scores(self, reading: Reading, row: Ids, below: Ids, top: Ids, front: Ids) -> Floats:
        roles, at = reading.move_roles, reading.places
        hidden = roles[at[row, below], 0] + roles[at[row, top], 1] + roles[at[row, front], 2]
        left_head, left_dependent = left_arc(below, top, front, self.system)
        probabilities = (
            reading.head_probabilities[row, left_dependent, left_head],
            reading.head_probabilities[row, top, below],
            reading.dependents_from[row, front, top],
            reading.head_from[row, top, np.minimum(left_head + 1, at.shape[1] - 1)],
            reading.head_probabilities[row, front, top],
        )
        advice: Floats = (self.weights["trust"] @ np.log(np.array(probabilities) + HINT_FLOOR)).T
        return self._linear("move_scores", np.maximum(hidden, 0)) + advice

    def label_scores(self, reading: Reading, row: Ids, head: Ids, word: Ids) -> Floats:
        roles, at = reading.label_roles, reading.places
        hidden = roles[at[row, word], 0] + roles[at[row, head], 1]
        scores = self._linear("label_scores", np.maximum(hidden, 0))
        if not self.is_root_label.all():
            scores[(head == 0)[..., None] != self.is_root_label] = -np.inf
        return scores

    def _linear(self, name: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs.reshape(-1, inputs.shape[-1]) @ self.weights[f"{name}.weight"].T
        outputs += self.weights[f"{name}.bias"]
        return outputs.reshape(*inputs.shape[:-1], -1)
