"""Fine-tuning: a new head on a pre-trained encoder, and small steps for both."""

import random
from dataclasses import asdict, replace
from typing import Any

import torch

from nlplab.engine.data.batching import LengthBatches, spread
from nlplab.engine.data.language import is_dna
from nlplab.engine.data.pieces import OwnPieces, Pieces
from nlplab.engine.encoders.answers import OpenEncoder
from nlplab.engine.encoders.opening import Opened, open_fresh
from nlplab.engine.errors import InputError
from nlplab.engine.hub.names import HUB, HUB_LAB
from nlplab.engine.labs.finetune.data import Reader
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.lab import RANDOM, FinetuneSettings, split_base
from nlplab.engine.labs.finetune.model import Predictor, Tuned
from nlplab.engine.labs.finetune.tasks import make_task
from nlplab.engine.labs.finetune.tasks.question_answering import NO_ANSWER
from nlplab.engine.labs.finetune.tasks.task import Task, Window
from nlplab.engine.machine import require_memory
from nlplab.engine.models import excuse, find_model
from nlplab.engine.nn.devices import seed_step
from nlplab.engine.nn.encoder import Bert, set_dropout
from nlplab.engine.nn.optimiser import Recipe
from nlplab.engine.training.network_trainer import Loss, NetworkTrainer
from nlplab.engine.training.trainer import DevScores, Job

MAX_CLASSES = 1000
LARGE_TABLE = 10_000_000  # numbers
LARGE_COST = 10e6  # operations for one token
# Operations that a CPU may spend on dev scores: about a second at a checkpoint, ten at the end.
QUICK_SCORING, FINAL_SCORING = 30e9, 500e9


class Finetuner(NetworkTrainer[Tuned]):
    def __init__(self, job: Job[FinetuneSettings]) -> None:
        super().__init__(job)
        settings = job.settings
        job.doing("reading the examples")
        reader = Reader(job.data, settings.task, settings.columns, job.note)
        train, self.dev = reader.training()
        if astray := sum(reader.task == "qa" and example.start < 0 for example in train):
            job.note(f"Skipped {astray:,} question(s) whose answer is not in the passage.")
            train = [example for example in train if example.start >= 0]
        if not train:
            raise InputError(f"No answer in {job.data.name} is a part of its passage.")

        base = _open_base(job, train)
        shape, self.published = base.encoder.shape, base.published
        task = make_task(reader.task, max_tokens=min(settings.max_tokens, shape.max_tokens))
        _learn_task(task, train, base.pieces, job)
        seed_step(job.seed, -1, torch.device("cpu"))
        self.network = Tuned(base.encoder, task)
        self.predictor = Predictor(task, base.pieces, self.network, self.device)

        job.doing("cutting the text into pieces")
        self.windows = task.windows(train, base.pieces)
        for remark in self.predictor.remarks(
            train, len({w.example for w in self.windows if w.cut})
        ):
            job.note(remark)
        if task.kind == "qa":
            self.windows = _mostly_answerable(self.windows)
        lengths = [len(window.row.ids) for window in self.windows]
        on_cpu = self.device.type == "cpu"
        # A large model on a CPU gets few steps, and learns more from many small ones.
        tokens = job.settle(
            "batch_tokens", 512 if on_cpu and shape.token_cost > LARGE_COST else 4096
        )
        self.batches = LengthBatches(lengths, tokens, job.seed, settings.batch)
        self.examples_per_window = len(train) / len(self.windows)
        largest = max(min(tokens, min(settings.batch, len(lengths)) * max(lengths)), max(lengths))
        require_memory(shape.token_cost * 20 + 120 * largest * shape.width * shape.layers, "This")

        cost = shape.token_cost * sum(lengths) / len(train) / (1 if on_cpu else 50)
        self.quick = spread(self.dev, min(1000, max(8, int(QUICK_SCORING / cost))))
        final = spread(self.dev, settings.score_examples or max(32, int(FINAL_SCORING / cost)))
        self.dev_size = len(self.dev)
        self.dev, self.quick = list(final), spread(self.quick, len(final))

        # With one label for a text in its own language, a published model soon overfits.
        gentle = base.name.startswith(HUB) and not task.per_token and not task.letters
        meta = {"task": asdict(task)} | (
            {"rest": self.published}
            if self.published
            else {"encoder": base.encoder.to_json(), "pieces": base.pieces.to_json()}
        )
        self._prepare_tuning(job, gentle, meta)

    def _prepare_tuning(
        self, job: Job[FinetuneSettings], gentle: bool, meta: dict[str, Any]
    ) -> None:
        settings = job.settings
        encoder, shape = self.network.encoder, self.network.encoder.shape
        usual = 0.2 if gentle and shape.token_cost < LARGE_COST else 0.1
        set_dropout(self.network, job.settle("dropout", usual))
        if settings.freeze_layers:
            for part in encoder.lower_parts(settings.freeze_layers):
                part.requires_grad_(False)
        table = encoder.word_table()
        table.weight.requires_grad_(False)
        small = table.weight.numel() <= LARGE_TABLE and not settings.freeze_layers
        trains_words = (
            small if settings.word_vectors == "auto" else settings.word_vectors == "train"
        )
        # What is frozen need not be saved, if the hub has it.
        unsaved = {
            name
            for name, each in self.network.named_parameters()
            if self.published
            and not (each.requires_grad or (trains_words and each is table.weight))
        }
        # The wider the model, the smaller its steps: 5e-5 for BERT-base, as in the paper.
        power = 1.15 if gentle else 1.7
        peak = job.settle("learning_rate", min(2e-3, 5e-5 * (768 / shape.width) ** power))
        boosts = dict.fromkeys(("head.weight", "head.bias"), max(1, shape.width / 64))
        by_rows = table if trains_words else None
        recipe = Recipe(
            peak,
            settings.weight_decay,
            warm_up=0.06,
            betas=(0.9, 0.99),
            boosts=boosts,
            by_rows=by_rows,
        )
        self.prepare(self.network, recipe, meta, unsaved)

    def loss(self, step: int, progress: float) -> Loss:
        windows = [self.windows[member] for member in self.batches.at(step)]
        losses = self.predictor.task.losses(self.predictor.logits(windows), windows)
        loss = losses.sum() / max(1, len(losses))
        examples = max(1, round(len(windows) * self.examples_per_window))
        return Loss(loss, {"loss": loss.item()}, examples)

    def evaluate(self, final: bool) -> DevScores:
        examples = self.dev if final else self.quick
        scores = self.predictor.score(examples, self.predictor.predict(examples))
        return DevScores(scores, len(examples), self.dev_size, "examples")


