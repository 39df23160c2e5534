"""Parsing with trained weights: many sentences take their moves together, in NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nlplab.engine.data.treebank import Tree
from nlplab.engine.errors import InputError
from nlplab.engine.labs.parser.lstm import BiLSTM, Floats
from nlplab.engine.labs.parser.transitions import Move, legality
from nlplab.engine.labs.parser.vocabulary import Ids, Vocabulary
from nlplab.engine.runs.models import Model
from nlplab.engine.training.checkpoint import Checkpoint

BATCH_TOKENS = 4000  # enough to keep the matrix products busy, few enough to stay in the cache


@dataclass(frozen=True)
class Reading:
    """Sentences laid end to end, each as ROOT, its words, END, after the LSTM has read them."""

    starts: Ids  # each sentence's ROOT
    lengths: Ids  # in words
    tags: Ids
    move_roles: Floats  # (tokens, 3, width): what a token adds under the top, on top, in front
    label_roles: Floats  # (tokens, 2, width): as a dependent, as a head


class Parser:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.vocabulary = Vocabulary(**checkpoint.meta)
        self.weights = checkpoint.weights
        self.lstm = BiLSTM(self.weights)
        self.is_root_label = np.isin(self.vocabulary.labels, self.vocabulary.root_labels)

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        """A tree for each list of words, in the same order."""
        if not all(sentences):
            raise InputError("A sentence needs at least one word.")
        order = sorted(range(len(sentences)), key=lambda index: -len(sentences[index]))
        longest_first = [sentences[index] for index in order]
        features, tokens = self.vocabulary.encode(longest_first)
        embedded = self.embed(features)
        lengths = np.array([len(words) for words in longest_first], np.int64)
        ends = np.cumsum(lengths + 2)
        trees: dict[int, Tree] = {}
        for batch in _batches(ends):
            first = ends[batch][0] - lengths[batch][0] - 2
            reading = self.read(embedded[tokens[first : ends[batch][-1]]], lengths[batch])
            trees.update(zip(order[batch], self._trees(reading, longest_first[batch]), strict=True))
        return [trees[index] for index in range(len(sentences))]

    def embed(self, features: Ids) -> Floats:
        table = self.weights["embedding.weight"]
        return sum((table[column] for column in features.T[1:]), start=table[features[:, 0]])

    def read(self, embedded: Floats, lengths: Ids) -> Reading:
        starts = np.cumsum(lengths + 2) - lengths - 2
        vectors = self.lstm.read(embedded, starts, lengths + 2)
        return Reading(
            starts,
            lengths,
            tags=self._linear("tag_scores", vectors).argmax(-1),
            move_roles=self._linear("move_roles", vectors).reshape(len(vectors), 3, -1),
            label_roles=self._linear("label_roles", vectors).reshape(len(vectors), 2, -1),
        )

    def move_scores(self, reading: Reading, below: Ids, top: Ids, front: Ids) -> Floats:
        roles = reading.move_roles
        hidden = roles[below, 0] + roles[top, 1] + roles[front, 2]
        return self._linear("move_scores", np.maximum(hidden, 0))

    def label_scores(self, reading: Reading, heads: Ids, dependents: Ids) -> Floats:
        hidden = reading.label_roles[dependents, 0] + reading.label_roles[heads, 1]
        scores = self._linear("label_scores", np.maximum(hidden, 0))
        if not self.is_root_label.all():
            scores[np.isin(heads, reading.starts)[:, None] != self.is_root_label] = -np.inf
        return scores

    def _linear(self, name: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs @ self.weights[f"{name}.weight"].T
        outputs += self.weights[f"{name}.bias"]
        return outputs

    def _heads(self, reading: Reading) -> Ids:
        """Play the best legal move in every unfinished sentence at once, until none is left."""
        heads = np.repeat(reading.starts, reading.lengths + 2)
        under = heads.copy()  # the stacks, as linked lists: the token under each one
        top, front = reading.starts.copy(), reading.starts + 1
        depth, waiting = np.zeros_like(top), reading.lengths.copy()
        for played in range(2 * reading.lengths[0]):
            going = np.count_nonzero(2 * reading.lengths > played)
            top, front, depth, waiting = (each[:going] for each in (top, front, depth, waiting))
            below = under[top]
            scores = np.nan_to_num(self.move_scores(reading, below, top, front))
            move = np.where(np.array(legality(depth, waiting)).T, scores, -np.inf).argmax(-1)
            shifts = move == Move.SHIFT
            # A word that stays on the stack gets its real head later, when it is popped.
            heads[top] = np.where(move == Move.LEFT, front, below)
            under[front] = top
            top = np.where(shifts, front, below)
            front, depth, waiting = front + shifts, depth + 2 * shifts - 1, waiting - shifts
        return heads

    def _trees(self, reading: Reading, sentences: Sequence[Sequence[str]]) -> list[Tree]:
        heads = self._heads(reading)
        best = self.label_scores(reading, heads, np.arange(len(heads))).argmax(-1)
        tags = [self.vocabulary.tags[tag] for tag in reading.tags.tolist()]
        labels = [self.vocabulary.labels[label] for label in best.tolist()]
        numbers = (heads - np.repeat(reading.starts, reading.lengths + 2)).tolist()
        spans = (
            (list(words), slice(start + 1, start + 1 + len(words)))
            for start, words in zip(reading.starts.tolist(), sentences, strict=True)
        )
        return [Tree(words, tags[span], numbers[span], labels[span]) for words, span in spans]


def _batches(ends: Ids) -> list[slice]:
    cuts = (np.flatnonzero(np.diff(ends // BATCH_TOKENS)) + 1).tolist()
    return list(map(slice, [0, *cuts], [*cuts, None])) if len(ends) else []


@lru_cache(maxsize=16)
def load_parser(model: Model) -> Parser:
    try:
        return Parser(model.load())
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{model.label} is damaged: it does not hold a parser's weights."
        ) from None
