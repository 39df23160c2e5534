"""A corpus as one ring of token ids, from which a language model's windows are cut unpadded."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.errors import InputError
from nlplab.engine.messages import _

Ids = NDArray[np.int64]
AT_ONCE = 10_000  # passages that are held as Python lists, which take far more room than arrays
MOST_PASSED_OVER = 0.4  # the share of the text that may lie in passages where no window starts


@dataclass(frozen=True)
class Stream:
    ids: NDArray[np.int32]
    starts: Ids  # of the passages where a window may start
    lengths: Ids  # of those passages

    @classmethod
    def of(
        cls,
        documents: Iterable[Sequence[str]],
        encode: Callable[[Sequence[str]], Sequence[Sequence[int]]],
    ) -> "Stream":
        """A document is a list of passages, such as sentences; `encode` gives each one's ids."""
        chunks, lengths, opens_document = [], [], []
        for passages in documents:
            for at in range(0, len(passages), AT_ONCE):
                rows = [row for row in encode(passages[at : at + AT_ONCE]) if row]
                chunks.append(np.fromiter(chain.from_iterable(rows), np.int32))
                lengths += [len(row) for row in rows]
                opens_document += [at == number == 0 for number in range(len(rows))]
        if not lengths:
            raise InputError(_("The text holds no words."))
        ids = np.concatenate(chunks)
        # A window prefers to start at a passage that has text of its own document before it,
        # unless documents are so short that much of the text would then never be read.
        sizes, opening = np.array(lengths), np.array(opens_document)
        usable = ~opening | (sizes[opening].sum() > MOST_PASSED_OVER * len(ids))
        return cls(ids, (np.cumsum(sizes) - sizes)[usable], sizes[usable])

    def counts(self, vocabulary_size: int) -> Ids:
        return np.bincount(self.ids, minlength=vocabulary_size)

    def random_starts(self, random: np.random.Generator, count: int, size: int) -> Ids:
        """Where passages start. One that is many windows of `size` long is entered anywhere."""
        anywhere = random.integers(self.starts[0], len(self.ids), count)
        passage = np.searchsorted(self.starts, anywhere, side="right") - 1
        return np.where(self.lengths[passage] > 2 * size, anywhere, self.starts[passage])

    def epoch_starts(self, seed: int, step: int, count: int, size: int) -> Ids:
        """A step's windows, where an epoch reads each token once: in a new order, and cut anew."""
        windows = -(-len(self.ids) // size)
        epochs, places = np.divmod(np.arange(step * count, (step + 1) * count), windows)
        chosen = zip(epochs.tolist(), places, strict=True)
        return np.array([_shuffled(seed, epoch, windows, size)[place] for epoch, place in chosen])

    def cut(self, start: int | Ids, size: int) -> Ids:
        """`size` ids from `start` on; for several starts, a row each."""
        positions = np.add.outer(start, np.arange(size))
        return self.ids.take(positions, mode="wrap").astype(np.int64)


@lru_cache(maxsize=2)
def _shuffled(seed: int, epoch: int, windows: int, size: int) -> Ids:
    random = np.random.default_rng([seed, epoch])
    return random.permutation(windows) * size + random.integers(size)
