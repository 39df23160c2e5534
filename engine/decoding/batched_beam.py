"""The beam search of `beam.py`, over many sentences at once.

One call of the model extends every live hypothesis of every sentence, and each keeps its state
from step to step, which makes it some 50 times as fast. It can also force a prefix, prune by a
threshold, and be watched.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nlplab.engine.decoding.results import Hypothesis, Search


class Decoder(Protocol):
    """A model in the middle of writing. It has one row of state for each live hypothesis.

    It starts with one row a sentence. Later every sentence has the same number of rows, together.
    """

    end: int  # the token that finishes a hypothesis

    def step(self, tokens: Tensor | None) -> Tensor:
        """Read each row's newest token (None at first). Returns log-probabilities (rows, vocab)."""

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        """Go on with these rows, which may repeat. If some are done, `sentences` are those left."""

    def attention(self) -> Tensor | None:
        """(rows, source) at the last step. Only a traced search asks."""


@dataclass(frozen=True)
class Step:
    """The best candidates of each unfinished sentence, best first: (sentences, candidates)."""

    parents: NDArray[np.int64]  # rows of the decoder
    tokens: NDArray[np.int64]  # (sentences, candidates, length)
    totals: NDArray[np.float32]
    kept: NDArray[np.bool_]
    finished: NDArray[np.bool_]


@torch.inference_mode()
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
    going, limit = np.arange(len(limits)), np.array(limits)
    best = np.full(len(limits), -np.inf)  # the score to beat
    alive = np.zeros((len(limits), 1), np.float32)  # (sentences, beam): log-probabilities
    prefixes = np.zeros((len(limits), 0), np.int64)  # (rows, length)
    newest = None
    for length in range(1, max(limits, default=0) + 1):
        next_token = decoder.step(newest)
        device = next_token.device
        forced = search.prefix[length - 1] if length <= len(search.prefix) else None
        wanted = search.width + (search.width + 2 if watch else 0)
        totals, parents, last = _candidates(next_token, alive, wanted, forced)
        tokens = np.concatenate([prefixes[parents], last[..., None]], -1)

        kept = np.isfinite(totals)
        kept[:, search.width :] = False
        if search.threshold:
            kept &= totals >= totals[:, :1] - search.threshold
        finished = kept & ((last == decoder.end) | (limit[:, None] == length))
        if watch:
            watch(Step(parents, tokens, totals, kept, finished))
        for row, column in zip(*finished.nonzero(), strict=True):
            total, ids = float(totals[row, column]), tuple(tokens[row, column].tolist())
            score = search.score(total, length)
            found[going[row]].append(Hypothesis(ids, total, score, cut=ids[-1] != decoder.end))
            best[row] = max(best[row], score)

        alive = np.where(kept & ~finished, totals, -np.inf)[:, : search.width]
        # A log-probability only falls, so its best hope is to stay level up to the limit.
        hopeful = np.flatnonzero(alive.max(1) / limit**search.length_penalty > best)
        if not len(hopeful):
            break
        left = None if len(hopeful) == len(going) else torch.from_numpy(hopeful).to(device)
        going, limit, best, alive = going[hopeful], limit[hopeful], best[hopeful], alive[hopeful]
        prefixes = tokens[hopeful, : search.width].reshape(-1, length)
        decoder.keep(torch.from_numpy(parents[hopeful, : search.width].ravel()).to(device), left)
        newest = torch.from_numpy(prefixes[:, -1].copy()).to(device)
    return [sorted(each, key=lambda hypothesis: -hypothesis.score) for each in found]


def _candidates(
    next_token: Tensor, alive: NDArray[np.float32], count: int, forced: int | None
) -> tuple[NDArray[np.float32], NDArray[np.int64], NDArray[np.int64]]:
    """Each sentence's `count` best extensions: their totals, parent rows and tokens."""
    if forced is None:  # a sentence's best are among each of its rows' best
        top = next_token.topk(min(count, next_token.size(1)))
        log_probabilities, tokens = top.values.cpu().numpy(), top.indices.cpu().numpy()
    else:
        log_probabilities = next_token[:, forced, None].cpu().numpy()
        tokens = np.full(log_probabilities.shape, forced)
    sentences = len(alive)
    rows, each_row = tokens.shape
    # A line of these holds every extension of every row of one sentence.
    totals = (alive.reshape(rows, 1) + log_probabilities).reshape(sentences, -1)
    parents = np.arange(rows).repeat(each_row).reshape(sentences, -1)
    best = np.arange(sentences)[:, None], np.argsort(-totals, kind="stable")[:, :count]
    return totals[best], parents[best], tokens.reshape(sentences, -1)[best]
