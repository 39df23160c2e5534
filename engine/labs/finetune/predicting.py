"""Applying a fine-tuned model to typed text or to a file."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from nlplab.engine.data.batching import spread
from nlplab.engine.data.record import Record
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.answers import Predicts
from nlplab.engine.labs.finetune.demo import demo_examples
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.columns import NONE_CHOSEN, Columns
from nlplab.engine.labs.finetune.formats.unlabelled import file_examples, typed_example
from nlplab.engine.labs.finetune.lab import COLUMN_SETTINGS, FinetuneSettings
from nlplab.engine.labs.finetune.results import Prediction
from nlplab.engine.labs.finetune.scoring import dev_data
from nlplab.engine.messages import _
from nlplab.engine.models import open_model
from nlplab.engine.runs.models import Model

BROWSED = 200  # dev examples


def predict_example(model: Model, example: Example) -> tuple[Prediction, list[str]]:
    """The prediction, and notes for the user."""
    predictor = open_model(model, Predicts).predictor
    outcome = predictor.predict([example])
    return outcome.found[0], predictor.remarks([example], outcome.cut)


def predict_text(model: Model, text: str, second: str = "") -> tuple[Prediction, list[str]]:
    form = open_model(model, Predicts).predictor.input_form
    return predict_example(model, typed_example(form, text, second))


def predict_texts(
    model: Model, texts: Sequence[Sequence[str]]
) -> tuple[list[Prediction], list[str]]:
    """In batches. Each is a text and its second, as for `predict_text`."""
    predictor = open_model(model, Predicts).predictor
    examples = [typed_example(predictor.input_form, *each) for each in texts]
    outcome = predictor.predict(examples)
    return list(outcome.found), predictor.remarks(examples, outcome.cut)


def predict_file(
    model: Model, text: str, name: str, second: str = ""
) -> tuple[list[Prediction | None], list[str]]:
    """One prediction for each line or row; None where that is empty."""
    predictor = open_model(model, Predicts).predictor
    rows = file_examples(predictor.input_form, text, name, _trained_columns(model), second)
    examples = [row for row in rows if row]
    outcome = predictor.predict(examples)
    found = iter(outcome.found)
    return [next(found) if row else None for row in rows], predictor.remarks(examples, outcome.cut)


def _trained_columns(model: Model) -> Columns:
    """Those that the user chose, and the names of those that the intake found."""
    if not model.folder:
        return NONE_CHOSEN
    path = model.run.data_path
    guesses = Record.read(path).report.guesses if path.exists() else []
    named = {guess.setting: guess.value for guess in guesses if not guess.value.isdecimal()}
    settings = model.settings(FinetuneSettings)
    text, second, label = (named.get(name) or getattr(settings, name) for name in COLUMN_SETTINGS)
    return text, second, label


def dev_examples(model: Model, task: str) -> tuple[list[Example], str]:
    """Some labelled examples that the model was not trained on, and where they come from."""
    if model.folder:
        with suppress(InputError):  # its data need not be on this machine any more
            dev = dev_data(model)
            return spread(dev.examples, BROWSED), dev.source.label
    return [replace(each, labels=()) for each in demo_examples(task, "dev")], _("demo (synthetic)")
