"""A tag for each word, read from the word's first piece."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nlplab.engine.data.pieces import Cutter, Span
from nlplab.engine.labs.finetune.entities import are_entity_tags, entity_scores, split_tag
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.metrics import class_scores
from nlplab.engine.labs.finetune.results import Tagged
from nlplab.engine.labs.finetune.tasks.task import Task, Window, WindowLogits, cross_entropies
from nlplab.engine.nn.losses import IGNORED
from nlplab.engine.nn.softmax import softmax
from nlplab.engine.training.trainer import beside


def first_pieces(words: Sequence[str], spans: Sequence[Span]) -> NDArray[np.intp]:
    """Each word's first piece, given the pieces' spans in the words joined by spaces."""
    starts = [0, *accumulate(len(word) + 1 for word in words[:-1])]
    return np.searchsorted([end for _, end in spans], starts, side="right")


class Tagging(Task):
    def learn(self, train: Sequence[Example]) -> None:
        tags = Counter(tag for example in train for tag in example.labels)
        self.labels = [tag for tag, _ in tags.most_common()]
        self.commonest = self.labels[0]
        by_word: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for example in train:
            for word, tag in zip(example.words, example.labels, strict=True):
                by_word[word][tag] += 1
        usual = {word: counts.most_common(1)[0][0] for word, counts in by_word.items()}
        self.usual_tags = {word: tag for word, tag in usual.items() if tag != self.commonest}
        long_words = sum(counts.total() for word, counts in by_word.items() if len(word) > 1)
        self.by_character = long_words < 0.03 * tags.total()

    @property
    def marks_entities(self) -> bool:
        return are_entity_tags(self.labels, self.commonest)

    def knows(self, label: str) -> bool:
        """Entities are compared whole, so the data may mark them in another scheme."""
        if self.marks_entities:
            return split_tag(label)[1] in {split_tag(tag)[1] for tag in self.labels}
        return label in self.labels

    def windows(self, examples: Sequence[Example], pieces: Cutter) -> list[Window]:
        """A long sentence is read in several windows, one after another."""
        room, shift = pieces.layout.room(self.max_tokens, pair=False), len(pieces.layout.before)
        index = {label: number for number, label in enumerate(self.labels)}
        windows = []
        for number, split in enumerate(pieces.split([self.spell(each.text) for each in examples])):
            example, ids = examples[number], split.ids or [0]
            firsts = np.minimum(first_pieces(example.words, split.spans), len(ids) - 1)
            tags = np.array([index.get(tag, IGNORED) for tag in example.labels], np.int64)
            for start in range(0, len(ids), room):
                row = pieces.layout.row(ids[start : start + room])
                here = (start <= firsts) & (firsts < start + room)
                positions, target = firsts[here] - start + shift, np.full(len(row.ids), IGNORED)
                target[positions] = tags[here] if example.labels else IGNORED
                windows.append(Window(number, row, target, positions.tolist()))
        return windows

    def losses(self, logits: Tensor, windows: Sequence[Window]) -> Tensor:
        targets = np.full(logits.shape[:2], IGNORED)  # (batch, length)
        for row, window in zip(targets, windows, strict=True):
            row[: len(window.target)] = window.target
        return cross_entropies(logits.flatten(0, 1), torch.from_numpy(targets).flatten())

    def decode(self, example: Example, outputs: WindowLogits) -> Tagged:
        by_word = np.concatenate([logits[list(window.positions)] for window, logits in outputs])
        probabilities = softmax(by_word)
        tags = [self.labels[best] for best in probabilities.argmax(1)]
        return Tagged(list(example.words), tags, probabilities.max(1).tolist())

    def scores(self, examples: Sequence[Example], found: Sequence[Tagged]) -> dict[str, float]:
        golds = [example.labels for example in examples]
        usual = [[self.usual_tags.get(w, self.commonest) for w in each.words] for each in examples]
        guesses = [each.tags for each in found]
        scores = beside(self._scores(golds, guesses), self._scores(golds, usual))
        return {
            k: v for k, v in scores.items() if k not in ("baseline_precision", "baseline_recall")
        }

    def _scores(
        self, golds: Sequence[Sequence[str]], guesses: Sequence[Sequence[str]]
    ) -> dict[str, float]:
        by_word = class_scores(list(chain(*golds)), list(chain(*guesses)))
        if not self.marks_entities:
            return by_word
        return entity_scores(golds, guesses) | {"accuracy": by_word["accuracy"]}
