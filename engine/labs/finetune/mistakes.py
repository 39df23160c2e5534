"""What a classifier or a tagger gets wrong on its dev data. Cached, for moving along a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from nlplab.engine.data.batching import spread
from nlplab.engine.data.labels import label_key
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.confusion import ClassScore, Graded
from nlplab.engine.labs.finetune.answers import Predicts
from nlplab.engine.labs.finetune.entities import are_entity_tags, scores_by_type
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.lab import FinetuneSettings
from nlplab.engine.labs.finetune.results import Classified, Tagged
from nlplab.engine.messages import Phrase, _
from nlplab.engine.models import open_model
from nlplab.engine.runs.models import Model

MOST_REVIEWED = 2000  # dev examples
OPERATIONS = 300e9  # that a review may take: some seconds
CONTEXT = 8  # words on either side of a tagged one


class Shown(NamedTuple):
    """A text, or a word with those around it."""

    before: str
    text: str
    after: str


class _Answer(NamedTuple):
    shown: Shown
    label: str
    guess: str
    probability: float


@dataclass(frozen=True)
class TextReview(Graded):
    """A tagger's has a row for each word."""

    shown: list[Shown]
    about: str  # "reviews.csv, held-out examples: 200"
    entities: list[ClassScore]  # by type, if the tags mark entities

    def by_class(self) -> list[ClassScore]:
        return self.entities or super().by_class()

    def describe(self, row: int) -> dict[str, str | float]:
        return super().describe(row) | {k: v for k, v in self.shown[row]._asdict().items() if v}


@lru_cache(maxsize=26)
def review(model: Model) -> TextReview:
    from nlplab.engine.labs.finetune.scoring import dev_data

    opened = open_model(model, Predicts)
    task, dev = opened.predictor.task, dev_data(model)
    if task.kind == "qa" or task.scale:
        gives = _("answers") if task.kind == "qa" else _("scores")
        message = _("{model} gives {what}, so it has no classes to confuse.")
        raise InputError(message.format(model=model.name, what=gives))
    if task.multi_label:
        message = _("{model} judges each label alone, so it confuses none with another.")
        raise InputError(message.format(model=model.name))
    examples = spread(dev.examples, _affordable(opened, dev.examples))
    found: list[Any] = opened.predictor.predict(examples).found
    entities: list[ClassScore] = []
    if task.kind == "tag":
        answers = [each for pair in zip(examples, found, strict=True) for each in _words(*pair)]
        if are_entity_tags(task.labels, task.commonest):
            entities = scores_by_type([e.labels for e in examples], [each.tags for each in found])
    else:
        spellings = {label_key(label): label for label in task.labels}
        answers = [_text(*pair, spellings) for pair in zip(examples, found, strict=True)]
    classes = list(dict.fromkeys([*task.labels, *(answer.label for answer in answers)]))
    numbers = {name: number for number, name in enumerate(classes)}
    sample = f"{len(examples):,}"
    if len(examples) < len(dev.examples):
        sample = Phrase("{count:,} of {total:,}", count=len(examples), total=len(dev.examples))
    return TextReview(
        classes,
        labels=np.array([numbers[answer.label] for answer in answers]),
        guesses=np.array([numbers[answer.guess] for answer in answers]),
        confidence=np.array([answer.probability for answer in answers]),
        shown=[answer.shown for answer in answers],
        about=Phrase("{data}: {sample}", data=dev.about, sample=sample),
        entities=entities,
    )


def _affordable(opened: Predicts, dev: Sequence[Example]) -> int:
    windows = opened.predictor.task.windows(spread(dev, 50), opened.predictor.pieces)
    tokens = sum(len(window.row.ids) for window in windows) / min(50, len(dev))
    usual = max(32, int(OPERATIONS / (opened.opened.encoder.shape.token_cost * tokens)))
    return opened.model.settings(FinetuneSettings).score_examples or min(MOST_REVIEWED, usual)


def _text(example: Example, found: Classified, spellings: dict[str, str]) -> _Answer:
    text = f"{example.text} || {example.second}" if example.second else example.text
    label = spellings.get(label_key(example.labels[0]), example.labels[0])
    return _Answer(Shown("", text, ""), label, found.label, found.probabilities[found.label])


def _words(example: Example, found: Tagged) -> list[_Answer]:
    words, answers = example.words, []
    for at, word in enumerate(words):
        before, after = words[max(0, at - CONTEXT) : at], words[at + 1 : at + 1 + CONTEXT]
        shown = Shown(" ".join(before), word, " ".join(after))
        answers.append(_Answer(shown, example.labels[at], found.tags[at], found.probabilities[at]))
    return answers
