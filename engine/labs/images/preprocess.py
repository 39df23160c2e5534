"""Centring, scaling and whitening the inputs, with figures taken from the training split alone."""

from dataclasses import dataclass

import numpy as np

from nlplab.engine.checkpoint import Arrays
from nlplab.engine.labs.images.examples import Examples, Inputs, flat
from nlplab.engine.nn.softmax import Floats

AXES_SAMPLE = 5000  # examples from which the principal axes are estimated
WHITENING = 0.35  # a component is divided by its variance to this power; 0.5 would level them all


@dataclass(frozen=True)
class Preprocessor:
    mean: Floats
    scale: Floats | None = None
    axes: Floats | None = None  # (inputs, components)

    @classmethod
    def fit(cls, train: Examples, kind: str, components: int) -> "Preprocessor":
        rows = flat(train.inputs)
        if kind == "none":
            return cls(np.zeros(rows.shape[1], np.float32))
        mean = rows.mean(0, np.float64).astype(np.float32)
        if kind == "mean":
            return cls(mean)
        chunks = np.array_split(rows, len(rows) // 256 + 1)
        variance = sum(np.square(chunk - mean, dtype=float).sum(0) for chunk in chunks) / len(rows)
        if train.are_images:
            # Pixels share a unit. Dividing an all but blank corner by its own spread would blow up.
            variance = np.maximum(variance, np.mean(variance) / (1 if kind == "whiten" else 100))
        scale = (1 / np.sqrt(np.where(variance > 0, variance, 1))).astype(np.float32)
        if kind == "standardise":
            return cls(mean, scale)
        sample = cls(mean, scale)(train.sample(AXES_SAMPLE).inputs)
        return cls(mean, scale, _whitening_axes(sample, components))

    def __call__(self, inputs: Inputs) -> Floats:
        """What the network sees: (count, features), in float32."""
        x = flat(inputs).astype(np.float32)
        x -= self.mean
        if self.scale is not None:
            x *= self.scale
        return x if self.axes is None else x @ self.axes

    def arrays(self) -> Arrays:
        # As float64 they survive an export in half precision, where 2019.5 would become 2020.
        exact = {"mean": self.mean, "scale": self.scale}
        arrays = {name: a.astype(np.float64) for name, a in exact.items() if a is not None}
        return arrays if self.axes is None else {**arrays, "axes": self.axes}

    @classmethod
    def of(cls, arrays: Arrays) -> "Preprocessor":
        names = {"mean", "scale", "axes"}.intersection(arrays)
        return cls(**{name: arrays[name].astype(np.float32) for name in names})


def _whitening_axes(x: Floats, components: int) -> Floats:
    """The principal axes of centred rows, scaled so that no direction drowns out the others.

    Neighbouring pixels say almost the same, so a few hundred axes keep nearly all of an image.
    """
    if x.shape[1] > 4 * components:
        basis = np.random.default_rng(0).standard_normal((x.shape[1], components + 30), np.float32)
        for _ in range(3):  # power iteration: far cheaper than every eigenvector
            basis = np.linalg.qr(x.T @ (x @ basis))[0]
    else:
        basis = np.eye(x.shape[1], dtype=np.float32)
    reduced = (x @ basis).astype(np.float64)
    variances, turn = np.linalg.eigh(reduced.T @ reduced / len(x))
    variances, turn = variances[::-1][:components], turn[:, ::-1][:, :components]
    # The floor keeps directions that hold only noise from being magnified.
    gains = (np.maximum(variances, 0) + 0.05) ** -WHITENING
    gains /= np.sqrt(np.mean(variances * gains**2)) or 1
    return np.asarray(basis @ (turn * gains), np.float32)
