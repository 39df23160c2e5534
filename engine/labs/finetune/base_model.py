"""The encoder that fine-tuning starts from: pre-trained, random, or a run's own copy of it."""

from dataclasses import replace

import torch

from nlplab.engine.data.pieces import OwnPieces
from nlplab.engine.encoders.opening import Opened, from_checkpoint, open_fresh
from nlplab.engine.hub.files import opening
from nlplab.engine.labs.finetune.coverage import ENOUGH, find_base, measure, starter_base
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.lab import RANDOM, FinetuneSettings, split_base
from nlplab.engine.messages import _
from nlplab.engine.nn.devices import seed_step
from nlplab.engine.nn.encoder import Bert
from nlplab.engine.training.trainer import Job


def open_base(job: Job[FinetuneSettings], train: list[Example]) -> Opened:
    """A checkpoint holds its encoder and vocabulary, so a run goes on without its base."""
    if job.checkpoint:
        with opening(_("this run")):
            own = from_checkpoint(job.checkpoint, _("this run"))
        return replace(own, published=own.meta.get("rest"))
    texts = [f"{example.text} {example.second}" for example in train]
    control, spec = split_base(job.settle("base", starter_base(texts)))
    model = find_base(spec)
    if model.note:
        job.note(model.note)
    job.doing(_("opening {model}", model=model.name))
    base = open_fresh(
        model,
        lambda file, done, total: job.doing(
            _("downloading {file}: {share:.0%}", file=file, share=done / (total or 1))
        ),
    )
    if not control:
        return base
    if job.settings.base.lower() == RANDOM and measure(base.pieces, texts).known < ENOUGH:
        job.note(
            _("The starter's vocabulary does not fit this text, so a new one is learnt from it.")
        )
        pieces = OwnPieces.learn(texts, len(base.pieces))
        base = Opened(RANDOM, pieces, Bert(replace(base.encoder.shape, vocabulary=len(pieces))))
    seed_step(job.seed, -2, torch.device("cpu"))
    base.encoder.randomise()
    return replace(base, name=RANDOM, published=None)
