"""`eval` for a model with a task."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nlplab.engine.data.batching import spread
from nlplab.engine.data.labels import label_key
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.answers import Predicts
from nlplab.engine.labs.finetune.data import Reader
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.lab import FinetuneSettings
from nlplab.engine.labs.finetune.model import Predictor
from nlplab.engine.models import open_model
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Report


def score(model: Model, source: Source | None) -> Report:
    data = source or model.run.config().source
    trained_on = model.folder is not None and data.spec == model.run.config().data
    predictor, notes = open_model(model, Predicts).predictor, list[str]()
    settings = model.settings(FinetuneSettings) if model.folder else FinetuneSettings()
    task = predictor.task
    reader = Reader(data, task.kind, settings.columns, notes.append, lenient=not trained_on)
    parts, split = reader.scoring(trained_on)
    parts = _unseen_articles(parts, set(task.articles), notes) if not trained_on else parts
    examples = [example for part in parts.values() for example in part]
    if settings.score_examples and settings.score_examples < len(examples):
        notes.append(f"--score-examples: scored a sample of the {len(examples):,} examples.")
        parts = {k: spread(v, -(-settings.score_examples // len(parts))) for k, v in parts.items()}
        examples = [example for part in parts.values() for example in part]
    if task.kind != "qa":
        if not model.folder:
            predictor = _fitted(predictor, examples, notes)
        notes += _unknown_labels(predictor.task.labels, examples)
    outcome = predictor.predict(examples)
    scores = predictor.score(examples, outcome)
    if len(parts) > 1:  # such as XQuAD's languages
        found = iter(outcome.found)
        for name, part in zip(_short_names(list(parts)), parts.values(), strict=True):
            own = predictor.task.scores(part, [next(found) for _ in part]) if part else {}
            scores |= {f"{key}_{name}": value for key, value in own.items()}
    notes += predictor.remarks(examples, outcome.cut)
    counts = {"examples": len(examples)}
    return Report(scores, f"{data.label}, {split}", data.synthetic, counts, notes)


def _unseen_articles(
    parts: dict[str, list[Example]], seen: set[str], notes: list[str]
) -> dict[str, list[Example]]:
    """XQuAD's questions are translated from SQuAD's, so a model may have been trained on them."""
    fresh = {name: [e for e in part if e.article not in seen] for name, part in parts.items()}
    total, left = (sum(map(len, each.values())) for each in (parts, fresh))
    if not left:
        notes.append("The model was trained on articles with all these titles: it may know them.")
    elif left < total:
        notes.append(f"Left out {total - left:,} questions on articles that it was trained on.")
    return fresh if left else parts


def _fitted(predictor: Predictor, examples: Sequence[Example], notes: list[str]) -> Predictor:
    """A ready-made model has its own names for the labels, and no training data for a baseline."""
    names = predictor.task.labels
    if all(label.isdecimal() for example in examples for label in example.labels):
        notes.append("Numbers stand for the model's labels: " + ", ".join(names[:9]) + ", from 0.")
        names = [str(number) for number in range(len(names))]
    task = replace(predictor.task)
    task.learn(examples)
    notes.append("The baseline is fitted to the scored examples.")
    return replace(predictor, task=replace(task, labels=names))


def _unknown_labels(known: Sequence[str], examples: Sequence[Example]) -> list[str]:
    keys = set(map(label_key, known))
    labels = [label for example in examples for label in example.labels]
    unknown = [label for label in labels if label_key(label) not in keys]
    if len(unknown) == len(labels):
        raise InputError(
            f"The data's labels ({', '.join(sorted(set(unknown))[:5])}) are not the model's "
            f"({', '.join(known[:5])})."
        )
    if not unknown:
        return []
    return [f"{len(unknown):,} label(s), such as {unknown[0]}, are new to the model: all wrong."]


def _short_names(files: list[str]) -> list[str]:
    """`en` and `zh` for xquad.en.json and xquad.zh.json."""
    words = [re.findall(r"[^\W_]+", name.lower()) for name in files]
    shared = set.intersection(*map(set, words))
    return ["_".join(word for word in each if word not in shared) for each in words]
