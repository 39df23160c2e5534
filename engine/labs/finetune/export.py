"""`runs export --format hf`: a fine-tuned model as transformers' class for its task."""

from pathlib import Path
from typing import Any

import torch
from tokenizers import Regex
from tokenizers.normalizers import Normalizer, Replace
from torch import nn

from nlplab.engine.data.language import FULL_WIDTH, HAN
from nlplab.engine.encoders.export import write_encoder
from nlplab.engine.encoders.opening import open_fresh
from nlplab.engine.hub.convert import as_published
from nlplab.engine.hub.portable_tokenizer import portable, to_half_width
from nlplab.engine.labs.finetune.lab import PUBLISHED_HEADS
from nlplab.engine.labs.finetune.model import Tuned, tuned_predictor
from nlplab.engine.labs.finetune.tasks.task import ALL_FULL_WIDTH, Task
from nlplab.engine.nn.encoder import Bert
from nlplab.engine.runs.models import Model

HEADS = {kind: head for head, kind in PUBLISHED_HEADS.items()}


@torch.no_grad()
def write_hf(model: Model, target: Path) -> None:
    opened = open_fresh(model)
    predictor = tuned_predictor(opened)
    task, network = predictor.task, predictor.network.eval()
    assert isinstance(network, Tuned)
    if task.scale:  # so that the logit is the score itself
        mean, deviation = task.scale
        network.head.weight.mul_(deviation)
        network.head.bias.mul_(deviation).add_(mean)
    head = HEADS.get(task.kind, HEADS["classify"])
    if isinstance(network.encoder, Bert):
        config, weights = _as_bert(network.encoder, network.head, head, task)
    else:
        from nlplab.engine.labs.finetune.foreign_heads import as_its_own_kind

        config, weights = as_its_own_kind(network, opened.pieces, head, model.name)
    tokenizer = portable(opened.pieces, first=_spelling(task))
    config |= _describe(task)
    write_encoder(target, config, weights, opened.pieces, tokenizer, task.max_tokens)


def _as_bert(
    bert: Bert, layer: nn.Linear, head: str, task: Task
) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    config, weights = as_published(bert)
    unused = ("cls.", "bert.pooler.") if task.per_token else ("cls.",)
    weights = {name: tensor for name, tensor in weights.items() if not name.startswith(unused)}
    weights |= layer.state_dict(prefix="qa_outputs." if task.kind == "qa" else "classifier.")
    return config | {"architectures": [f"Bert{head}"]}, weights


def _describe(task: Task) -> dict[str, Any]:
    labels = ["start", "end"] if task.kind == "qa" else task.labels
    config: dict[str, Any] = {
        "id2label": dict(enumerate(labels)),
        "label2id": {label: number for number, label in enumerate(labels)},
        "nlplab": {"kind": task.kind, "by_character": task.by_character},  # to open it here again
    }
    if not task.per_token:
        classes = f"{'multi' if task.multi_label else 'single'}_label_classification"
        config["problem_type"] = "regression" if task.scale else classes
    return config


def _spelling(task: Task) -> list[Normalizer]:
    """What `Task.spell` does, for the tokenizer to do."""
    if task.letters:
        known = "".join(task.letters)
        steps = [Replace(Regex(r"\s"), ""), Replace(Regex(f"[^{known}{known.lower()}]"), "N")]
        # By way of private characters, since the words have bases' letters in them.
        private = {base: chr(0xE000 + ord(base)) for base in known}
        steps += [Replace(Regex(f"[{base}{base.lower()}]"), private[base]) for base in known]
        steps += [Replace(private[base], f" {task.letters[base]}") for base in known]
        return [*steps, Replace(Regex(r"\A "), "")]
    if not task.folds_width:
        return []
    # A tagger may be given a word at a time, and then a Chinese comma has no Chinese beside it.
    latin = r"(?=[\s\S]*[A-Za-z])" if task.kind == "tag" else ""
    without_chinese = rf"(?:\A(?![\s\S]*{HAN.pattern}){latin}|\G(?!\A))"
    marks = {
        chr(code): chr(half) for code, half in ALL_FULL_WIDTH.items() if code not in FULL_WIDTH
    }
    return to_half_width() + [
        Replace(Regex(rf"{without_chinese}[^{mark}]*\K{mark}"), half)
        for mark, half in marks.items()
    ]
