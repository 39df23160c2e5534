"""Any number of labels for one text: each logit goes through a sigmoid of its own."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from nlplab.engine.data.labels import label_key
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.labels import labels_in
from nlplab.engine.labs.finetune.metrics import label_set_scores
from nlplab.engine.labs.finetune.results import MultiLabelled
from nlplab.engine.labs.finetune.tasks.classification import Classification
from nlplab.engine.labs.finetune.tasks.task import Window, WindowLogits
from nlplab.engine.training.trainer import beside


class MultiLabel(Classification):
    def learn(self, train: Sequence[Example]) -> None:
        super().learn(train)
        sets = Counter(example.labels for example in train)
        self.commonest = json.dumps(sets.most_common(1)[0][0], ensure_ascii=False)

    def target(self, example: Example) -> list[float]:
        given = set(map(label_key, example.labels))
        return [float(label_key(label) in given) for label in self.labels]

    def losses(self, logits: Tensor, windows: Sequence[Window]) -> Tensor:
        targets = torch.tensor([window.target for window in windows], device=logits.device)
        each = nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        return each.mean(1)

    def decode(self, example: Example, outputs: WindowLogits) -> MultiLabelled:
        [(_, logits)] = outputs
        ranked = self.ranked(torch.from_numpy(logits).sigmoid().numpy())
        likely = [label for label, probability in ranked.items() if probability > 0.5]
        return MultiLabelled(example.text, example.second, next(iter(ranked)), ranked, likely)

    def scores(self, examples: Sequence[Example], found: Sequence[Any]) -> dict[str, float]:
        golds = [set(map(label_key, example.labels)) for example in examples]
        guesses = [set(map(label_key, each.labels)) for each in found]
        commonest = [set(map(label_key, labels_in(self.commonest)))] * len(golds)
        return beside(label_set_scores(golds, guesses), label_set_scores(golds, commonest))
