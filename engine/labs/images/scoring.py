"""Scoring a classifier on its own test split, or on other data."""

from dataclasses import replace

import numpy as np

from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.labs.images.classifier import Classifier, load_classifier
from nlplab.engine.labs.images.data import read_labelled
from nlplab.engine.labs.images.examples import Examples, Inputs, Labelled
from nlplab.engine.labs.images.findings import data_of
from nlplab.engine.labs.images.lab import ImageSettings
from nlplab.engine.labs.images.table import class_key, in_order
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Report


def score(model: Model, source: Source | None) -> Report:
    classifier, trained_on = load_classifier(model), model.run.config().source
    if source is None or source.spec == trained_on.spec:
        source, data = trained_on, data_of(model)
        examples, part = data.splits["test"], "test split"
    else:
        side = classifier.shape[-1] if len(classifier.shape) > 1 else 32
        data = read_labelled(source, replace(model.settings(ImageSettings), side=side))
        split = next(name for name in ("test", "dev", "train") if name in data.splits)
        part = f"{split} split" if len(data.splits) > 1 else "all of it"
        labels = _labels(classifier, data, data.splits[split], source)
        examples = Examples(_inputs(classifier, data, data.splits[split], source), labels)
    counts = {"examples": len(examples)}
    about = f"{source.label}, {part}"
    return Report(classifier.evaluate(examples), about, source.synthetic, counts, data.notes)


def _inputs(classifier: Classifier, data: Labelled, examples: Examples, source: Source) -> Inputs:
    inputs, shape = examples.inputs, classifier.shape
    if not examples.are_images and len(shape) == 1:
        return in_order(inputs, data.columns, classifier.columns, source.spec)
    if not examples.are_images or list(inputs.shape[2:]) != shape[1:]:
        have, want = ("×".join(map(str, each)) for each in (inputs.shape[1:], shape))
        raise InputError(f"{source.spec} has inputs of size {have}, and the model takes {want}.")
    if inputs.shape[1] == shape[0]:
        return inputs
    return np.repeat(inputs.mean(1, np.float32, keepdims=True), shape[0], 1)  # colour against grey


def _labels(classifier: Classifier, data: Labelled, examples: Examples, source: Source) -> Inputs:
    """Classes are matched by name, since another file may list them in another order."""
    number = {class_key(name): index for index, name in enumerate(classifier.classes)}
    if examples.are_images and not any(map(str.isdecimal, number)):  # IDX files only number them
        number |= {str(index): index for index in range(len(classifier.classes))}
    labels = np.array([number.get(class_key(name), -1) for name in data.classes])[examples.labels]
    if (labels < 0).any():
        name = quoted(data.classes[examples.labels[labels.argmin()]])
        known = quoted(", ".join(classifier.classes), 200)
        raise InputError(f"{source.spec} has a class {name}, and the model knows only {known}.")
    return labels
