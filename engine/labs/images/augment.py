"""More training images for nothing: the same ones, mirrored and shifted."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nlplab.engine.labs.images.examples import Examples, Inputs
from nlplab.engine.labs.images.knn import nearest
from nlplab.engine.labs.images.model import Labels
from nlplab.engine.nn.softmax import Floats


class Augmenter:
    def __init__(self, images: Inputs, flip: bool, shift: int) -> None:
        self.images, self.flip, self.shift = images, flip, shift
        if shift:
            padded = np.pad(images, [(0, 0), (0, 0), (shift, shift), (shift, shift)], "edge")
            self.crops = sliding_window_view(padded, images.shape[1:], (1, 2, 3))[:, 0]

    def take(self, rows: Labels, seed: list[int]) -> Inputs:
        if not (self.flip or self.shift):
            return self.images[rows]
        random = np.random.default_rng(seed)
        if self.shift:
            down, across = random.integers(2 * self.shift + 1, size=(2, len(rows)))
            batch: Inputs = self.crops[rows, down, across]
        else:
            batch = self.images[rows]
        if self.flip:
            half = batch[int(random.integers(2)) :: 2]
            half[:] = half[..., ::-1]
        return batch


def harmless_changes(train: Examples, shift: int) -> tuple[bool, bool]:
    """Whether to (mirror, shift). A mirrored cat is a cat, but a mirrored b is a d.

    A change is harmless if changed images still find neighbours of their own class.
    """
    sample = train.sample(2500)
    asked, known = sample[: len(sample) // 5], sample[len(sample) // 5 :]
    if len(asked) < 10:
        return False, False
    chance = np.square(np.bincount(sample.labels) / len(sample)).sum()

    def agreement(images: Inputs) -> Floats:
        neighbours = nearest(known.inputs, images, k=5, norm=2)
        return np.asarray((known.labels[neighbours] == asked.labels[:, None]).mean(1))

    unchanged = agreement(asked.inputs)

    def costs_under(share: float, changed: Inputs) -> bool:
        drops = unchanged - agreement(changed)
        noise = 2 * drops.std() / np.sqrt(len(drops))
        return bool(drops.mean() - noise <= share * max(0, unchanged.mean() - chance))

    moved = Augmenter(asked.inputs, False, shift).take(np.arange(len(asked)), [0])
    large = min(train.inputs.shape[2:]) >= 12 * shift
    return costs_under(0.1, asked.inputs[..., ::-1]), large and costs_under(0.5, moved)
