"""`eval` for a model with a task."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nlplab.engine.data.batching import spread
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.answers import Predicts
from nlplab.engine.labs.finetune.data import ExampleReader
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.unlabelled import TEXT_OR_PAIR
from nlplab.engine.labs.finetune.lab import FinetuneSettings
from nlplab.engine.labs.finetune.model import Predictor
from nlplab.engine.labs.finetune.tasks.task import Task
from nlplab.engine.messages import _, join_list
from nlplab.engine.models import open_model
from nlplab.engine.runs.data import Scored, scored_examples
from nlplab.engine.runs.models import Model, once_per_run
from nlplab.engine.settings import AUTO
from nlplab.engine.training.trainer import Report


def examples_to_score(model: Model, source: Source | None, test: bool = True) -> Scored[Example]:
    predictor = open_model(model, Predicts).predictor
    given = model.settings(FinetuneSettings) if model.folder else FinetuneSettings()
    settings = predictor.task.reading(given)
    tasks = [settings.task]
    if predictor.input_form == TEXT_OR_PAIR:
        settings, tasks = replace(settings, task=AUTO), ["classify", "pair"]
    return scored_examples(
        model, source, lambda: ExampleReader(settings, tasks, new_run=False), test
    )


@once_per_run(kept=2)
def dev_data(model: Model) -> Scored[Example]:
    return examples_to_score(model, None, test=False)


def score(model: Model, source: Source | None) -> Report:
    scored, notes = examples_to_score(model, source), list[str]()
    predictor, parts = open_model(model, Predicts).predictor, scored.parts
    if model.folder and not scored.source.is_same(model.run.config().source):
        parts = _unseen_articles(parts, set(predictor.task.articles), notes)
    label_counts = (len({example.labels for example in part}) for part in parts.values())
    if predictor.task.kind == "classify" and 1 in label_counts:
        # A file of one class, as in IMDB's folders, has no score worth telling.
        parts = {"": [example for part in parts.values() for example in part]}
    total = sum(map(len, parts.values()))
    most = model.settings(FinetuneSettings).score_examples if model.folder else None
    if most and most < total:
        notes.append(_("--score-examples: scored a sample of the {total:,} examples.", total=total))
        parts = {name: spread(part, -(-most // len(parts))) for name, part in parts.items()}
    examples = [example for part in parts.values() for example in part]
    predictor = _for_labels_of(examples, model, notes)
    outcome = predictor.predict(examples)
    scores = predictor.score(examples, outcome)
    if len(parts) > 1:  # such as XQuAD's languages
        found = iter(outcome.found)
        for name, part in zip(_short_names(list(parts)), parts.values(), strict=True):
            own = predictor.task.scores(part, [next(found) for _example in part]) if part else {}
            scores |= {f"{key}_{name}": value for key, value in own.items()}
    notes += predictor.remarks(examples, outcome.cut)
    return Report.of(scored, scores, {"examples": len(examples)}, notes)


def _for_labels_of(examples: Sequence[Example], model: Model, notes: list[str]) -> Predictor:
    """The model's predictor, once it is known to give labels like these."""
    predictor = open_model(model, Predicts).predictor
    if predictor.task.scale and len(predictor.task.labels) > 1:
        raise InputError(
            _("{model} gives several numbers, and the data has only one.", model=model.name)
        )
    if predictor.task.kind == "qa" or predictor.task.scale:
        return predictor
    if not model.folder:
        predictor = _fitted(predictor, examples, notes)
    notes += _unknown_labels(predictor.task, examples)
    return predictor


def _unseen_articles(
    parts: dict[str, list[Example]], seen: set[str], notes: list[str]
) -> dict[str, list[Example]]:
    """XQuAD's questions are translated from SQuAD's, so a model may have been trained on them."""
    fresh = {name: [e for e in part if e.article not in seen] for name, part in parts.items()}
    total, left = (sum(map(len, each.values())) for each in (parts, fresh))
    if not left:
        notes.append(
            _("The model was trained on articles with all these titles: it may know them.")
        )
    elif left < total:
        message = _("Left out {count:,} questions on articles that it was trained on.")
        notes.append(message.format(count=total - left))
    return fresh if left else parts


def _fitted(predictor: Predictor, examples: Sequence[Example], notes: list[str]) -> Predictor:
    """A published model has its own names for the labels, and no training data for a baseline."""
    names = predictor.task.labels
    labels = "".join(label for example in examples for label in example.labels)
    if re.fullmatch(r"[\d\[\], ]+", labels) and not "".join(names).isdecimal():
        message = _("Numbers stand for the model's labels: {labels}, from 0.")
        notes.append(message.format(labels=join_list(names[:9])))
        names = [str(number) for number in range(len(names))]
    task = replace(predictor.task)
    task.learn(examples)
    notes.append(_("The baseline is fitted to the scored examples."))
    return replace(predictor, task=replace(task, labels=names))


def _unknown_labels(task: Task, examples: Sequence[Example]) -> list[str]:
    known, labels = task.labels, [label for example in examples for label in example.labels]
    new = {label for label in set(labels) if not task.knows(label)}
    unknown = [label for label in labels if label in new]
    if len(unknown) == len(labels):
        message = _("The data's labels ({unknown}) are not the model's ({known}).")
        raise InputError(
            message.format(unknown=join_list(sorted(set(unknown))[:5]), known=join_list(known[:5]))
        )
    if not unknown:
        other_scheme = task.kind == "tag" and not {*labels} <= {*known}
        return (
            [_("The data has tags that the model never gives: go by F1.")] if other_scheme else []
        )
    message = _("{count:,} label(s), such as {label}, are new to the model: all wrong.")
    return [message.format(count=len(unknown), label=unknown[0])]


def _short_names(files: list[str]) -> list[str]:
    """`en` and `zh` for xquad.en.json and xquad.zh.json."""
    words = [re.findall(r"[^\W_]+", name.lower()) for name in files]
    shared = set.intersection(*map(set, words))
    return ["_".join(word for word in each if word not in shared) for each in words]
