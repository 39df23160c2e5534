"""Beam search: the best first token need not begin the best sentence, so keep a few beginnings.

With a width of 1 it is greedy decoding. `batched_beam.py` does the same for many sentences at once.
"""

import math
from collections.abc import Callable, Sequence

from nlplab.engine.versions import Replaceable

Prefix = tuple[int, ...]


@Replaceable
def beam_search(
    next_log_probabilities: Callable[[Prefix], Sequence[float]],
    end: int,
    width: int,
    limit: int,
    length_penalty: float,
) -> tuple[Prefix, float]:
    """The best hypothesis found, and its log-probability.

    A hypothesis is finished by the token `end`, or by having `limit` tokens. Finished ones are
    ranked by log-probability / length ** length_penalty, where `end` counts in the length.
    """
    alive: list[tuple[Prefix, float]] = [((), 0.0)]
    best: tuple[Prefix, float] = ((), -math.inf)
    best_score = -math.inf
    for length in range(1, limit + 1):
        candidates = [
            ((*prefix, token), total + log_probability)
            for prefix, total in alive
            for token, log_probability in enumerate(next_log_probabilities(prefix))
            if log_probability > -math.inf
        ]
        candidates.sort(key=lambda candidate: candidate[1], reverse=True)
        alive = []
        for tokens, total in candidates[:width]:
            if tokens[-1] != end and length < limit:
                alive.append((tokens, total))
            elif (score := total / length**length_penalty) > best_score:
                best, best_score = (tokens, total), score
        # A log-probability only falls, so its best hope is to stay level up to the limit.
        if all(total / limit**length_penalty <= best_score for _, total in alive):
            break
    return best
