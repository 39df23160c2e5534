"""Sampling: reshape the model's distribution of the next token, then draw one from it.

This is NumPy alone, so that a view can redo it from stored logits whenever a setting changes.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.errors import InputError, NotFiniteError
from nlplab.engine.messages import _
from nlplab.engine.nn.softmax import Floats, softmax
from nlplab.engine.versions import Replaceable


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.8  # 0 is greedy
    top_k: int = 0  # 0 keeps every token
    top_p: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.temperature <= 100:
            message = _("--temperature goes from 0 to 100, not {temperature:g}.")
            raise InputError(message.format(temperature=self.temperature))
        if self.top_k < 0:
            raise InputError(
                _("--top-k must be 0 (every token) or more, not {top_k:,}.", top_k=self.top_k)
            )
        if not 0 < self.top_p <= 1:
            raise InputError(
                _("--top-p must be above 0 and at most 1, not {top_p:g}.", top_p=self.top_p)
            )
        if not 0 <= self.seed < 2**32:
            raise InputError(_("--seed goes from 0 to {most:,}.", most=2**32 - 1))

    def random_numbers(self, count: int) -> list[float]:
        """One for each new token, in [0, 1). They stay the same whatever tokens are chosen."""
        return list(np.random.default_rng(self.seed).random(count).tolist())


def with_temperature(logits: Floats, temperature: float) -> Floats:
    """Probabilities. Below 1 the likely tokens gain, and at 0 the likeliest takes all."""
    if temperature == 0:
        return np.where(np.arange(len(logits)) == logits.argmax(), 1.0, 0.0)
    with np.errstate(over="ignore"):  # a tiny temperature takes the others to minus infinity
        return softmax((logits - logits.max()) / temperature)


def top_k(probabilities: Floats, k: int) -> Floats:
    """Keep the `k` likeliest tokens, and share the rest's probability among them."""
    kept = probabilities.copy()
    kept[np.argsort(-probabilities, kind="stable")[k:]] = 0
    return np.asarray(kept / kept.sum())


@Replaceable
def top_p(probabilities: Floats, p: float) -> Floats:
    """Keep the fewest likeliest tokens that add up to at least `p`, and scale them to sum to 1.

    This is nucleus sampling (Holtzman et al. 2020). The tokens may come in any order, and keep it.
    """
    order = np.argsort(-probabilities, kind="stable")
    reached = np.cumsum(probabilities[order])
    needed = np.searchsorted(reached, p) + 1  # the token that reaches p is kept too
    kept = probabilities.copy()
    kept[order[needed:]] = 0
    return np.asarray(kept / kept.sum())


def draw(probabilities: Floats, random_number: float) -> int:
    """Lay the probabilities end to end from 0 to 1. Which one does the number fall in?"""
    ends = np.cumsum(probabilities)
    return int(np.searchsorted(ends, random_number * ends[-1], side="right"))


@dataclass(frozen=True)
class Distribution:
    """Every token, the likeliest first, with its probability after each stage in turn."""

    tokens: NDArray[np.intp]
    model: Floats
    tempered: Floats
    after_top_k: Floats
    after_top_p: Floats  # the one to draw from

    def token_at(self, random_number: float) -> int:
        return int(self.tokens[draw(self.after_top_p, random_number)])

    def rank_of(self, token: int) -> int:
        """From 0."""
        return int(np.argmax(self.tokens == token))


def distribution(logits: Floats, sampling: Sampling) -> Distribution:
    tokens = _likeliest_first(logits)
    ranked = logits[tokens].astype(float)
    if not math.isfinite(logits.max()):
        raise NotFiniteError(
            _("No token has a probability above zero: the model's numbers overflow.")
        )
    tempered = with_temperature(ranked, sampling.temperature)
    after_top_k = top_k(tempered, sampling.top_k) if sampling.top_k else tempered
    after_top_p = top_p(after_top_k, sampling.top_p) if sampling.top_p < 1 else after_top_k
    return Distribution(tokens, softmax(ranked), tempered, after_top_k, after_top_p)


def _likeliest_first(logits: Floats) -> NDArray[np.intp]:
    """Equals keep their order, so that a seed writes the same text on any processor."""
    tokens = np.argsort(-logits)  # a stable sort takes five times as long
    ranked = logits[tokens]
    places = np.append(0, np.cumsum(ranked[1:] != ranked[:-1]))  # which equals share
    return np.asarray(np.sort(places << 32 | tokens) & 0xFFFFFFFF)  # by place, then by token


def next_token(logits: Floats, sampling: Sampling, random_number: float) -> int:
    if sampling.temperature == 0 and np.isfinite(logits.max()):  # no need to sort
        return int(logits.argmax())
    return distribution(logits, sampling).token_at(random_number)


@dataclass(frozen=True)
class EncodedPrompt:
    text: str  # as it was typed
    ids: list[int]  # what the model reads of it
    notes: list[str]


@dataclass(frozen=True)
class Draw:
    """One new token. `distribution(logits, sampling)` is what it was drawn from."""

    token: int
    label: str
    logits: Floats  # (vocabulary,); minus infinity for a token that the model never writes
    random_number: float
    chosen: bool  # by the user, and not by the random number


@dataclass(frozen=True)
class Sampled:
    prompt: str  # as it was typed
    continuation: str  # whole characters only, without the end token
    tokens: list[int]  # the new ones, with the end token
    ended: bool  # by its end token, and not by the length
    sampling: Sampling
    draws: list[Draw]  # one for each new token, if they were asked for
    notes: list[str]
