"""Fine-tuning: a new head on a pre-trained encoder, and small steps for both."""

from dataclasses import asdict, replace
from typing import Any

import torch

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.batching import LengthBatches, spread
from nlplab.engine.data.cached_cutter import CachedCutter
from nlplab.engine.data.language import is_dna
from nlplab.engine.data.pieces import HubPieces
from nlplab.engine.encoders.opening import Opened
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.base_model import open_base
from nlplab.engine.labs.finetune.data import ExampleReader
from nlplab.engine.labs.finetune.dna import words_for_bases
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.lab import FinetuneSettings, split_base
from nlplab.engine.labs.finetune.labels import SCORES, SETS
from nlplab.engine.labs.finetune.model import Predictor, Tuned
from nlplab.engine.labs.finetune.tasks import make_task
from nlplab.engine.labs.finetune.tasks.question_answering import mostly_answerable
from nlplab.engine.labs.finetune.tasks.regression import Regression
from nlplab.engine.labs.finetune.tasks.task import Task
from nlplab.engine.machine import require_memory
from nlplab.engine.messages import _, join_list
from nlplab.engine.nn.devices import seed_step
from nlplab.engine.nn.encoder import Encoder, Shape, set_dropout
from nlplab.engine.nn.optimiser import Recipe
from nlplab.engine.training.network_trainer import Loss, NetworkTrainer
from nlplab.engine.training.trainer import DevScores, Job

LARGE_TABLE = 10_000_000  # numbers
LARGE_COST = 10e6  # operations for one token
# Operations that a CPU may spend on dev scores: about a second at a checkpoint, ten at the end.
QUICK_SCORING, FINAL_SCORING = 30e9, 500e9


class FinetuneTrainer(NetworkTrainer[Tuned]):
    def __init__(self, job: Job[FinetuneSettings]) -> None:
        super().__init__(job)
        resumed = make_task(**job.checkpoint.meta["task"]) if job.checkpoint else None
        settings = resumed.reading(job.settings) if resumed else job.settings
        reader = ExampleReader(settings, new_run=not resumed)
        splits = job.read(reader)
        train = [each for each in splits.train if reader.kind != "qa" or each.start >= 0]
        labels = {label for example in train for label in reader.labels(example)}
        if resumed and not all(map(resumed.knows, labels)):  # runs of 0.1 have no fingerprint
            raise InputError(_("The data's labels have changed since this run began."))

        base = open_base(job, train)
        self.task = resumed or _new_task(job, reader, train, base)
        self.task.max_tokens = min(settings.max_tokens, base.encoder.shape.max_tokens)
        as_read = self.task.reading(job.settings)
        for name in ("task", "labels", "skip_label"):
            job.settle(name, getattr(as_read, name))
        seed_step(job.seed, -1, torch.device("cpu"))
        network = Tuned(base.encoder, self.task)
        self.predictor = Predictor(self.task, base.pieces, network, self.device)

        job.doing(_("cutting the text into pieces"))
        self._plan_batches(job, train, base.encoder.shape)
        self._plan_scoring(job, splits.dev, base.encoder.shape)
        recipe = _recipe(job, network, base, self.task)
        self.prepare(network, recipe, _meta(self.task, base), _left_on_hub(network, base, recipe))

    def loss(self, step: int, progress: float) -> Loss:
        windows = [self.windows[member] for member in self.batches.at(step)]
        logits = self.predictor.logits(windows)
        losses = self.task.losses(logits, windows)
        loss = losses.sum() / max(1, len(losses))  # a window may hold no target
        examples = max(1, round(len(windows) * self.examples_per_window))
        return Loss(loss, {"loss": loss.item()}, examples)

    def evaluate(self, final: bool) -> DevScores:
        examples = self.dev if final else self.quick
        scores = self.predictor.score(examples, self.predictor.predict(examples))
        return DevScores(scores, len(examples), self.dev_size, "examples")

    def load(self, checkpoint: Checkpoint) -> None:
        """The task was taken from this checkpoint, and differs only in what a fork changed."""
        super().load(replace(checkpoint, meta=self.meta))

    def _plan_batches(self, job: Job[FinetuneSettings], train: list[Example], shape: Shape) -> None:
        self.windows = self.task.windows(train, CachedCutter(self.predictor.pieces))
        if cut := len({window.example for window in self.windows if window.cut}):
            job.note(self.task.say_cut(cut, len(train)))
        if self.task.kind == "qa":
            self.windows = mostly_answerable(self.windows)
        lengths = [len(window.row.ids) for window in self.windows]
        # A large model on a CPU gets few steps, and learns more from many small ones.
        slow = self.device.type == "cpu" and shape.token_cost > LARGE_COST
        tokens, batch = job.settle("batch_tokens", 512 if slow else 4096), job.settings.batch
        self.batches = LengthBatches(lengths, tokens, job.seed, batch)
        self.examples_per_window = len(train) / len(self.windows)
        self.tokens_per_example = sum(lengths) / len(train)
        largest = max(min(tokens, min(batch, len(lengths)) * max(lengths)), max(lengths))
        require_memory(
            shape.token_cost * 20 + 120 * largest * shape.width * shape.layers, _("This")
        )

    def _plan_scoring(self, job: Job[FinetuneSettings], dev: list[Example], shape: Shape) -> None:
        speed = 1 if self.device.type == "cpu" else 50
        cost = shape.token_cost * self.tokens_per_example / speed
        quick = spread(dev, min(1000, max(8, int(QUICK_SCORING / cost))))
        self.dev = spread(dev, job.settings.score_examples or max(32, int(FINAL_SCORING / cost)))
        self.quick, self.dev_size = spread(quick, len(self.dev)), len(dev)


