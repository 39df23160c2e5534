"""What is found out about a model that predicts the next token, as plain data."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.inspect.results import Suggestion


@dataclass(frozen=True)
class Surprised:
    """One token of a text, or the few tokens that share a character."""

    text: str
    tokens: int
    loss: float | None  # nats, summed over them; None for a first token, which nothing predicts
    expected: Suggestion | None  # what the model thought likeliest there


@dataclass(frozen=True)
class Surprise:
    parts: list[Surprised]  # their texts, joined, are the text
    loss: float  # nats a token
    bits_per_byte: float
    uniform_loss: float  # of guessing evenly among all tokens: the top of a colour scale
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Prediction:
    """What one layer would predict after one token."""

    label: str
    token: int
    probability: float
    final_probability: float  # that this layer gives to what the last layer predicts
    final_rank: int  # of that token, from 1


@dataclass(frozen=True)
class Lens:
    tokens: list[str]
    layers: list[list[Prediction]]  # by layer, then by token; layer 0 is the embeddings
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Induction:
    """On random tokens that come twice. Attention is a share, from 0 to 1."""

    scores: NDArray[np.float32]  # (layers, heads): on the token after this one's first coming
    previous_token: NDArray[np.float32]  # (layers, heads): on the token just before
    first_loss: float  # nats a token, the first time
    repeat_loss: float  # and the second
