"""The encoder that fine-tuning starts from: pre-trained, random, or a run's own copy of it."""

from dataclasses import replace

import torch

from nlplab.engine.data.pieces import OwnPieces
from nlplab.engine.encoders.kept_bases import keep_base
from nlplab.engine.encoders.opening import Opened, from_checkpoint, open_fresh, open_rest
from nlplab.engine.hub.files import opening
from nlplab.engine.labs.finetune.coverage import ENOUGH, find_base, measure, starter_base
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.lab import LORA, RANDOM, FinetuneSettings, split_base
from nlplab.engine.labs.finetune.recipe import LARGE_COST, settle_tuning
from nlplab.engine.messages import _
from nlplab.engine.nn.devices import seed_step
from nlplab.engine.nn.encoder import Bert
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Job


def open_base(job: Job[FinetuneSettings], train: list[Example]) -> Opened:
    """A run goes on from its checkpoint, whatever has become of the base that it was given."""
    if job.checkpoint:
        with opening(_("this run")):
            return from_checkpoint(job.checkpoint, _("this run"))
    texts = [f"{example.text} {example.second}" for example in train]
    control, spec = split_base(job.settle("base", starter_base(texts)))
    model = find_base(spec)
    if model.note:
        job.note(model.note)
    job.doing(_("opening {model}", model=model.name))

    def show_download(file: str, done: int, total: int) -> None:
        job.doing(_("downloading {file}: {share:.0%}", file=file, share=done / (total or 1)))

    base = open_fresh(model, show_download)
    if not control:
        return _kept(job, model, base) if _needs_keeping(job, base) else base
    if job.settings.base.lower() == RANDOM and measure(base.pieces, texts).known < ENOUGH:
        job.note(
            _("The starter's vocabulary does not fit this text, so a new one is learnt from it.")
        )
        pieces = OwnPieces.learn(texts, len(base.pieces))
        base = Opened(RANDOM, pieces, Bert(replace(base.encoder.shape, vocabulary=len(pieces))))
    seed_step(job.seed, -2, torch.device("cpu"))
    base.encoder.randomise()
    return replace(base, name=RANDOM, rest={})


def _needs_keeping(job: Job[FinetuneSettings], base: Opened) -> bool:
    """A small base fits into every checkpoint, and so must one that is trained."""
    is_large = base.encoder.shape.token_cost > LARGE_COST
    return is_large and not base.rest and settle_tuning(job, base.encoder) == LORA


def _kept(job: Job[FinetuneSettings], model: Model, base: Opened) -> Opened:
    """Opened again from the copy: the weights stay mapped to their file, which must not change."""
    job.doing(_("copying the base"))
    with opening(model.label):
        kept = open_rest(keep_base(model), base.name)
    job.note(_("The run holds only its changes. The cache keeps one copy of the base for it."))
    return kept
