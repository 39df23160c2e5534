"""Applying a fine-tuned model to typed text or to a file."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from nlplab.engine.data.batching import spread
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.answers import Predicts
from nlplab.engine.labs.finetune.data import Reader
from nlplab.engine.labs.finetune.demo import demo_examples
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.columns import Columns
from nlplab.engine.labs.finetune.formats.unlabelled import file_examples, typed_example
from nlplab.engine.labs.finetune.lab import FinetuneSettings
from nlplab.engine.labs.finetune.results import Prediction
from nlplab.engine.models import open_model
from nlplab.engine.runs.models import Model

BROWSED = 200  # dev examples


def predict_text(model: Model, text: str, second: str = "") -> tuple[Prediction, list[str]]:
    """The prediction, and notes for the user."""
    return predict_example(
        model, typed_example(open_model(model, Predicts).predictor.task.kind, text, second)
    )


def predict_file(
    model: Model, text: str, name: str, second: str = ""
) -> tuple[list[Prediction | None], list[str]]:
    """One prediction for each line or row; None where that is empty."""
    predictor = open_model(model, Predicts).predictor
    columns = model.settings(FinetuneSettings).columns if model.folder else ("", "", "")
    rows = file_examples(predictor.task.kind, text, name, columns, second)
    examples = [row for row in rows if row]
    outcome = predictor.predict(examples)
    found = iter(outcome.found)
    return [next(found) if row else None for row in rows], predictor.remarks(examples, outcome.cut)


def dev_examples(model: Model, task: str) -> tuple[list[Example], str]:
    """Some labelled examples that the model was not trained on, and where they come from."""
    if model.folder:
        with suppress(InputError):  # its data need not be on this machine any more
            source = model.run.config().source
            return _dev(source, task, model.settings(FinetuneSettings).columns), source.label
    return [replace(each, labels=()) for each in demo_examples(task, "dev")], "demo (synthetic)"


@lru_cache(maxsize=4)
def _dev(source: Source, task: str, columns: Columns) -> list[Example]:
    return spread(Reader(source, task, columns).training()[1], BROWSED)


def predict_example(model: Model, example: Example) -> tuple[Prediction, list[str]]:
    predictor = open_model(model, Predicts).predictor
    outcome = predictor.predict([example])
    return outcome.found[0], predictor.remarks([example], outcome.cut)
