"""What is trained and how fast: the settings that go by the base's size and origin."""

import torch
from torch import nn

from nlplab.engine.data.pieces import HubPieces
from nlplab.engine.encoders.opening import Opened
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.lab import FULL, LORA, FinetuneSettings, split_base
from nlplab.engine.labs.finetune.model import Tuned
from nlplab.engine.labs.finetune.tasks.task import Task
from nlplab.engine.messages import _
from nlplab.engine.nn.encoder import Encoder, set_dropout
from nlplab.engine.nn.lora import AdaptedLinear, add_adapters, is_adapter
from nlplab.engine.nn.optimiser import Recipe
from nlplab.engine.training.precision import uses_bfloat16
from nlplab.engine.training.trainer import Job

LARGE_TABLE = 10_000_000  # numbers
LARGE_COST = 10e6  # operations for one token: BERT-Tiny takes 0.8 million
ADAPTED_COST = 50e6  # DistilBERT takes 85 million, and BERT-base 170
ADAPTER_BOOST = 16  # of the learning rate, so that one rate means much the same with and without


def settle_tuning(job: Job[FinetuneSettings], encoder: Encoder) -> str:
    """Adapters suit a large base that knows something already."""
    is_random = split_base(job.settings.base)[0]
    adaptable = bool(linear_layers(encoder))
    suits = adaptable and encoder.shape.token_cost > ADAPTED_COST and not is_random
    tuning = job.settle("tuning", LORA if suits else FULL)
    if tuning == LORA and not adaptable:
        raise InputError(_("This base has no layers that take adapters: --tuning must be full."))
    return tuning


def plan_recipe(
    job: Job[FinetuneSettings], network: Tuned, base: Opened, task: Task, device: torch.device
) -> Recipe:
    """Also sets the network's dropout, freezes what is to stay, and adds the adapters."""
    shape = base.encoder.shape
    is_large = shape.token_cost > LARGE_COST
    is_published = isinstance(base.pieces, HubPieces) and not split_base(job.settings.base)[0]
    # With one label for a text in its own language, a published model soon overfits.
    gentle = is_published and not task.per_token and not task.letters
    set_dropout(network, job.settle("dropout", 0.2 if gentle and not is_large else 0.1))
    # The wider the model, the smaller its steps: 5e-5 for BERT-base, as in the paper.
    learning_rate = min(2e-3, 5e-5 * (768 / shape.width) ** (1.15 if gentle else 1.7))

    by_rows = _choose_weights(job, base)
    boosts = dict.fromkeys(("head.weight", "head.bias"), max(1, shape.width / 64))
    boosts |= dict.fromkeys(filter(is_adapter, dict(network.named_parameters())), ADAPTER_BOOST)
    return Recipe(
        job.settle("learning_rate", learning_rate),
        job.settings.weight_decay,
        warm_up=0.06,
        betas=(0.9, 0.99),
        boosts=boosts,
        by_rows=by_rows,
        bfloat16=uses_bfloat16(job, device, is_large),
    )


def _choose_weights(job: Job[FinetuneSettings], base: Opened) -> nn.Embedding | None:
    """Returns the word vectors if they are to be trained, which is done row by row."""
    encoder, table = base.encoder, base.encoder.word_table()
    adapts = settle_tuning(job, encoder) == LORA
    # The gradient need not go down through frozen layers, and the lowest have least to learn.
    lowest = encoder.shape.layers // 3 if adapts and base.has_our_blocks else 0
    frozen = job.settle("freeze_layers", lowest)
    for part in [table, *(encoder.lower_parts(frozen) if frozen else ())]:
        part.requires_grad_(False)
    if adapts:
        _adapt(job, encoder, frozen)
    usual = "freeze" if adapts or frozen or table.weight.numel() > LARGE_TABLE else "train"
    return table if job.settle("word_vectors", usual) == "train" else None


def _adapt(job: Job[FinetuneSettings], encoder: Encoder, frozen: int) -> None:
    """Adapters learn in place of all that is not frozen yet."""
    if not job.checkpoint:  # which brings its own
        layers = linear_layers(encoder)
        upper = (name for name, layer in layers.items() if layer.weight.requires_grad)
        add_adapters(encoder, upper, job.settings.rank)
        message = _(
            "The base stays as it is, and adapters (LoRA) of rank {rank} learn in the top "
            "{top} of its {layers} layers. --tuning full trains the weights themselves."
        )
        depth = encoder.shape.layers
        job.note(message.format(rank=job.settings.rank, top=max(0, depth - frozen), layers=depth))
    for name, parameter in encoder.named_parameters():
        parameter.requires_grad_(is_adapter(name))


def linear_layers(encoder: Encoder) -> dict[str, nn.Linear | AdaptedLinear]:
    """But for the one that scores words, which is the word vectors again."""
    table = encoder.word_table().weight
    return {
        name: layer
        for name, layer in encoder.named_modules()
        if isinstance(layer, nn.Linear | AdaptedLinear) and layer.weight is not table
    }