def _mostly_answerable(windows: list[Window]) -> list[Window]:
    """Most windows of a long passage lack the answer. A few of them teach as much as all."""
    empty = [window for window in windows if window.target == NO_ANSWER]
    answered = [window for window in windows if window.target != NO_ANSWER]
    return [*answered, *spread(empty, 1 + len(answered) // 4)]


def _open_base(job: Job[FinetuneSettings], train: list[Example]) -> Opened:
    control, spec = split_base(job.settings.base)
    model = find_model(spec)
    if model.lab != HUB_LAB and (why_not := excuse(model, OpenEncoder)):
        raise InputError(why_not)
    if model.note:
        job.note(model.note)
    job.doing(f"opening {model.name}")
    base = open_fresh(
        model, lambda file, done, total: job.doing(f"downloading {file}: {done / (total or 1):.0%}")
    )
    if not control:
        return base
    texts = [f"{example.text} {example.second}" for example in train]
    if job.settings.base.lower() == RANDOM and base.pieces.misfit(texts):
        job.note("The starter's vocabulary does not fit this text, so a new one is learnt from it.")
        pieces = OwnPieces.learn(texts, len(base.pieces))
        base = Opened(RANDOM, pieces, Bert(replace(base.encoder.shape, vocabulary=len(pieces))))
    seed_step(job.seed, -2, torch.device("cpu"))
    base.encoder.randomise()
    return replace(base, name=RANDOM, published=None)


def _learn_task(
    task: Task, train: list[Example], pieces: Pieces, job: Job[FinetuneSettings]
) -> None:
    task.learn(train)
    if task.kind == "qa":
        return
    classes, shown = len(task.labels), ", ".join(task.labels[:3])[:80]
    if classes < 2:
        raise InputError(f"Every label in {job.data.name} is {shown}: there is nothing to learn.")
    if classes > MAX_CLASSES or (classes > 50 and classes > len(train) / 2 and task.kind != "tag"):
        raise InputError(
            f"{job.data.name} has {classes:,} different labels ({shown}, …), too many for classes. "
            "Is that the right column? --label-column chooses it."
        )
    if task.kind != "tag" and len({example.labels for example in train}) > classes:
        job.note("Labels that differ only in letter case or form, as 1 and 1.0 do, are one class.")
    if task.kind == "classify" and is_dna([example.text for example in train]):
        task.letters = dict(zip("ACGTN", _arbitrary_words(pieces, job.seed), strict=False))
        task.letters["U"] = task.letters["T"]
        words = ", ".join(f"{base} as “{task.letters[base]}”" for base in "ACGT")
        job.note(f"This is DNA. Each base is read as an arbitrary word: {words}.")


def _arbitrary_words(pieces: Pieces, seed: int) -> list[str]:
    """Five different words of one piece each."""
    words = sorted({w for w in map(pieces.word, range(min(len(pieces), 8000))) if w.isalpha()})
    twice = pieces.ids([f"{word} {word}" for word in words])
    single = [w for w, ids in zip(words, twice, strict=True) if len(ids) == 2]
    long = [word for word in single if len(word) > 3]
    if len(single) < 5:
        raise InputError("The base's vocabulary has too few whole words to stand for DNA's bases.")
    return random.Random(seed).sample(long if len(long) >= 5 else single, 5)
