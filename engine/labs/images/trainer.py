"""Mini-batch SGD for the two-layer network."""

from dataclasses import replace

import numpy as np

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.errors import InputError
from nlplab.engine.labs.images.augment import Augmenter, harmless_changes
from nlplab.engine.labs.images.classifier import Classifier, measured
from nlplab.engine.labs.images.data import fingerprint, load_splits
from nlplab.engine.labs.images.examples import Labelled
from nlplab.engine.labs.images.lab import CLASSIC_STEPS, ImageSettings
from nlplab.engine.labs.images.model import TwoLayerNet, descend, first_parameters
from nlplab.engine.labs.images.preprocess import Preprocessor
from nlplab.engine.machine import require_memory
from nlplab.engine.training.schedule import warm_then_decay
from nlplab.engine.training.trainer import DevScores, Job, StepResult

DEV_SAMPLE = 2000  # examples scored at each checkpoint but the last
PACE = 0.6  # the learning rate times an input's usual length, unless a rate is given


def untrained(data: Labelled, settings: ImageSettings, seed: int) -> tuple[Classifier, float]:
    """A new classifier, and the learning rate for it."""
    train = data.splits["train"]
    size = train.inputs[0].size
    width = min(size, settings.components) if settings.preprocess == "whiten" else size
    rows = max(500, min(settings.batch, len(train)))
    floats = (8 * (width + len(data.classes)) + 3 * rows) * settings.hidden + 2 * rows * size
    require_memory(4 * floats + 3 * train.inputs.nbytes, "This network")
    preprocess = Preprocessor.fit(train, settings.preprocess, settings.components)
    x = preprocess(train.sample(500).inputs)
    length = float(np.linalg.norm(x.astype(float)) / np.sqrt(len(x))) or 1.0
    sizes = x.shape[1], settings.hidden, len(data.classes)
    shape = list(train.inputs.shape[1:])
    parameters = first_parameters(*sizes, settings.init_std, length, seed)
    network = TwoLayerNet(parameters, settings.l2_for(shape))
    # The first layer's gradient grows with its inputs, so longer inputs need a lower rate.
    rate = settings.learning_rate or float(f"{min(0.05, PACE / length):.2g}")
    return Classifier(
        network, preprocess, data.classes, shape, data.columns, fingerprint(data)
    ), rate


class ImageTrainer:
    def __init__(self, job: Job[ImageSettings]) -> None:
        self.settings, self.seed = job.settings, job.seed
        if job.device not in ("auto", "cpu"):
            raise InputError("This lab is plain NumPy, so it runs on the CPU: use --device cpu.")
        job.doing("reading the examples")
        data = load_splits(job.data, job.settings)
        self.train, self.dev, self.test = (data.splits[s] for s in ("train", "dev", "test"))
        job.note(f"{len(self.train):,} train, {len(self.dev):,} dev, {len(self.test):,} test.")
        for note in data.notes:
            job.note(note)

        job.doing("fitting the preprocessing")
        self.classifier, self.learning_rate = untrained(data, job.settings, job.seed)
        if not job.settings.learning_rate:
            job.note(f"Learning rate {self.learning_rate:g}, to suit the inputs.")
        self.network = self.classifier.network
        job.settle("learning_rate", self.learning_rate)
        job.settle("l2", self.network.l2)
        self.velocity = {name: np.zeros_like(p) for name, p in self.network.parameters.items()}
        self.augmenter = self._augmenter(job)

        self.steps_per_epoch = -(-len(self.train) // job.settings.batch)
        classic = CLASSIC_STEPS if job.settings.preset == "classic" else None
        self.planned_steps: int | None = (
            job.settings.epochs or 0
        ) * self.steps_per_epoch or classic
        self.epoch, self.batches = -1, [np.zeros(0, np.int64)]

    def _augmenter(self, job: Job[ImageSettings]) -> Augmenter:
        asked = self.settings.augment
        flip, shift = asked in ("flip", "both"), asked in ("shift", "both")
        if not self.train.are_images and (flip or shift):
            raise InputError(f"--augment {asked} needs images, and {job.data.label} is a table.")
        if asked == "auto" and self.train.are_images:
            flip, shift = harmless_changes(self.train, self.settings.shift)
            changes = " and ".join(["mirrored"] * flip + ["shifted"] * shift)
            job.note(f"Training images are {changes or 'neither mirrored nor shifted'}.")
        return Augmenter(self.train.inputs, flip, self.settings.shift * shift)

    def step(self, step: int, progress: float) -> StepResult:
        epoch, position = divmod(step, self.steps_per_epoch)
        if epoch != self.epoch:
            order = np.random.default_rng([self.seed, 0, epoch]).permutation(len(self.train))
            self.epoch, self.batches = epoch, np.array_split(order, self.steps_per_epoch)
        rows = self.batches[position]
        inputs = self.augmenter.take(rows, [self.seed, 1, step])
        x, labels = self.classifier.preprocess(inputs), self.train.labels[rows]
        learning_rate = self.learning_rate * self.settings.decay**epoch
        if self.settings.anneal:
            learning_rate *= warm_then_decay(progress)

        network, momentum = self.network, self.settings.momentum
        with np.errstate(all="ignore"):  # the driver stops a run whose loss is not finite
            hidden, scores = network.forward(x)
            gradients = network.backward(x, labels, hidden, scores)
            curves = measured(scores, labels) | {
                "gradient_1": float(np.linalg.norm(gradients["w1"])),
                "gradient_2": float(np.linalg.norm(gradients["w2"])),
            }
            descend(network.parameters, gradients, self.velocity, learning_rate, momentum)
        return StepResult(curves, len(rows))

    def evaluate(self, final: bool) -> DevScores:
        scored = self.dev if final else self.dev.sample(DEV_SAMPLE)
        return DevScores(self.classifier.evaluate(scored), len(scored), len(self.dev), "examples")

    def save(self) -> Checkpoint:
        return replace(self.classifier.checkpoint(), optimiser=self.velocity)

    def load(self, checkpoint: Checkpoint) -> None:
        if checkpoint.meta != self.classifier.checkpoint().meta:
            raise InputError("The examples have changed since this run began. Train a new run.")
        self.classifier = Classifier.of(checkpoint, self.settings)
        self.network = self.classifier.network
        self.velocity |= checkpoint.optimiser
