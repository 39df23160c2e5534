"""An encoder with a task's head on it: its loss, and its predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import torch
from torch import Tensor, nn

from nlplab.engine.data.batching import by_length
from nlplab.engine.data.pieces import Pieces
from nlplab.engine.encoders.opening import Opened
from nlplab.engine.errors import InputError
from nlplab.engine.hub import files as hub
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.lab import READY_MADE, ready_made_head
from nlplab.engine.labs.finetune.results import Prediction
from nlplab.engine.labs.finetune.tasks import make_task
from nlplab.engine.labs.finetune.tasks.task import Floats, Task, Window
from nlplab.engine.nn.devices import keeping_random_state
from nlplab.engine.nn.encoder import Batch, Encoder
from nlplab.engine.runs.models import Model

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


class ReadyMade(nn.Module):
    """A model that came from Hugging Face with its head."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, batch: Batch) -> Tensor:
        from nlplab.engine.hub.wrapped import inputs

        out = self.model(**inputs(batch, self.model.config))
        if "start_logits" in out:
            return torch.stack([out.start_logits, out.end_logits], -1)
        scores: Tensor = out.logits
        return scores


@dataclass
class Outcome:
    found: list[Prediction] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)  # one for each target that is known
    cut: int = 0  # examples that were not read whole


@dataclass
class Predictor:
    task: Task
    pieces: Pieces
    network: nn.Module
    device: torch.device | str = "cpu"

    def logits(self, windows: Sequence[Window]) -> Tensor:
        logits: Tensor = self.network(Batch.of([window.row for window in windows], self.device))
        return logits

    def batches(self, windows: Sequence[Window]) -> list[list[int]]:
        lengths = [len(window.row.ids) for window in windows]
        return [members.tolist() for members in by_length(lengths, SCORING_TOKENS)]

    @torch.no_grad()
    def predict(self, examples: Sequence[Example]) -> Outcome:
        self.network.eval()
        outcome = Outcome()
        for start in range(0, len(examples), AT_ONCE):
            some = examples[start : start + AT_ONCE]
            windows = self.task.windows(some, self.pieces)
            by_window: dict[int, Floats] = {}
            for members in self.batches(windows):
                batch = [windows[member] for member in members]
                logits = self.logits(batch)
                outcome.losses += self.task.losses(logits, batch).tolist()
                by_window.update(zip(members, logits.cpu().numpy(), strict=True))
            by_example: list[list[tuple[Window, Floats]]] = [[] for _ in some]
            for index, window in enumerate(windows):
                by_example[window.example].append((window, by_window[index]))
            outcome.found += map(self.task.decode, some, by_example)
            outcome.cut += len({window.example for window in windows if window.cut})
        return outcome

    def score(self, examples: Sequence[Example], outcome: Outcome) -> dict[str, float]:
        scores = list(self.task.scores(examples, outcome.found).items())
        loss = "loss", fmean(outcome.losses) if outcome.losses else float("nan")
        return dict([*scores[:2], loss, *scores[2:]])

    def remarks(self, examples: Sequence[Example], cut: int) -> list[str]:
        """What the user should know about how these examples were read."""
        notes = []
        if cut:
            limit = self.task.max_tokens
            what = (
                "question(s) were cut to half" if self.task.kind == "qa" else "text(s) were cut to"
            )
            notes.append(f"{cut:,} of {len(examples):,} {what} the limit of {limit:,} tokens.")
        texts = [f"{each.text} {each.second}" for each in examples[:: len(examples) // 200 + 1]]
        return notes if self.task.letters else notes + self.pieces.misfit(texts)


def tuned_predictor(opened: Opened) -> Predictor:
    with hub.opening(opened.name), keeping_random_state():
        task = make_task(**opened.meta["task"])
        network = Tuned(opened.encoder, task)
        head = {k.removeprefix("head."): torch.from_numpy(v) for k, v in opened.heads.items()}
        network.head.load_state_dict(head)
    return Predictor(task, opened.pieces, network)


def published_predictor(model: Model) -> Predictor:
    head = ready_made_head(hub.read_config(model.name))
    assert head is not None
    from nlplab.engine.hub.wrapped import auto_pieces, pretrained

    with hub.opening(model.name):
        folder = hub.fetch(model.name)
        (network, missing), pieces = pretrained(folder, head), auto_pieces(folder)
        if missing:
            raise InputError(f"{model.name} lacks some of its weights, such as {missing[0]}.")
        config = network.config
        labels = [config.id2label[index] for index in range(config.num_labels)]
        if len(labels) < 2:
            raise InputError(f"{model.name} gives a number, not a class, a tag or an answer.")
        limit = min(384, (getattr(config, "max_position_embeddings", None) or 512) - 2)
    inference = READY_MADE[head] == "classify" and any("entail" in k.lower() for k in labels)
    task = make_task("pair" if inference else READY_MADE[head], max_tokens=limit, labels=labels)
    return Predictor(task, pieces, ReadyMade(network))
