"""Labelled examples: images of bytes (count, channels, height, width), or rows of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.data.labels import label_key
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.labs.images.model import Labels
from nlplab.engine.messages import Phrase, _

Inputs = NDArray[Any]
UNKNOWN = -1  # the number of a class that the model does not have


class Example(NamedTuple):
    """One, as it is read."""

    inputs: Inputs
    label: str


@dataclass(frozen=True)
class Form:
    """What a model's examples are like. The training data decides, and other data is fitted."""

    shape: list[int]  # of one input
    columns: list[str] = field(default_factory=list)  # a table's names for its inputs
    whites: dict[str, int] = field(default_factory=dict)  # of images that are deeper than bytes

    @property
    def task(self) -> str:
        if len(self.shape) == 1:
            return Phrase("classifying rows of {count:,} number(s)", count=self.shape[0])
        channels, height, width = self.shape
        if channels == 1:
            return Phrase("classifying {width}×{height} grey images", width=width, height=height)
        return Phrase("classifying {width}×{height} colour images", width=width, height=height)


@dataclass(frozen=True)
class Examples:
    """Many, as the network takes them."""

    inputs: Inputs
    labels: Labels

    @classmethod
    def of(cls, examples: Sequence[Example], classes: list[str]) -> "Examples":
        """Classes are matched by name, since another file may list them in another order."""
        number = {label_key(name): index for index, name in enumerate(classes)}
        if examples[0].inputs.ndim == 3 and not any(map(str.isdecimal, number)):
            number |= {str(index): index for index in range(len(classes))}  # as IDX files have them
        exact = {name: index for index, name in enumerate(classes)}
        labels = [exact.get(e.label, number.get(label_key(e.label), UNKNOWN)) for e in examples]
        return cls(np.array([example.inputs for example in examples]), np.array(labels, np.int64))

    def require_known(self, examples: Sequence[Example], classes: list[str], source: str) -> None:
        """`examples` and `classes` are what these were made of."""
        if self.labels.min() == UNKNOWN:
            name = quoted(examples[int(self.labels.argmin())].label)
            known = quoted(", ".join(classes), 200)
            message = _("{source} has a class {name}, and the model knows only {known}.")
            raise InputError(message.format(source=source, name=name, known=known))

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice | list[int] | NDArray[Any]) -> "Examples":
        return Examples(self.inputs[rows], self.labels[rows])

    @property
    def are_images(self) -> bool:
        return self.inputs.ndim == 4

    def sample(self, most: int) -> "Examples":
        """The same random few every time. A file is often sorted by class."""
        return self[np.random.default_rng(0).permutation(len(self))[:most]]


@dataclass(frozen=True)
class Labelled:
    """A data set: train, dev and, if it was asked for, test."""

    splits: dict[str, Examples]
    classes: list[str]
    form: Form


def flat(inputs: Inputs) -> Inputs:
    return inputs.reshape(len(inputs), -1)
