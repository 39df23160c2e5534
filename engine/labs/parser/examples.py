"""Gold trees as numbers, with the oracle's moves, in batches for the network."""

from collections.abc import Sequence

import numpy as np
import torch

from nlplab.engine.data.batching import Indices
from nlplab.engine.data.treebank import Tree
from nlplab.engine.labs.parser.arc_standard import oracle, transition
from nlplab.engine.labs.parser.counting_oracle import gold_choices
from nlplab.engine.labs.parser.crossing import projectivise
from nlplab.engine.labs.parser.model import Batch
from nlplab.engine.labs.parser.transitions import gold_moves
from nlplab.engine.labs.parser.vocabulary import Ids, Vocabulary
from nlplab.engine.nn.losses import IGNORED


class Examples:
    def __init__(self, trees: Sequence[Tree], vocabulary: Vocabulary, system: str) -> None:
        self.trees, self.system = trees, system
        self.encoded = vocabulary.encode([tree.words for tree in trees])
        self.lengths = self.encoded.sizes.tolist()
        self.tag_ids = {tag: index for index, tag in enumerate(vocabulary.tags)}
        self.label_ids = {label: index for index, label in enumerate(vocabulary.labels)}
        # Filled as sentences are met, so that the first step need not wait for the oracle.
        self.words: dict[int, Ids] = {}
        self.states: dict[int, Ids] = {}

    def batch(self, members: Indices, device: torch.device) -> Batch:
        for member in members:
            if member not in self.words:
                self.words[member] = self._words(self.trees[member])
                self.states[member] = self._states(self.trees[member])
        arrays = (
            self.encoded.features[self.encoded.padded(members).T],
            _numbered([self.words[member] for member in members]),
            _numbered([self.states[member] for member in members]),
        )
        return Batch(*(torch.from_numpy(array).to(device) for array in arrays))

    def _words(self, tree: Tree) -> Ids:
        # A dev tree may have a tag or a label that the training data never has.
        tags = [self.tag_ids.get(tag, IGNORED) for tag in tree.tags]
        labels = [self.label_ids.get(label, IGNORED) for label in tree.labels]
        return np.array([range(1, len(tags) + 1), tree.heads, tags, labels]).T

    def _states(self, tree: Tree) -> Ids:
        heads = projectivise(tree.heads)
        by_learner = oracle.is_replaced or transition.is_replaced
        rows = (played_choices if by_learner else gold_choices)(heads, self.system)
        return np.array(rows, np.int64).reshape(-1, 4)


def played_choices(heads: Sequence[int], system: str) -> list[tuple[int, int, int, int]]:
    """The words in focus and the oracle's move. With one legal move there is nothing to learn."""
    played = gold_moves(heads, system)
    return [(*state.focus, move) for state, move in played if len(state.legal_moves()) > 1]


def _numbered(tables: list[Ids]) -> Ids:
    """The tables' rows, each after the number of its sentence."""
    sentence = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    return np.column_stack([sentence, np.concatenate(tables)])
