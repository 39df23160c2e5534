"""What the views of a translator's own data show, as plain data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Position:
    """One position of a training pair. At padding there is nothing to predict."""

    source: str
    written: str
    target: str
    guess: str = ""
    probability: float = 0.0  # of the target
    loss: float | None = None


@dataclass(frozen=True)
class SampleTranslation:
    source: str
    reference: str
    translation: str
