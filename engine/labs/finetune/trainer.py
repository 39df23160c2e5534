"""Fine-tuning: a new head on a pre-trained encoder, and small steps for both."""

from contextlib import nullcontext
from dataclasses import asdict, replace
from functools import cached_property

import torch
from torch import Tensor
from torch.func import functional_call

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.batching import LengthBatches, spread
from nlplab.engine.data.cached_cutter import CachedCutter
from nlplab.engine.data.language import is_dna
from nlplab.engine.encoders.opening import Opened
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.base_model import open_base
from nlplab.engine.labs.finetune.data import ExampleReader
from nlplab.engine.labs.finetune.dna import words_for_bases
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.lab import FinetuneSettings
from nlplab.engine.labs.finetune.labels import SCORES, SETS
from nlplab.engine.labs.finetune.model import Predictor, Tuned
from nlplab.engine.labs.finetune.recipe import LARGE_COST, linear_layers, plan_recipe
from nlplab.engine.labs.finetune.tasks import make_task
from nlplab.engine.labs.finetune.tasks.question_answering import mostly_answerable
from nlplab.engine.labs.finetune.tasks.regression import Regression
from nlplab.engine.labs.finetune.tasks.task import Task
from nlplab.engine.machine import require_memory
from nlplab.engine.messages import _, join_list
from nlplab.engine.nn.devices import mixed_precision, seed_step
from nlplab.engine.nn.encoder import Batch, Shape
from nlplab.engine.nn.optimiser import Recipe
from nlplab.engine.training.allocator import keep_few_kernels
from nlplab.engine.training.network_trainer import Loss, NetworkTrainer
from nlplab.engine.training.trainer import DevScores, Job

# Operations that a CPU may spend on dev scores: about a second at a checkpoint, ten at the end.
QUICK_SCORING, FINAL_SCORING = 30e9, 500e9
BFLOAT16_GAIN = 4
SCORED_SHARE = 1 / 16  # a longer run scores more at its end: so many for each example trained on


class FinetuneTrainer(NetworkTrainer[Tuned]):
    steps_taken = 0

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
        recipe = plan_recipe(job, network, base, self.task, self.device)

        job.doing(_("cutting the text into pieces"))
        self._plan_batches(job, train, base.encoder.shape)
        self._plan_scoring(job, splits.dev, base.encoder.shape, recipe)
        if base.encoder.shape.token_cost > LARGE_COST:
            keep_few_kernels()
        require_memory(_memory(network, self.largest_batch), _("This"))
        meta = {"task": asdict(self.task)} | (base.rest or base.to_json())
        self.prepare(network, recipe, meta, _left_to_the_base(network, base, recipe))

    def loss(self, step: int, progress: float) -> Loss:
        self.steps_taken = step + 1
        windows = [self.windows[member] for member in self.batches.at(step)]
        logits = self._logits(Batch.of([window.row for window in windows], self.device))
        losses = self.task.losses(logits, windows)
        loss = losses.sum() / max(1, len(losses))  # a window may hold no target
        examples = max(1, round(len(windows) * self.examples_per_window))
        return Loss(loss, {"loss": loss.item()}, examples)

    def evaluate(self, final: bool) -> DevScores:
        examples = self._final_sample() if final else self.quick
        is_rough = self.recipe.bfloat16 and not final  # the last score is the one that `eval` gives
        with mixed_precision(self.device) if is_rough else nullcontext():
            scores = self.predictor.score(examples, self.predictor.predict(examples))
        return DevScores(scores, len(examples), len(self.whole_dev), "examples")

    def load(self, checkpoint: Checkpoint) -> None:
        """The task was taken from this checkpoint, and differs only in what a fork changed."""
        super().load(replace(checkpoint, meta=self.meta))
        self.steps_taken = checkpoint.step

    def _logits(self, batch: Batch) -> Tensor:
        if self.recipe.bfloat16:
            logits: Tensor = functional_call(self.network, self._rounded, batch)
        else:
            logits = self.network(batch)
        return logits.float()

    @cached_property
    def _rounded(self) -> dict[str, Tensor]:
        """The frozen matrices in bfloat16: rounding them at every step would slow it by a tenth."""
        return {
            f"encoder.{name}.weight": layer.weight.bfloat16()
            for name, layer in linear_layers(self.network.encoder).items()
            if not layer.weight.requires_grad
        }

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
        fullest = min(tokens, min(batch, len(lengths)) * max(lengths))
        self.largest_batch = max(fullest, max(lengths))  # in tokens

    def _plan_scoring(
        self, job: Job[FinetuneSettings], dev: list[Example], shape: Shape, recipe: Recipe
    ) -> None:
        speed = 1 if self.device.type == "cpu" else 50
        cost = shape.token_cost * self.tokens_per_example / speed
        affordable = QUICK_SCORING * (BFLOAT16_GAIN if recipe.bfloat16 else 1) / cost
        quick = spread(dev, min(1000, max(8, int(affordable))))
        self.dev = spread(dev, job.settings.score_examples or max(32, int(FINAL_SCORING / cost)))
        self.quick, self.whole_dev = spread(quick, len(self.dev)), dev
        self.sample_may_grow = not job.settings.score_examples

    def _final_sample(self) -> list[Example]:
        epochs = self.steps_taken / len(self.batches)
        earned = int(SCORED_SHARE * epochs * len(self.windows) * self.examples_per_window)
        grows = self.sample_may_grow and earned > len(self.dev)
        return spread(self.whole_dev, earned) if grows else self.dev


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


def _left_to_the_base(network: Tuned, base: Opened, recipe: Recipe) -> set[str]:
    """What is frozen need not be saved, if the base can be found again."""
    by_rows = recipe.by_rows.weight if recipe.by_rows else None
    return {
        name
        for name, parameter in network.named_parameters()
        if base.rest and not parameter.requires_grad and parameter is not by_rows
    }


def _memory(network: Tuned, tokens: int) -> float:
    """Bytes, about. A trained weight has a gradient and two averages, and is copied to be saved."""
    weights = sum(each.numel() * (40 if each.requires_grad else 6) for each in network.parameters())
    return weights + 120 * tokens * network.encoder.shape.width * network.encoder.shape.layers
