"""What a task must say: its inputs, its loss, how to read its logits, and how to score that."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from nlplab.engine.data.pieces import Pieces, Row, Span
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.results import Prediction
from nlplab.engine.nn.losses import IGNORED

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Window:
    """As much of one example as the model reads at once."""

    example: int
    row: Row
    target: Any  # a class, a tag for each position, or the answer's first and last position
    positions: Sequence[int] = ()  # those whose logits are read: first pieces, or the passage
    offset: int = 0  # how many of the passage's pieces come before this window
    spans: Sequence[Span] = ()  # all the passage's pieces
    cut: bool = False  # some text was left out


WindowLogits = Sequence[tuple[Window, Floats]]  # an example's windows, with the network's output


@dataclass
class Task(ABC):
    """Its fields are all that a checkpoint keeps of it."""

    kind: str
    max_tokens: int
    labels: list[str] = field(default_factory=list)
    commonest: str = ""  # the baseline's answer
    usual_tags: dict[str, str] = field(default_factory=dict)  # its tag for words where that differs
    letters: dict[str, str] = field(default_factory=dict)  # for DNA: the word for each base
    articles: list[str] = field(default_factory=list)  # the titles that were trained on

    per_token: ClassVar[bool] = True

    @property
    def outputs(self) -> int:
        return len(self.labels)

    @abstractmethod
    def learn(self, train: Sequence[Example]) -> None:
        """Note the labels, and what the baseline needs."""

    @abstractmethod
    def windows(self, examples: Sequence[Example], pieces: Pieces) -> list[Window]: ...

    @abstractmethod
    def losses(self, logits: Tensor, windows: Sequence[Window]) -> Tensor:
        """One for each target that is known."""

    @abstractmethod
    def decode(self, example: Example, outputs: WindowLogits) -> Prediction: ...

    @abstractmethod
    def scores(self, examples: Sequence[Example], found: Sequence[Any]) -> dict[str, float]:
        """The headline first, and each beside a trivial baseline's."""


def cross_entropies(logits: Tensor, targets: Tensor) -> Tensor:
    """Minus the log-probability of each target. `logits` has the classes on its second axis."""
    targets = targets.to(logits.device)
    return nn.functional.cross_entropy(logits, targets, reduction="none")[targets != IGNORED]
