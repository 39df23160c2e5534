"""Any number of labels for one text: each logit goes through a sigmoid of its own."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from nlplab.engine.data.labels import label_key
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.metrics import label_set_scores
from nlplab.engine.labs.finetune.results import MultiLabelled
from nlplab.engine.labs.finetune.tasks.classification import Classification
from nlplab.engine.labs.finetune.tasks.task import Window, WindowLogits
from nlplab.engine.training.trainer import beside


def labels_in(cell: str) -> set[str]:
    """`joy, love`, `joy|love` or `['joy', 'love']`."""
    return {label_key(part.strip(" '\"")) for part in re.split(r"[,;|\[\]]", cell)} - {""}


class MultiLabel(Classification):
    def knows(self, label: str) -> bool:
        return labels_in(label) <= set(map(label_key, self.labels))

    def target(self, example: Example) -> list[float]:
        given = labels_in(",".join(example.labels))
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
        golds = [labels_in(example.labels[0]) for example in examples]
        guesses = [set(map(label_key, each.labels)) for each in found]
        commonest = [labels_in(self.commonest)] * len(golds)
        return beside(label_set_scores(golds, guesses), label_set_scores(golds, commonest))
