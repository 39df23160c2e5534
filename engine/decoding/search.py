"""Each input's best output: by the batched beam search, unless the plain one has been replaced."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import torch

from nlplab.engine.decoding.batched_beam import Decoder, batched_beam_search
from nlplab.engine.decoding.beam import Prefix, beam_search
from nlplab.engine.decoding.results import Hypothesis, Search
from nlplab.engine.errors import InputError


@torch.inference_mode()
def best_hypotheses(
    start: Callable[[Sequence[int]], Decoder], limits: Sequence[int], search: Search
) -> list[Hypothesis]:
    """`start(numbers)` gives a fresh decoder that has read those of the inputs."""
    if beam_search.is_replaced:
        found = [_plainly(partial(start, [n]), limit, search) for n, limit in enumerate(limits)]
    else:
        found = batched_beam_search(start(range(len(limits))), limits, search)
    if not all(found):
        raise InputError("No output has a probability above zero: the model's numbers overflow.")
    return [ranked[0] for ranked in found]


def next_log_probabilities(decoder: Decoder, prefix: Sequence[int]) -> list[float]:
    """What a fresh decoder of one input expects after `prefix`."""
    log_probabilities = decoder.step(None)
    for token in prefix:
        log_probabilities = decoder.step(torch.tensor([token], device=log_probabilities.device))
    return log_probabilities[0].tolist()


def _plainly(start: Callable[[], Decoder], limit: int, search: Search) -> list[Hypothesis]:
    if search.threshold:
        raise InputError("The plain beam search has no threshold. Set it to 0.")

    def allowed_after(prefix: Prefix) -> list[float]:
        expected = next_log_probabilities(start(), prefix)
        if len(prefix) >= len(search.prefix):
            return expected
        forced = search.prefix[len(prefix)]
        return [value if token == forced else -math.inf for token, value in enumerate(expected)]

    end = start().end
    tokens, total = beam_search(allowed_after, end, search.width, limit, search.length_penalty)
    if not tokens:
        return []
    return [Hypothesis(tuple(tokens), total, search.score(total, len(tokens)), tokens[-1] != end)]
