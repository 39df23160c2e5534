"""An encoder with a task's head on it: its loss, and its predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from nlplab.engine.data.batching import by_length
from nlplab.engine.data.pieces import Pieces
from nlplab.engine.encoders.opening import open_shared, opening
from nlplab.engine.errors import InputError
from nlplab.engine.hub import files as hub
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.results import Prediction
from nlplab.engine.labs.finetune.tasks import Floats, Task, Window, make_task
from nlplab.engine.nn.dropout import Dropout
from nlplab.engine.nn.encoder import Batch, Encoder
from nlplab.engine.nn.losses import IGNORED
from nlplab.engine.runs.models import Model

SCORING_TOKENS = 2048  # in one batch
AT_ONCE = 2000  # examples whose windows are held in memory
# The ending of a Hugging Face model's architecture, if it was fine-tuned already.
READY_MADE = {
    "ForSequenceClassification": "classify",
    "ForTokenClassification": "tag",
    "ForQuestionAnswering": "qa",
}


class Tuned(nn.Module):
    def __init__(self, encoder: Encoder, task: Task) -> None:
        super().__init__()
        self.encoder, self.per_token = encoder, task.per_token
        self.dropout = Dropout(0)
        self.head = nn.Linear(encoder.shape.width, task.outputs)

    def forward(self, batch: Batch) -> Tensor:
        """(batch, length, outputs) or (batch, outputs)."""
        states = self.encoder(batch) if self.per_token else self.encoder.summarise(batch)
        scores: Tensor = self.head(self.dropout(states))
        return scores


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
class Predictor:
    task: Task
    pieces: Pieces
    network: nn.Module
    device: torch.device | str = "cpu"

    def run(self, windows: Sequence[Window]) -> tuple[Tensor, Tensor, int]:
        """The network's scores, the sum of their losses, and how many targets that is over."""
        batch = Batch.of([window.row for window in windows], self.device)
        scores = logits = self.network(batch)
        if self.task.kind == "tag":
            targets = np.full(batch.ids.shape, IGNORED)
            for row, window in zip(targets, windows, strict=True):
                row[: len(window.target)] = window.target
            logits, targets = scores.flatten(0, 1), targets.ravel()
        else:
            targets = np.array([window.target for window in windows])
            if self.task.kind == "qa" and batch.padding is not None:  # positions are its classes
                logits = scores.masked_fill(batch.padding[..., None], -1e4)
        wanted = torch.from_numpy(targets).to(self.device)
        loss = nn.functional.cross_entropy(logits, wanted, reduction="sum")
        return scores, loss, int((targets != IGNORED).sum())

    def predict(self, examples: Sequence[Example]) -> "Outcome":
        self.network.eval()
        outcome = Outcome([])
        for start in range(0, len(examples), AT_ONCE):
            some = examples[start : start + AT_ONCE]
            windows = self.task.windows(some, self.pieces)
            seen: list[list[tuple[Window, Floats]]] = [[] for _ in some]
            scored = dict(self._score(windows, outcome))
            for index, window in enumerate(windows):
                seen[window.example].append((window, scored[index]))
            outcome.found += map(self.task.decode, some, seen)
            outcome.cut += len({window.example for window in windows if window.cut})
        return outcome

    @torch.no_grad()
    def _score(self, windows: list[Window], outcome: "Outcome") -> Iterator[tuple[int, Floats]]:
        for members in by_length([len(window.row.ids) for window in windows], SCORING_TOKENS):
            scores, loss, targets = self.run([windows[member] for member in members])
            outcome.loss += loss.item()
            outcome.targets += targets
            yield from zip(members.tolist(), scores.cpu().numpy(), strict=True)

    def score(self, examples: Sequence[Example], outcome: "Outcome") -> dict[str, float]:
        scores = list(self.task.scores(examples, outcome.found).items())
        loss = "loss", outcome.loss / outcome.targets if outcome.targets else float("nan")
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


@dataclass
class Outcome:
    found: list[Prediction]
    loss: float = 0.0
    targets: int = 0
    cut: int = 0  # examples that were not read whole


@lru_cache(maxsize=2)
def open_predictor(model: Model) -> Predictor:
    if model.lab != "finetune":
        return _ready_made(model)
    opened = open_shared(model)
    with opening(model.label):
        task = make_task(**opened.meta["task"])
        network = Tuned(opened.encoder, task)
        head = {k.removeprefix("head."): torch.from_numpy(v) for k, v in opened.heads.items()}
        network.head.load_state_dict(head)
    return Predictor(task, opened.pieces, network)


def ready_made_head(model: Model) -> str | None:
    if model.folder:
        return None
    names = hub.read_json(hub.fetch(model.name) / "config.json").get("architectures") or [""]
    return next((head for head in READY_MADE if str(names[0]).endswith(head)), None)


def _ready_made(model: Model) -> Predictor:
    if (head := ready_made_head(model)) is None:
        raise InputError(
            f"{model.name} has not been fine-tuned for a task. To do that: "
            f"nlplab train finetune --base {model.name} --data DATA"
        )
    from nlplab.engine.hub.wrapped import auto_pieces, pretrained

    with opening(model.name):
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