def _new_task(
    job: Job[FinetuneSettings], reader: ExampleReader, train: list[Example], base: Opened
) -> Task:
    several = reader.labelling.kind == SETS
    task = make_task(reader.kind, max_tokens=job.settings.max_tokens, multi_label=several)
    if reader.labelling.kind == SCORES and not task.per_token:
        task = Regression(task.kind, task.max_tokens)
    task.folds_width = True
    task.learn(train)
    if task.kind == "classify" and is_dna([example.text for example in train]):
        task.letters = words_for_bases(base.pieces, job.seed)
        words = join_list(
            _("{letter} as “{word}”", letter=letter, word=task.letters[letter]) for letter in "ACGT"
        )
        job.note(_("This is DNA. Each base is read as an arbitrary word: {words}.", words=words))
    return task


def _meta(task: Task, base: Opened) -> dict[str, Any]:
    if base.published:
        return {"task": asdict(task), "rest": base.published}
    return {
        "task": asdict(task),
        "encoder": base.encoder.to_json(),
        "pieces": base.pieces.to_json(),
    }


def _left_on_hub(network: Tuned, base: Opened, recipe: Recipe) -> set[str]:
    """What is frozen need not be saved, if the hub has it."""
    by_rows = recipe.by_rows.weight if recipe.by_rows else None
    return {
        name
        for name, parameter in network.named_parameters()
        if base.published and not parameter.requires_grad and parameter is not by_rows
    }


def _recipe(job: Job[FinetuneSettings], network: Tuned, base: Opened, task: Task) -> Recipe:
    """Settle dropout, what stays frozen, and the learning rate, by the base's size and origin."""
    shape = base.encoder.shape
    is_published = isinstance(base.pieces, HubPieces) and not split_base(job.settings.base)[0]
    # With one label for a text in its own language, a published model soon overfits.
    gentle = is_published and not task.per_token and not task.letters
    dropout = 0.2 if gentle and shape.token_cost < LARGE_COST else 0.1
    set_dropout(network, job.settle("dropout", dropout))
    # The wider the model, the smaller its steps: 5e-5 for BERT-base, as in the paper.
    learning_rate = min(2e-3, 5e-5 * (768 / shape.width) ** (1.15 if gentle else 1.7))
    return Recipe(
        job.settle("learning_rate", learning_rate),
        job.settings.weight_decay,
        warm_up=0.06,
        betas=(0.9, 0.99),
        boosts=dict.fromkeys(("head.weight", "head.bias"), max(1, shape.width / 64)),
        by_rows=_freeze(job, base.encoder),
    )


def _freeze(job: Job[FinetuneSettings], encoder: Encoder) -> torch.nn.Embedding | None:
    """Returns the word vectors if they are to be trained, which is done row by row."""
    layers, table = job.settings.freeze_layers, encoder.word_table()
    for part in [table, *(encoder.lower_parts(layers) if layers else ())]:
        part.requires_grad_(False)
    usual = "freeze" if layers or table.weight.numel() > LARGE_TABLE else "train"
    return table if job.settle("word_vectors", usual) == "train" else None
