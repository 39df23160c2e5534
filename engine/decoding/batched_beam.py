"""The beam search of `beam.py`, over many sentences at once.

One call of the model extends every live hypothesis of every sentence, and each keeps its state
from step to step, which makes it some 50 times as fast. It can also force a prefix, prune by a
threshold, and be watched.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.data.batching import Indices
from nlplab.engine.decoding.results import Hypothesis, Search
from nlplab.engine.nn.softmax import Floats

FEW = 16  # so many passes of argmax cost about as much as one partition


class Decoder(Protocol):
    """A model in the middle of writing. It has one row of state for each live hypothesis.

    It starts with one row a sentence. Later a sentence has any number, and the order is kept.
    """

    end: int  # the token that finishes a hypothesis

    def step(self, tokens: Indices | None) -> Floats:
        """Read each row's newest token (None at first). Returns log-probabilities (rows, vocab).

        They are the caller's to overwrite.
        """

    def keep(self, rows: Indices) -> None:
        """Go on with these rows, which may repeat."""

    def attention(self) -> Floats | None:
        """(rows, source) at the last step. Only a traced search asks."""


@dataclass(frozen=True)
class Step:
    """The best candidates of each unfinished sentence, best first: (sentences, candidates)."""

    parents: Indices  # rows of the decoder
    tokens: Indices  # (sentences, candidates, length)
    totals: Floats
    kept: NDArray[np.bool_]
    finished: NDArray[np.bool_]


@np.errstate(all="ignore")  # a model that overflows finds nothing, and the caller says so
def batched_beam_search(
    decoder: Decoder,
    limits: Sequence[int],
    search: Search,
    watch: Callable[[Step], None] | None = None,
) -> list[list[Hypothesis]]:
    """Each sentence's finished hypotheses, best first, of at most `limits[sentence]` tokens.

    `watch` sees every step, with the runners-up as well as the candidates that were kept.
    """
    found: list[list[Hypothesis]] = [[] for _ in limits]
    going, limit = np.arange(len(limits)), np.array(limits)[:, None]
    best = np.full(limit.shape, -np.inf)  # the score to beat
    live = np.ones(limit.shape, bool)  # (sentences, beam): the places that have a row
    alive: Floats = np.zeros(len(limits), np.float32)  # each row's log-probability
    prefixes = np.zeros((len(limits), 0), np.int64)  # (rows, length)
    wanted = search.width + (search.width + 2 if watch else 0)
    for length in range(1, max(limits, default=0) + 1):
        next_token = decoder.step(prefixes[:, -1] if length > 1 else None)
        forced = search.prefix[length - 1] if length <= len(search.prefix) else None
        totals, parents, last = _candidates(next_token, alive, live, wanted, forced)
        tokens = np.concatenate([prefixes[parents], last[..., None]], -1)

        kept = np.isfinite(totals)
        kept[:, search.width :] = False
        if search.threshold:
            kept &= totals >= totals[:, :1] - search.threshold
        finished = kept & ((last == decoder.end) | (limit == length))
        if watch:
            watch(Step(parents, tokens, totals, kept, finished))
        for row, total, ids in zip(
            finished.nonzero()[0].tolist(),
            totals[finished].tolist(),
            tokens[finished].tolist(),
            strict=True,
        ):
            score = search.score(total, length)
            found[going[row]].append(Hypothesis(tuple(ids), total, score, ids[-1] != decoder.end))
            best[row, 0] = max(best[row, 0], score)

        # A log-probability only falls, so its best hope is to stay level up to the limit.
        live = kept & ~finished
        hopeful = live & (totals / limit**search.length_penalty > best)
        unsettled = hopeful.any(1)
        if not unsettled.any():
            break
        # What a hopeless hypothesis would crowd out is hopeless too, so only a watcher misses it.
        live = live & unsettled[:, None] if watch else hopeful
        decoder.keep(parents[live])
        alive, prefixes = totals[live], tokens[live]
        if not unsettled.all():
            going, limit, best, live = (each[unsettled] for each in (going, limit, best, live))
    return [sorted(each, key=lambda hypothesis: -hypothesis.score) for each in found]


def _candidates(
    next_token: Floats, alive: Floats, live: NDArray[np.bool_], count: int, forced: int | None
) -> tuple[Floats, Indices, Indices]:
    """Each sentence's `count` best extensions: their totals, parent rows and tokens."""
    if forced is None:  # a sentence's best are among each of its rows' best
        log_probabilities, tokens = _largest(next_token, min(count, next_token.shape[1]))
    else:
        log_probabilities, tokens = next_token[:, [forced]], np.full((len(alive), 1), forced)
    # A line of these holds every extension of every row of one sentence.
    totals = np.full((*live.shape, tokens.shape[1]), -np.inf, np.float32)
    totals[live] = alive[:, None] + log_probabilities
    lines, sentences = totals.reshape(len(live), -1), np.arange(len(live))[:, None]
    order = (-lines).argsort(kind="stable")[:, :count]
    places, ranks = np.divmod(order, tokens.shape[1])
    parents = live.cumsum().reshape(live.shape)[sentences, places] - 1
    return lines[sentences, order], parents, tokens[parents, ranks]


def _largest(table: Floats, count: int) -> tuple[Floats, Indices]:
    """Each row's `count` largest numbers, and their columns. It spoils the table."""
    if count > FEW:
        columns = table.argpartition(-count)[:, -count:]
        return np.take_along_axis(table, columns, 1), columns
    rows = np.arange(len(table))
    values, columns = np.empty((len(rows), count), table.dtype), np.empty((len(rows), count), int)
    for rank in range(count):
        columns[:, rank] = column = table.argmax(1)
        values[:, rank] = table[rows, column]
        table[rows, column] = -np.inf
    return values, columns
