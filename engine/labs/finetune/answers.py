"""How a model with a task's head answers: as any encoder does, and with predictions."""

from functools import cached_property
from typing import TYPE_CHECKING

from nlplab.engine.data.language import is_dna
from nlplab.engine.encoders.answers import OpenEncoder
from nlplab.engine.inspect.reading import Input
from nlplab.engine.labs.finetune.lab import LAB
from nlplab.engine.messages import N_
from nlplab.engine.runs.run import list_runs

if TYPE_CHECKING:
    from nlplab.engine.labs.finetune.model import Predictor


class Predicts(OpenEncoder):
    lacking = N_("{model} has not been fine-tuned for a task.")

    @cached_property
    def predictor(self) -> "Predictor":
        from nlplab.engine.labs.finetune.model import tuned_predictor
        from nlplab.engine.labs.finetune.published import published_predictor

        return (
            tuned_predictor(self.opened) if self.model.folder else published_predictor(self.model)
        )

    @property
    def task(self) -> str:
        return self.predictor.task.kind

    def read(self, text: str, second: str | None = None) -> Input:
        """A model that was fine-tuned on DNA reads each base as a word."""
        return super().read(self.predictor.task.spell(text) if is_dna([text]) else text, second)


def newest_run() -> str | None:
    """The folder of the last model that was fine-tuned: no starter has a task."""
    runs = [each.run for each in list_runs() if each.config and each.config.lab == LAB.name]
    return next((str(run.folder) for run in runs if run.checkpoints()), None)
