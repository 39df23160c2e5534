"""Mini-batch SGD for the two-layer network."""

from dataclasses import replace

import numpy as np

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.errors import InputError
from nlplab.engine.labs.images.augment import Augmenter, harmless_changes
from nlplab.engine.labs.images.classifier import Classifier, measured
from nlplab.engine.labs.images.data import ImageReader
from nlplab.engine.labs.images.examples import Labelled
from nlplab.engine.labs.images.lab import CLASSIC_STEPS, ImageSettings
from nlplab.engine.labs.images.model import TwoLayerNet, descend, first_parameters
from nlplab.engine.labs.images.preprocess import Preprocessor
from nlplab.engine.machine import require_memory
from nlplab.engine.messages import _
from nlplab.engine.settings import AUTO
from nlplab.engine.training.schedule import warm_then_decay
from nlplab.engine.training.trainer import DevScores, Job, StepResult

DEV_SAMPLE = 2000  # examples scored at each checkpoint but the last
PACE = 0.6  # the learning rate times an input's usual length, unless one is given
AUGMENTS = {  # by whether to (mirror, shift)
    (False, False): ("none", _("Training images are neither mirrored nor shifted.")),
    (True, False): ("flip", _("Training images are mirrored.")),
    (False, True): ("shift", _("Training images are shifted.")),
    (True, True): ("both", _("Training images are mirrored and shifted.")),
}


def untrained(data: Labelled, settings: ImageSettings, seed: int) -> tuple[Classifier, float]:
    """A new classifier, and the learning rate that suits it."""
    train = data.splits["train"]
    size = train.inputs[0].size
    width = min(size, settings.components) if settings.preprocess == "whiten" else size
    rows = max(500, min(settings.batch, len(train)))
    floats = (8 * (width + len(data.classes)) + 3 * rows) * settings.hidden + 2 * rows * size
    require_memory(4 * floats + 3 * train.inputs.nbytes, _("This network"))
    preprocess = Preprocessor.fit(train, settings.preprocess, settings.components)
    x = preprocess(train.sample(500).inputs)
    length = float(np.linalg.norm(x.astype(float)) / np.sqrt(len(x))) or 1.0
    sizes = x.shape[1], settings.hidden, len(data.classes)
    parameters = first_parameters(*sizes, settings.init_std, length, seed)
    network = TwoLayerNet(parameters, settings.l2_for(data.form.shape))
    # The first layer's gradient grows with its inputs, so longer inputs need smaller steps.
    learning_rate = float(f"{min(0.05, PACE / length):.2g}")
    return Classifier(network, preprocess, data.classes, data.form), learning_rate


class ImageTrainer:
    def __init__(self, job: Job[ImageSettings]) -> None:
        self.settings, self.seed = settings, seed = job.settings, job.seed
        if job.device not in ("auto", "cpu"):
            raise InputError(_("This lab is plain NumPy, so it runs on the CPU: use --device cpu."))
        earlier = Classifier.of(job.checkpoint, settings) if job.checkpoint else None
        reader = ImageReader(settings, earlier.form if earlier else None)
        data = reader.arrays(job.read(reader), earlier.classes if earlier else None)
        self.train, self.dev = data.splits["train"], data.splits["dev"]

        job.doing(_("fitting the preprocessing"))
        self.classifier, suited = untrained(data, settings, seed)
        self.network = self.classifier.network
        self.learning_rate = job.settle("learning_rate", suited)
        if settings.learning_rate is None:
            job.note(_("Learning rate {rate:g}, to suit the inputs.", rate=suited))
        job.settle("l2", self.network.l2)
        self.velocity = {name: np.zeros_like(p) for name, p in self.network.parameters.items()}
        self.augmenter = self._augmenter(job)

        self.steps_per_epoch = -(-len(self.train) // job.settings.batch)
        self.planned_steps = CLASSIC_STEPS if settings.preset == "classic" else None
        if settings.epochs:
            self.planned_steps = settings.epochs * self.steps_per_epoch
        self.epoch, self.batches = -1, [np.zeros(0, np.int64)]

    def _augmenter(self, job: Job[ImageSettings]) -> Augmenter:
        harmless = "none"
        if self.settings.augment == AUTO and self.train.are_images:
            harmless, said = AUGMENTS[harmless_changes(self.train, self.settings.shift)]
            job.note(said)
        asked = job.settle("augment", harmless)
        if asked != "none" and not self.train.are_images:
            message = _("--augment {asked} needs images, and {data} is a table.")
            raise InputError(message.format(asked=asked, data=job.data.label))
        shift = self.settings.shift if asked in ("shift", "both") else 0
        return Augmenter(self.train.inputs, flip=asked in ("flip", "both"), shift=shift)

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
        self.classifier = Classifier.of(checkpoint, self.settings)
        self.network = self.classifier.network
        self.velocity |= checkpoint.optimiser
