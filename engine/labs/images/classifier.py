"""A trained network with its preprocessing, and what can be seen of it."""

from dataclasses import asdict, dataclass

import numpy as np

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.errors import InputError
from nlplab.engine.labs.images.examples import Examples, Form, Inputs
from nlplab.engine.labs.images.lab import ImageSettings
from nlplab.engine.labs.images.model import Labels, TwoLayerNet
from nlplab.engine.labs.images.preprocess import Preprocessor
from nlplab.engine.messages import _
from nlplab.engine.nn.softmax import Floats, cross_entropy, softmax
from nlplab.engine.runs.models import Model

FIRST_WHITES = {"I": 65535}  # release 0.1 stored none, and took this for granted


def measured(scores: Floats, labels: Labels) -> dict[str, float]:
    """The loss has no L2 penalty in it, so that train and dev can be compared."""
    accuracy = 100 * float((scores.argmax(1) == labels).mean())
    return {"accuracy": accuracy, "loss": float(cross_entropy(scores, labels))}


@dataclass(frozen=True)
class Classifier:
    network: TwoLayerNet
    preprocess: Preprocessor
    classes: list[str]
    form: Form

    @classmethod
    def of(cls, checkpoint: Checkpoint, settings: ImageSettings) -> "Classifier":
        meta = checkpoint.meta
        try:
            form = Form(meta["shape"], meta["columns"], meta.get("whites", FIRST_WHITES))
            network = TwoLayerNet(checkpoint.weights, settings.l2_for(form.shape))
            return cls(network, Preprocessor.of(checkpoint.weights), meta["classes"], form)
        except (KeyError, TypeError) as error:
            raise InputError(_("This checkpoint is damaged: it lacks {key}.", key=error)) from None

    def checkpoint(self) -> Checkpoint:
        weights = self.network.parameters | self.preprocess.arrays()
        return Checkpoint(weights, {"classes": self.classes} | asdict(self.form))

    @property
    def shape(self) -> list[int]:
        return self.form.shape

    def class_scores(self, inputs: Inputs) -> Floats:
        chunks = np.array_split(inputs, len(inputs) // 500 + 1)
        with np.errstate(all="ignore"):  # the weights of a run that diverged overflow
            scores = np.concatenate([self.network.forward(self.preprocess(x))[1] for x in chunks])
        return np.asarray(np.nan_to_num(scores.clip(-1e30, 1e30), nan=-1e30))

    def probabilities(self, inputs: Inputs) -> Floats:
        return softmax(self.class_scores(inputs))

    def evaluate(self, examples: Examples) -> dict[str, float]:
        return measured(self.class_scores(examples.inputs), examples.labels)

    def templates(self, units: list[int]) -> Floats:
        """These hidden units' weights, laid out like an input: (units, *shape)."""
        weights, axes = self.network.parameters["w1"][:, units].astype(float), self.preprocess.axes
        if axes is not None:  # each weight belongs to a principal axis: turn them back
            weights = axes / np.linalg.norm(axes, axis=0) @ weights
        return weights.T.reshape(len(units), *self.shape)

    def units_by_strength(self) -> list[int]:
        w1, _, w2, _ = self.network.parameters.values()
        strength = np.square(w1, dtype=float).sum(0) * np.square(w2, dtype=float).sum(1)
        return list(map(int, np.argsort(-strength, kind="stable")))


def load_classifier(model: Model) -> Classifier:
    return Classifier.of(model.load(), model.settings(ImageSettings))
