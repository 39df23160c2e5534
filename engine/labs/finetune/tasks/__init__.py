"""The kinds of task. Each is one linear layer on the encoder, read in its own way."""

from typing import Any

from nlplab.engine.labs.finetune.tasks.classification import Classification
from nlplab.engine.labs.finetune.tasks.multi_label import MultiLabel
from nlplab.engine.labs.finetune.tasks.question_answering import QuestionAnswering
from nlplab.engine.labs.finetune.tasks.regression import Regression
from nlplab.engine.labs.finetune.tasks.tagging import Tagging
from nlplab.engine.labs.finetune.tasks.task import Task


def make_task(kind: str, **fields: Any) -> Task:
    if kind == "tag":
        return Tagging(kind, **fields)
    if kind == "qa":
        return QuestionAnswering(kind, **fields)
    if fields.get("multi_label"):
        return MultiLabel(kind, **fields)
    return Regression(kind, **fields) if fields.get("scale") else Classification(kind, **fields)
