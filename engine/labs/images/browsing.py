"""What a checkpoint makes of its dev examples and of the plane. Cached, for moving along a run."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from nlplab.engine.inspect.confusion import Graded
from nlplab.engine.labs.images.classifier import Classifier
from nlplab.engine.labs.images.data import ImageReader
from nlplab.engine.labs.images.demo import as_shown
from nlplab.engine.labs.images.examples import Examples, Labelled
from nlplab.engine.labs.images.gradient_check import ParameterCheck, check_gradients
from nlplab.engine.labs.images.knn import Neighbours, classify
from nlplab.engine.labs.images.lab import ImageSettings
from nlplab.engine.labs.images.plane import GRID, Plane, grid_between
from nlplab.engine.models import open_model
from nlplab.engine.nn.softmax import Floats
from nlplab.engine.runs.data import unchanged_splits
from nlplab.engine.runs.models import Model, once_per_run

REVIEWED = 2000  # dev examples
BROWSED = 200  # of those, for the neighbours


@once_per_run(kept=2)
def data_of(model: Model) -> Labelled:
    """The train and dev splits that it was trained with."""
    classifier = open_model(model, Classifier)
    reader = ImageReader(model.settings(ImageSettings), classifier.form)
    return reader.arrays(unchanged_splits(model.run, reader), classifier.classes)


@dataclass(frozen=True)
class Review(Graded):
    examples: Examples
    columns: list[str]


@lru_cache(maxsize=26)
def review(model: Model) -> Review:
    classifier, dev = open_model(model, Classifier), data_of(model).splits["dev"].sample(REVIEWED)
    probabilities = classifier.probabilities(dev.inputs)
    guesses, confidence = probabilities.argmax(1), probabilities.max(1)
    return Review(classifier.classes, dev.labels, guesses, confidence, dev, classifier.form.columns)


def shown_review(model: Model) -> Review:
    found = review(model)
    return replace(found, classes=as_shown(found.classes))


def fixed_and_broken(was: Review, now: Review) -> tuple[int, int] | None:
    """How many dev answers became right, and wrong. None if the two have different data."""
    if not np.array_equal(was.examples.inputs, now.examples.inputs):
        return None
    return int((now.right > was.right).sum()), int((now.right < was.right).sum())


def gradient_checks(model: Model, seed: int) -> list[ParameterCheck]:
    return check_gradients(open_model(model, Classifier), data_of(model).splits["train"], seed=seed)


@once_per_run(kept=8)
def baseline(model: Model, k: int, metric: str) -> Neighbours:
    """For the first of the examples that `review` has. It depends on the data alone."""
    splits = data_of(model).splits
    return classify(splits["train"], splits["dev"].sample(BROWSED).inputs, k, metric)


@lru_cache(maxsize=26)
def plane(model: Model) -> Plane:
    classifier = open_model(model, Classifier)
    examples = data_of(model).splits["train"].sample(1500)
    low, high = examples.inputs.min(0), examples.inputs.max(0)
    margin = np.where(high > low, (high - low) * 0.06, 1).astype(np.float32)
    low, high = low - margin, high + margin
    grid = grid_between(low, high)
    probabilities = classifier.probabilities(grid).T.reshape(-1, GRID, GRID)
    return Plane(low, high, grid, probabilities, examples, as_shown(classifier.classes))


def unit_responses(model: Model, units: list[int]) -> Floats:
    """Each of these hidden units' output over the plane: (units, GRID, GRID)."""
    classifier = open_model(model, Classifier)
    w1, b1, _, _ = classifier.network.parameters.values()
    inputs = classifier.preprocess(plane(model).grid) @ w1[:, units].astype(float) + b1[units]
    return np.asarray(np.maximum(inputs, 0).T.reshape(-1, GRID, GRID))
