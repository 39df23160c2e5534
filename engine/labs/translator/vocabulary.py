"""What a translator knows besides its weights: each side's subwords, and its data's lengths."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.language import half_width, main_script
from nlplab.engine.data.subwords import Subwords
from nlplab.engine.errors import InputError
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.runs.models import Model

SPECIALS = ("<pad>", "<s>", "</s>")
PAD, BEGIN, END = range(3)
LEARNT_FROM = 100_000  # pairs: more would hardly change the merges

Ids = list[int]


@dataclass(frozen=True)
class Vocabulary:
    source: Subwords
    target: Subwords
    scripts: list[str]  # of the source and the target: Han, Latin, ...
    longest: int = 0  # source in training, in pieces
    growth: float = 1.0  # target pieces for each source piece
    folds: bool = False  # full-width sources to half-width; release 0.1 did not

    @classmethod
    def learn(cls, pairs: Sequence[Pair], settings: TranslatorSettings) -> "Vocabulary":
        sources, targets = zip(*pairs[:: len(pairs) // LEARNT_FROM + 1], strict=True)
        return cls(
            Subwords.learn(map(half_width, sources), settings.source_pieces, SPECIALS),
            Subwords.learn(targets, settings.target_pieces, SPECIALS),
            scripts_of(pairs),
            folds=True,
        )

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Vocabulary":
        sides = Subwords(**stored["source"]), Subwords(**stored["target"])
        longest, growth = int(stored["longest"]), float(stored["growth"])
        return cls(*sides, stored["scripts"], longest, growth, "folds" in stored)

    def to_json(self) -> dict[str, Any]:
        stored = vars(self) | {"source": self.source.to_json(), "target": self.target.to_json()}
        if not self.folds:
            del stored["folds"]
        return stored

    def source_ids(self, text: str) -> Ids:
        return self.source.encode(half_width(text) if self.folds else text)

    def encode(self, pair: Pair) -> tuple[Ids, Ids]:
        return [*self.source_ids(pair.source), END], [*self.target.encode(pair.target), END]

    def limit(self, source: Sequence[int]) -> int:
        """The most tokens to write for this source."""
        return math.ceil(1.5 * self.growth * len(source)) + 8

    def text(self, target: Sequence[int]) -> str:
        """Always one line, whatever bytes the model wrote."""
        return " ".join(self.target.decode(target).splitlines())


def vocabulary_in(checkpoint: Checkpoint, model: Model) -> Vocabulary:
    try:
        return Vocabulary.from_json(checkpoint.meta)
    except Exception:  # which is what `tokenizers` raises
        raise InputError(f"{model.label} is damaged: it holds no translator's subwords.") from None


def scripts_of(pairs: Sequence[Pair]) -> list[str]:
    sample = pairs[:: len(pairs) // 200 + 1]
    return [main_script("".join(side)) for side in zip(*sample, strict=True)]
