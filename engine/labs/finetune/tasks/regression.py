"""A number for a text or a pair, such as how alike two sentences are, by least squares."""

import math
from collections.abc import Sequence
from statistics import fmean, pstdev

import torch
from torch import Tensor

from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.labels import as_number
from nlplab.engine.labs.finetune.metrics import correlations
from nlplab.engine.labs.finetune.results import Rated
from nlplab.engine.labs.finetune.tasks.classification import WholeText
from nlplab.engine.labs.finetune.tasks.task import Window, WindowLogits
from nlplab.engine.training.trainer import beside


class Regression(WholeText):
    """The network works in deviations from the mean, so one learning rate suits any scale."""

    def learn(self, train: Sequence[Example]) -> None:
        golds = list(map(_gold, train))
        self.labels, self.scale = ["score"], [fmean(golds), pstdev(golds)]

    def target(self, example: Example) -> float:
        mean, deviation = self.scale
        return (_gold(example) - mean) / deviation

    def losses(self, logits: Tensor, windows: Sequence[Window]) -> Tensor:
        targets = torch.tensor([window.target for window in windows], device=logits.device)
        known = ~targets.isnan()
        return (logits[known, 0] - targets[known]).square()

    def decode(self, example: Example, outputs: WindowLogits) -> Rated:
        [(_, logits)], (mean, deviation) = outputs, self.scale
        values = [mean + deviation * logit for logit in logits.tolist()]
        return Rated(
            example.text, example.second, values[0], dict(zip(self.labels, values, strict=True))
        )

    def scores(self, examples: Sequence[Example], found: Sequence[Rated]) -> dict[str, float]:
        golds = list(map(_gold, examples))
        guesses, always_the_mean = [each.score for each in found], [self.scale[0]] * len(golds)
        return beside(correlations(golds, guesses), correlations(golds, always_the_mean))


def _gold(example: Example) -> float:
    number = as_number(example.labels[0]) if example.labels else None
    return math.nan if number is None else number
