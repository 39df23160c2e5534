"""An encoder with a task's head on it: its loss, and its predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import torch
from torch import Tensor, nn

from nlplab.engine.data.batching import by_length, spread
from nlplab.engine.data.pieces import Pieces
from nlplab.engine.encoders.opening import Opened
from nlplab.engine.hub import files as hub
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.unlabelled import CHARACTERS
from nlplab.engine.labs.finetune.results import Prediction
from nlplab.engine.labs.finetune.tasks import make_task
from nlplab.engine.labs.finetune.tasks.task import Floats, Task, Window
from nlplab.engine.nn.devices import keeping_random_state
from nlplab.engine.nn.encoder import Batch, Encoder
from nlplab.engine.nn.onednn_products import faster_products

SCORING_TOKENS = 2048  # in one batch
AT_ONCE = 2000  # examples whose windows are held in memory


class Tuned(nn.Module):
    def __init__(self, encoder: Encoder, task: Task) -> None:
        super().__init__()
        self.encoder, self.per_token = encoder, task.per_token
        self.dropout = nn.Dropout(0)
        self.head = nn.Linear(encoder.shape.width, task.outputs)

    def forward(self, batch: Batch) -> Tensor:
        """(batch, length, outputs) or (batch, outputs)."""
        states = self.encoder(batch) if self.per_token else self.encoder.summarise(batch)
        logits: Tensor = self.head(self.dropout(states))
        return logits


@dataclass
class Predictions:
    found: list[Prediction] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)  # one for each target that is known
    cut: int = 0  # examples that were not read whole


@dataclass
class Predictor:
    task: Task
    pieces: Pieces
    network: nn.Module
    device: torch.device | str = "cpu"

    @property
    def input_form(self) -> str:
        return CHARACTERS if self.task.by_character else self.task.kind

    def logits(self, windows: Sequence[Window]) -> Tensor:
        logits: Tensor = self.network(Batch.of([window.row for window in windows], self.device))
        return logits.float()  # under mixed precision they are bfloat16

    def batches(self, windows: Sequence[Window]) -> list[list[int]]:
        lengths = [len(window.row.ids) for window in windows]
        return [members.tolist() for members in by_length(lengths, SCORING_TOKENS)]

    @torch.no_grad()
    def predict(self, examples: Sequence[Example]) -> Predictions:
        self.network.eval()
        outcome = Predictions()
        for start in range(0, len(examples), AT_ONCE):
            some = examples[start : start + AT_ONCE]
            windows = self.task.windows(some, self.pieces)
            by_window: dict[int, Floats] = {}
            for members in self.batches(windows):
                batch = [windows[member] for member in members]
                with faster_products(self.network, sum(len(each.row.ids) for each in batch)):
                    logits = self.logits(batch)
                outcome.losses += self.task.losses(logits, batch).tolist()
                by_window.update(zip(members, logits.cpu().numpy(), strict=True))
            by_example: list[list[tuple[Window, Floats]]] = [[] for _ in some]
            for index, window in enumerate(windows):
                by_example[window.example].append((window, by_window[index]))
            outcome.found += map(self.task.decode, some, by_example)
            outcome.cut += len({window.example for window in windows if window.cut})
        return outcome

    def score(self, examples: Sequence[Example], outcome: Predictions) -> dict[str, float]:
        scores = list(self.task.scores(examples, outcome.found).items())
        loss = "loss", fmean(outcome.losses) if outcome.losses else float("nan")
        return dict([*scores[:2], loss, *scores[2:]])

    def remarks(self, examples: Sequence[Example], cut: int) -> list[str]:
        """What the user should know about how these examples were read."""
        notes = [self.task.say_cut(cut, len(examples))] if cut else []
        texts = [
            self.task.spell(f"{each.text} {each.second}"[:2000]) for each in spread(examples, 200)
        ]
        return notes + self.pieces.misfit(texts)


def tuned_predictor(opened: Opened) -> Predictor:
    with hub.opening(opened.name), keeping_random_state():
        task = make_task(**opened.meta["task"])
        network = Tuned(opened.encoder, task)
        head = {k.removeprefix("head."): torch.from_numpy(v) for k, v in opened.heads.items()}
        network.head.load_state_dict(head)
    return Predictor(task, opened.pieces, network)
