"""What a task must say: its inputs, its loss, how to read its logits, and how to score that."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from nlplab.engine.data.labels import label_key
from nlplab.engine.data.language import HAN, half_width
from nlplab.engine.data.pieces import Cutter, Row, Span
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.lab import FinetuneSettings
from nlplab.engine.labs.finetune.labels import CLASSES, MINUS_ONE, NONE, SCORES, SETS
from nlplab.engine.labs.finetune.results import Prediction
from nlplab.engine.messages import _
from nlplab.engine.nn.losses import IGNORED
from nlplab.engine.settings import AUTO

Floats = NDArray[np.float32]

# Outside Chinese, full-width punctuation is only another way to type the usual one.
ALL_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}


@dataclass(frozen=True, slots=True)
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
    folds_width: bool = False  # it reads ＮＢＡ as NBA; those of release 0.1 did not
    by_character: bool = False  # a tagger's words were single characters
    scale: list[float] = field(default_factory=list)  # of scores: their mean and their deviation
    multi_label: bool = False  # a text has any number of classes

    per_token: ClassVar[bool] = True

    @property
    def outputs(self) -> int:
        return len(self.labels)

    def knows(self, label: str) -> bool:
        return label_key(label) in map(label_key, self.labels)

    def reading(self, settings: FinetuneSettings) -> FinetuneSettings:
        """The settings by which any data is read as this task's own was."""
        labels = SCORES if self.scale else SETS if self.multi_label else CLASSES
        skip_label = settings.skip_label
        if skip_label == AUTO:
            skip_label = NONE if self.scale or self.knows(MINUS_ONE) else MINUS_ONE
        return replace(settings, task=self.kind, labels=labels, skip_label=skip_label)

    def say_cut(self, cut: int, total: int) -> str:
        if self.kind == "qa":
            message = _(
                "{cut:,} of {total:,} question(s) were cut to half the limit of {limit:,} tokens."
            )
        else:
            message = _("{cut:,} of {total:,} text(s) were cut to the limit of {limit:,} tokens.")
        return message.format(cut=cut, total=total, limit=self.max_tokens)

    def spell(self, text: str) -> str:
        """The text as the encoder gets it. Except in DNA, every character keeps its place."""
        if self.letters:
            bases = "".join(text.upper().split())
            return " ".join(self.letters.get(base, self.letters["N"]) for base in bases)
        if text.isascii() or not self.folds_width:
            return text
        return half_width(text) if HAN.search(text) else text.translate(ALL_FULL_WIDTH)

    @abstractmethod
    def learn(self, train: Sequence[Example]) -> None:
        """Note the labels, and what the baseline needs."""

    @abstractmethod
    def windows(self, examples: Sequence[Example], pieces: Cutter) -> list[Window]: ...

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
