"""A classifier's guesses beside the truth: the confusion matrix, scores by class, and mistakes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]


@dataclass(frozen=True)
class ClassScore:
    """From 0 to 100."""

    name: str
    precision: float  # of those guessed to be in the class, how many are
    recall: float  # of those in the class, how many were guessed to be
    f1: float
    count: int  # how many are in it

    @classmethod
    def of(cls, name: str, right: int, guessed: int, count: int) -> "ClassScore":
        precision, recall = 100 * right / max(1, guessed), 100 * right / max(1, count)
        return cls(name, precision, recall, 200 * right / max(1, guessed + count), count)


@dataclass(frozen=True)
class Graded:
    classes: list[str]
    labels: Integers  # each example's true class, by its number
    guesses: Integers
    confidence: NDArray[np.floating[Any]]  # the probability of each guess

    @property
    def right(self) -> NDArray[np.bool_]:
        return np.asarray(self.guesses == self.labels)

    def confusion(self) -> Integers:
        """How often each class (row) was taken for each (column)."""
        size = len(self.classes)
        cells = self.labels * size + self.guesses
        return np.bincount(cells, minlength=size * size).reshape(size, size)

    def by_class(self) -> list[ClassScore]:
        counts = self.confusion()
        sums = counts.diagonal().tolist(), counts.sum(0).tolist(), counts.sum(1).tolist()
        return list(map(ClassScore.of, self.classes, *sums))

    def worst_cell(self) -> tuple[int, int]:
        """The (true class, guess) of the commonest mistake."""
        size = len(self.classes)
        return divmod(int((self.confusion() * (1 - np.eye(size))).argmax()), size)

    def in_cell(self, label: int, guess: int) -> list[int]:
        return list(map(int, np.flatnonzero((self.labels == label) & (self.guesses == guess))))

    def worst(self) -> list[int]:
        """The mistakes, the surest first."""
        order = np.argsort(-self.confidence, kind="stable")
        return list(map(int, order[~self.right[order]]))

    def describe(self, row: int) -> dict[str, str | float]:
        label, guess = self.classes[self.labels[row]], self.classes[self.guesses[row]]
        return {"label": label, "guess": guess, "probability": float(self.confidence[row])}
