"""Scoring a classifier on its own test split, or on other data."""

from nlplab.engine.data.sources import Source
from nlplab.engine.labs.images.classifier import Classifier
from nlplab.engine.labs.images.data import ImageReader
from nlplab.engine.labs.images.examples import UNKNOWN, Examples
from nlplab.engine.labs.images.lab import ImageSettings
from nlplab.engine.messages import _
from nlplab.engine.models import open_model
from nlplab.engine.runs.data import scored_examples
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Report


def score(model: Model, source: Source | None) -> Report:
    classifier, settings = open_model(model, Classifier), model.settings(ImageSettings)
    scored = scored_examples(model, source, lambda: ImageReader(settings, classifier.form))
    examples = Examples.of(scored.examples, classifier.classes)
    known = examples[examples.labels != UNKNOWN]
    if not len(known) or not scored.source.is_same(model.run.config().source):
        examples.require_known(scored.examples, classifier.classes, scored.source.spec)
    scores, notes = classifier.evaluate(known), []
    if unseen := len(examples) - len(known):
        scores["accuracy"] *= len(known) / len(examples)
        message = _("{count:,} are of a class that training lacked: all wrong, and no loss.")
        notes.append(message.format(count=unseen))
    return Report.of(scored, scores, {"examples": len(examples)}, notes)
