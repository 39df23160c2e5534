"""A GPT's sizes, and what the settings that are auto become.

The budget and the data decide, and never the clock, so a command builds the same model anywhere.
"""

from collections.abc import Sequence
from typing import NamedTuple

from nlplab.engine.data.language import HAN
from nlplab.engine.runs.config import DEFAULT_SECONDS, Budget

ROTARY_BASE = 10_000.0
STEPS_A_SECOND = 60  # about, for the middle sizes on one core
LONG_TEXT = 1_500_000  # characters


class Sizes(NamedTuple):
    layers: int
    width: int
    heads: int
    context: int


class Choice(NamedTuple):
    seconds: float  # the least budget that it pays off in
    tokens: int  # and the least text
    layers: int
    width: int
    context: int
    batch_tokens: int
    head_width: int


CHOICES = (
    Choice(0, 0, layers=2, width=64, context=64, batch_tokens=768, head_width=16),
    Choice(30, 100_000, layers=3, width=96, context=64, batch_tokens=1024, head_width=24),
    Choice(200, 300_000, layers=4, width=128, context=128, batch_tokens=2048, head_width=32),
    Choice(2000, 3_000_000, layers=6, width=192, context=256, batch_tokens=4096, head_width=32),
)
FOR_REPEATS = CHOICES[0]._replace(batch_tokens=1024, head_width=32)  # wide heads copy sooner


def seconds_of(budget: Budget) -> float:
    return budget.steps / STEPS_A_SECOND if budget.steps else budget.seconds or DEFAULT_SECONDS


def choice_for(seconds: float, tokens: int) -> Choice:
    return [each for each in CHOICES if each.seconds <= seconds and each.tokens <= tokens][-1]


def tokens_for(texts: Sequence[str], items: bool) -> str:
    """A Chinese character already says as much as a piece of an English word does."""
    sample = "".join(text[:200] for text in texts[:: len(texts) // 500 + 1])
    chinese = len(HAN.findall(sample)) > len(sample) / 5
    return "char" if items or chinese or sum(map(len, texts)) < LONG_TEXT else "bpe"


def pieces_for(seconds: float) -> int:
    """In a small model the output layer is most of the work, so a short run gets few."""
    return 1024 if seconds < 200 else 2048 if seconds < 2000 else 4096


def heads_for(width: int, head_width: int) -> int:
    """As many as leave each an even share of at least `head_width` numbers."""
    most = max(1, width // head_width)
    return next(heads for heads in range(most, 0, -1) if width % (2 * heads) == 0)


def learning_rate_for(width: int, optimiser: str) -> float:
    """A wider model needs shorter steps, and so does AdamW."""
    peak = 0.02 if optimiser == "muon" else 0.005
    return round(peak * min(1.0, 64 / width), 5)


def dropout_for(epochs: float) -> float:
    """It costs time, and helps only once the text has been read often enough to be memorised."""
    return 0.0 if epochs < 6 else 0.1 if epochs < 30 else 0.2


def weight_decay_for(epochs: float) -> float:
    return 0.05 if epochs < 1.5 else 0.1 if epochs < 6 else 0.3
