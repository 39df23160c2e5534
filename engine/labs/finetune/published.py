"""Models that came from Hugging Face already fine-tuned. They answer as transformers has them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from nlplab.engine.data.pieces import HubPieces, Row
from nlplab.engine.errors import InputError
from nlplab.engine.hub import files as hub
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.unlabelled import TEXT_OR_PAIR
from nlplab.engine.labs.finetune.lab import PUBLISHED_HEADS, published_head
from nlplab.engine.labs.finetune.model import SCORING_TOKENS, Predictor
from nlplab.engine.labs.finetune.results import Rated
from nlplab.engine.labs.finetune.tasks import make_task
from nlplab.engine.labs.finetune.tasks.multi_label import MultiLabel
from nlplab.engine.labs.finetune.tasks.regression import Regression
from nlplab.engine.labs.finetune.tasks.task import Task, Window, WindowLogits
from nlplab.engine.messages import _
from nlplab.engine.runs.models import Model

MAX_TOKENS = 8192
ANSWER_WINDOW = 384  # tokens, as such models are trained
SEGMENTED = ("xlnet", "funnel")  # they read segments, and their configs do not say so
AS_IT_IS = [0.0, 1.0]  # the scale of a score that needs none


@dataclass
class PublishedPredictor(Predictor):
    pieces: HubPieces
    reads_segments: bool = False

    @property
    def input_form(self) -> str:
        return TEXT_OR_PAIR if self.task.kind == "classify" else super().input_form

    def batches(self, windows: Sequence[Window]) -> list[list[int]]:
        """Never padded: GPT-2 has no token for it, and some models would notice it anyway.

        BART also wants equally many end tokens in each row.
        """
        alike = defaultdict(list)
        for number, window in enumerate(windows):
            ids = window.row.ids
            alike[len(ids), sum(index in self.pieces.specials for index in ids)].append(number)
        batches = []
        for (length, _specials), members in alike.items():
            size = max(1, SCORING_TOKENS // length)
            batches += [members[start : start + size] for start in range(0, len(members), size)]
        return batches

    def logits(self, windows: Sequence[Window]) -> Tensor:
        ids = torch.tensor([window.row.ids for window in windows])
        inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        if self.reads_segments:
            inputs["token_type_ids"] = torch.tensor([self._segments(each.row) for each in windows])
        return logits_of(self.network(**inputs))

    def _segments(self, row: Row) -> list[int]:
        """As the tokenizer numbers them, which for XLNet's [CLS] is a third kind."""
        layout, is_pair = self.pieces.layout, row.second_at < len(row.ids)
        sample = self.pieces.tokenizer.encode("a", "b" if is_pair else None).type_ids
        before, after = sample[: len(layout.before)], sample[len(sample) - len(layout.after) :]
        first, second = sample[len(before)], sample[-len(after) - 1]
        texts = range(len(before), len(row.ids) - len(after))
        return [*before, *(first if at < row.second_at else second for at in texts), *after]


def logits_of(output: Any) -> Tensor:
    if "start_logits" in output:
        return torch.stack([output.start_logits, output.end_logits], -1)
    logits: Tensor = output.logits
    return logits


class Relevance(Regression):
    """One logit, of which the model does not say what it means: a reranker's, most often."""

    def decode(self, example: Example, outputs: WindowLogits) -> Rated:
        found = super().decode(example, outputs)
        return replace(found, probability=torch.tensor(found.score).sigmoid().item())


def published_predictor(model: Model) -> Predictor:
    from nlplab.engine.hub.wrapped import auto_pieces, max_tokens, pretrained

    head = published_head(hub.read_config(model.name))
    assert head is not None
    with hub.opening(model.name):
        folder = hub.fetch(model.name)
        (network, missing), pieces = pretrained(folder, head), auto_pieces(folder)
        if missing:
            message = _("{model} lacks some of its weights, such as {weight}.")
            raise InputError(message.format(model=model.name, weight=missing[0]))
        config, options = network.config, hub.read_json(folder / "tokenizer_config.json")
        limit = int(
            min(MAX_TOKENS, max_tokens(network), options.get("model_max_length") or MAX_TOKENS)
        )
        task = _task(PUBLISHED_HEADS[head], config, limit)
    task.folds_width = True
    task.by_character = (
        task.kind == "tag" and pieces.is_chinese and len(pieces.ids(["我们"])[0]) == 2
    )
    if exported := getattr(config, "nlplab", None):  # from here, so there is no need to guess
        task.by_character = bool(exported.get("by_character"))
        task.kind = "pair" if exported.get("kind") == "pair" else task.kind
    if not pieces.tokenizer.num_special_tokens_to_add(is_pair=True):
        pieces.layout = replace(pieces.layout, between=[])
    if getattr(config, "pad_token_id", None) is None:
        config.pad_token_id = -1  # no token: without one, transformers refuses any batch
    reads_segments = getattr(config, "type_vocab_size", 0) > 1 or config.model_type in SEGMENTED
    return PublishedPredictor(task, pieces, network, reads_segments=reads_segments)


def _task(kind: str, config: Any, limit: int) -> Task:
    labels = [str(config.id2label[index]) for index in range(config.num_labels)]
    if len(set(labels)) < len(labels):
        labels = [f"{label} ({index})" for index, label in enumerate(labels)]
    if kind != "classify":
        return make_task(
            kind, max_tokens=min(limit, ANSWER_WINDOW) if kind == "qa" else limit, labels=labels
        )
    if any("entail" in label.lower() for label in labels):
        kind = "pair"
    if config.problem_type == "multi_label_classification":
        return MultiLabel(kind, limit, labels, multi_label=True)
    if len(labels) > 1 and config.problem_type != "regression":
        return make_task(kind, max_tokens=limit, labels=labels)
    names = ["score"] if labels == ["LABEL_0"] else labels
    scorer = Regression if config.problem_type == "regression" else Relevance
    return scorer(kind, limit, names, scale=AS_IT_IS)
