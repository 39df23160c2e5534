"""Each input's best output: by the batched beam search, unless a plain one has been replaced."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from nlplab.engine.decoding.batched_beam import Decoder, batched_beam_search
from nlplab.engine.decoding.beam import Prefix, beam_search
from nlplab.engine.decoding.results import Hypothesis, Search
from nlplab.engine.errors import InputError, NotFiniteError
from nlplab.engine.messages import _
from nlplab.engine.versions import is_any_replaced


def is_search_replaced() -> bool:
    if not is_any_replaced():  # then torch need not be imported to find out
        return False
    from nlplab.engine.decoding.beam_step import beam_step

    return beam_search.is_replaced or beam_step.is_replaced


def best_hypotheses(
    start: Callable[[Sequence[int]], Decoder], limits: Sequence[int], search: Search
) -> list[Hypothesis]:
    """`start(numbers)` gives a fresh decoder that has read those of the inputs."""
    if search.threshold and is_search_replaced():
        raise InputError(_("The plain beam search has no threshold. Set it to 0."))
    if beam_search.is_replaced:
        found = [_plainly(partial(start, [n]), limit, search) for n, limit in enumerate(limits)]
    elif is_search_replaced():
        found = [_stepwise(start([n]), limit, search) for n, limit in enumerate(limits)]
    else:
        found = batched_beam_search(start(range(len(limits))), limits, search)
    if not all(found):
        raise NotFiniteError(
            _("No output has a probability above zero: the model's numbers overflow.")
        )
    return [ranked[0] for ranked in found]


def next_log_probabilities(decoder: Decoder, prefix: Sequence[int]) -> list[float]:
    """What a fresh decoder of one input expects after `prefix`."""
    log_probabilities = decoder.step(None)
    for token in prefix:
        log_probabilities = decoder.step(np.array([token]))
    return list(log_probabilities[0].tolist())


def _plainly(start: Callable[[], Decoder], limit: int, search: Search) -> list[Hypothesis]:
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


def _stepwise(decoder: Decoder, limit: int, search: Search) -> list[Hypothesis]:
    """Each hypothesis's state is the number of its row in the decoder."""
    import torch

    from nlplab.engine.decoding.beam_step import beam_step

    rows = torch.arange(search.width)[:, None]
    prefixes, totals = rows[:, :0], torch.where(rows[:, 0] == 0, 0, -math.inf)
    expected = torch.from_numpy(decoder.step(None)).expand(search.width, -1)
    found = []
    decoder.keep(np.zeros(search.width, np.int64))
    for length in range(1, limit + 1):
        if length <= len(search.prefix):
            others = torch.arange(expected.size(1)) != search.prefix[length - 1]
            expected = expected.masked_fill(others, -math.inf)
        prefixes, totals, states = beam_step(prefixes, totals, rows.float(), expected)
        finished = totals.isfinite() & ((prefixes[:, -1] == decoder.end) | (length == limit))
        for tokens, total in zip(
            prefixes[finished].tolist(), totals[finished].tolist(), strict=True
        ):
            score = search.score(total, length)
            found.append(Hypothesis(tuple(tokens), total, score, tokens[-1] != decoder.end))
        totals = totals.masked_fill(finished, -math.inf)
        best = max((each.score for each in found), default=-math.inf)
        if search.score(float(totals.max()), limit) <= best:
            break
        decoder.keep(states[:, 0].long().numpy())
        expected = torch.from_numpy(decoder.step(prefixes[:, -1].numpy()))
    return sorted(found, key=lambda hypothesis: -hypothesis.score)
