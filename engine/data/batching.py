"""Batches as a function of the step number, so that a resumed run sees the same ones."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


def pack(lengths: Sequence[int] | Indices, tokens: int, size: int | None = None) -> list[int]:
    """Where to cut ascending `lengths`: a padded batch has at most `tokens`, in `size` examples."""
    cuts, start = [], 0
    for index, length in enumerate(lengths):
        if index > start and (index - start == size or (index - start + 1) * length > tokens):
            cuts.append(start := index)
    return cuts


def by_length(lengths: Sequence[int], tokens: int) -> list[Indices]:
    """One pass in a fixed order, for scoring."""
    order = np.argsort(lengths, kind="stable")
    return np.split(order, pack(np.asarray(lengths)[order].tolist(), tokens)) if len(order) else []


class LengthBatches:
    """Shuffled batches of examples of nearly equal length, which need almost no padding."""

    def __init__(
        self, lengths: Sequence[int], tokens: int, seed: int, size: int | None = None
    ) -> None:
        self.lengths, self.seed = np.asarray(lengths), seed
        self.cuts = pack(sorted(lengths), tokens, size)
        self.epoch = -1
        self.batches: list[Indices] = []

    def __len__(self) -> int:
        """Batches in one epoch."""
        return len(self.cuts) + 1

    def at(self, step: int) -> Indices:
        epoch, position = divmod(step, len(self))
        if epoch != self.epoch:
            random = np.random.default_rng([self.seed, epoch])
            order = np.argsort(self.lengths + random.random(len(self.lengths)))
            batches = np.split(order, self.cuts)
            self.epoch, self.batches = epoch, [batches[i] for i in random.permutation(len(self))]
        return self.batches[position]


T = TypeVar("T")


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most so many, evenly spaced. 0 means all."""
    count = most if 0 < most < len(items) else len(items)
    return [items[index * len(items) // count] for index in range(count)]
