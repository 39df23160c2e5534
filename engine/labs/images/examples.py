"""Labelled examples: images of bytes (count, channels, height, width), or rows of numbers."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.labs.images.model import Labels

Inputs = NDArray[Any]

MAX_BYTES = 2 << 30  # of one data set, unpacked
MAX_CLASSES = 1000


@dataclass(frozen=True)
class Examples:
    inputs: Inputs
    labels: Labels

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

    @classmethod
    def joined(cls, parts: list["Examples"]) -> "Examples":
        inputs = np.concatenate([part.inputs for part in parts])
        return cls(inputs, np.concatenate([part.labels for part in parts]).astype(np.int64))


@dataclass(frozen=True)
class Labelled:
    """A data set. Straight from a reader, it has only the splits that its files name."""

    splits: dict[str, Examples]
    classes: list[str]
    columns: list[str] = field(default_factory=list)  # a table's names for its inputs
    notes: list[str] = field(default_factory=list)


def flat(inputs: Inputs) -> Inputs:
    return inputs.reshape(len(inputs), -1)
