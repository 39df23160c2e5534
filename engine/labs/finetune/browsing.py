"""One prediction at a time: on the user's text, or on a dev example beside its gold answer."""

from dataclasses import dataclass, replace

from nlplab.engine.data.labels import label_key
from nlplab.engine.data.language import split_pair
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.answers import Predicts
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.labels import as_number
from nlplab.engine.labs.finetune.results import Answered, MultiLabelled, Prediction, Rated, Tagged
from nlplab.engine.messages import _


@dataclass(frozen=True)
class Browsed:
    task: str
    typed: str  # empty for a dev example
    example: Example  # a dev one. A lone question is put to its passage
    place: str
    prediction: Prediction
    notes: list[str]
    tolerance: float  # a score that is off by less counts as right: half a standard deviation

    @property
    def as_typed(self) -> str:
        """The input, as the user would type it."""
        if self.typed or isinstance(self.prediction, Answered) or not self.example.second:
            return self.typed or self.example.text
        return f"{self.example.text} || {self.example.second}"

    @property
    def gold_tags(self) -> Tagged | None:
        if isinstance(self.prediction, Tagged) and self.example.labels and not self.typed:
            return replace(self.prediction, tags=list(self.example.labels))
        return None

    @property
    def gold(self) -> tuple[bool, str] | None:
        """Whether the prediction is right, and the gold answer in words."""
        labels, found = self.example.labels, self.prediction
        if self.typed or not labels:
            return None
        if isinstance(found, Tagged):
            pairs = zip(found.words, found.tags, labels, strict=True)
            missed = [(word, true) for word, tag, true in pairs if tag != true]
            wrong = [_("{word} is {tag}", word=word, tag=true) for word, true in missed]
            return not wrong, ", ".join(wrong) or _("the same")
        if isinstance(found, MultiLabelled):
            return {*map(label_key, found.labels)} == {*map(label_key, labels)}, ", ".join(labels)
        if isinstance(found, Rated):
            return abs(found.score - (as_number(labels[0]) or 0)) <= self.tolerance, labels[0]
        return label_key(found.line) in map(label_key, labels), " / ".join(labels)

    def asked_of(self, other: Predicts) -> "Browsed":
        if other.task != self.task:
            message = _("{model} has another task: {task}, not {wanted}.")
            raise InputError(
                message.format(model=other.model.name, task=other.task, wanted=self.task)
            )
        return _predict(other, self.typed, self.example, self.place)


def browse_examples(model: Predicts, typed: str, number: int) -> Browsed:
    from nlplab.engine.labs.finetune.predicting import dev_examples

    examples, origin = dev_examples(model.model, model.task)
    number %= len(examples)
    if typed:
        place = _("dev examples")
    else:
        place = _("{number} of {count} · {origin}")
        place = place.format(number=number + 1, count=len(examples), origin=origin)
    return _predict(model, typed, examples[number], place)


def _predict(model: Predicts, typed: str, example: Example, place: str) -> Browsed:
    from nlplab.engine.labs.finetune.predicting import predict_example, predict_text

    if typed:
        lone_question = model.task == "qa" and len(split_pair(typed)) == 1
        found = predict_text(model.model, typed, example.second if lone_question else "")
    else:
        found = predict_example(model.model, example)
    _, deviation = model.predictor.task.scale or (0, 0)
    return Browsed(model.task, typed, example, place, *found, tolerance=deviation / 2)
