"""One class for a text, or for a pair of texts, read from [CLS]."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from nlplab.engine.data.labels import label_key
from nlplab.engine.data.pieces import Cutter
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.metrics import class_scores
from nlplab.engine.labs.finetune.results import Classified
from nlplab.engine.labs.finetune.tasks.task import (
    Floats,
    Task,
    Window,
    WindowLogits,
    cross_entropies,
)
from nlplab.engine.nn.losses import IGNORED
from nlplab.engine.nn.softmax import softmax
from nlplab.engine.training.trainer import beside


class WholeText(Task):
    """A task with one target for all of its input, which is cut if it is too long."""

    per_token = False

    @abstractmethod
    def target(self, example: Example) -> Any: ...

    def windows(self, examples: Sequence[Example], pieces: Cutter) -> list[Window]:
        enough = 100 * self.max_tokens  # characters: there is no need to cut the rest into pieces
        firsts = pieces.ids([self.spell(example.text[:enough]) for example in examples])
        seconds = pieces.ids([self.spell(example.second[:enough]) for example in examples])
        rooms = {pair: pieces.layout.room(self.max_tokens, pair) for pair in (False, True)}
        windows = []
        for number, (example, a, b) in enumerate(zip(examples, firsts, seconds, strict=True)):
            room = rooms[bool(example.second)]
            half = (room + (len(a) > len(b))) // 2
            kept = a[: max(half, room - len(b))]  # the longer text gives way
            row = pieces.layout.row(kept, b[: room - len(kept)] if example.second else None)
            windows.append(Window(number, row, self.target(example), cut=len(a) + len(b) > room))
        return windows

    def ranked(self, probabilities: Floats) -> dict[str, float]:
        pairs = zip(self.labels, probabilities.tolist(), strict=True)
        return dict(sorted(pairs, key=lambda pair: -pair[1]))


class Classification(WholeText):
    def learn(self, train: Sequence[Example]) -> None:
        spellings = Counter(label for example in train for label in example.labels)
        counts = Counter(label_key(label) for label in spellings.elements())
        usual = {label_key(label): label for label, _ in reversed(spellings.most_common())}
        self.labels = [usual[key] for key, _ in counts.most_common()]
        self.commonest = self.labels[0]

    def target(self, example: Example) -> Any:
        return (
            self._numbers.get(label_key(example.labels[0]), IGNORED) if example.labels else IGNORED
        )

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {label_key(label): number for number, label in enumerate(self.labels)}

    def losses(self, logits: Tensor, windows: Sequence[Window]) -> Tensor:
        return cross_entropies(logits, torch.tensor([window.target for window in windows]))

    def decode(self, example: Example, outputs: WindowLogits) -> Classified:
        [(_, logits)] = outputs
        ranked = self.ranked(softmax(logits))
        return Classified(example.text, example.second, next(iter(ranked)), ranked)

    def scores(self, examples: Sequence[Example], found: Sequence[Classified]) -> dict[str, float]:
        golds = [label_key(example.labels[0]) for example in examples]
        commonest = [label_key(self.commonest)] * len(golds)
        guesses = [label_key(each.label) for each in found]
        return beside(class_scores(golds, guesses), class_scores(golds, commonest))
