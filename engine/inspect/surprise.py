"""Surprise is the loss on one token: minus the log of the probability that it was given."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from nlplab.engine.data.spelling import Spelling
from nlplab.engine.inspect.next_token import Surprise, Surprised
from nlplab.engine.inspect.results import Suggestion


def bits_per_byte(nats: float, size: int) -> float:
    """Unlike the loss a token, this compares between models that cut a text differently."""
    return nats / math.log(2) / max(1, size)


def surprise(
    predict: Callable[[Tensor], Tensor],  # (1, length) -> logits (1, length, vocabulary)
    context: int,
    ids: Sequence[int],
    unseen: int,  # how many of the first tokens are no part of the text
    spelling: Spelling,
) -> Surprise:
    """In a text longer than the context, each token is predicted from at least half of that."""
    losses: list[float] = [0.0]
    expected: list[Suggestion | None] = [None]
    while (done := len(losses)) < len(ids):
        first = 0 if done == 1 else done - (context + 1) // 2
        window = torch.tensor(ids[first : first + context + 1])
        logits = predict(window[None, :-1])[0, done - first - 1 :]
        log_probabilities = logits.log_softmax(-1)
        losses += (-log_probabilities.gather(1, window[done - first :, None])[:, 0]).tolist()
        for at, (best, token) in enumerate(zip(*log_probabilities.max(-1), strict=True), done):
            label = spelling.candidate(int(token), after=ids[:at])
            expected.append(Suggestion(label, math.exp(best)))

    parts, at = [], unseen
    for text, count in spelling.groups(ids[unseen:]):
        loss = sum(losses[at : at + count]) if at else None
        parts.append(Surprised(text, count, loss, expected[at]))
        at += count
    scored = [part for part in parts if part.loss is not None]
    nats = sum(part.loss or 0 for part in scored)
    return Surprise(
        parts,
        loss=nats / max(1, sum(part.tokens for part in scored)),
        bits_per_byte=bits_per_byte(nats, sum(len(part.text.encode()) for part in scored)),
        uniform_loss=math.log(len(spelling)),
    )
