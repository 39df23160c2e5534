"""Plain text as BERT's two exercises: which words were hidden, and does b follow a?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nlplab.engine.data.corpus import Document
from nlplab.engine.data.language import split_sentences
from nlplab.engine.data.pieces import Pieces
from nlplab.engine.errors import InputError
from nlplab.engine.nn.encoder import Batch
from nlplab.engine.nn.losses import IGNORED, Ids

SCORED_SHARE = 0.15  # the paper's


@dataclass(frozen=True)
class Exercise:
    batch: Batch
    positions: Tensor  # (batch, chosen): the tokens to predict
    targets: Tensor  # what stood there
    follows: Tensor | None  # (batch,): 1 where b really follows a


class Stream:
    """A corpus as one ring of ids, and where its sentences start. Windows need no padding."""

    def __init__(self, documents: Sequence[Document], pieces: Pieces) -> None:
        self.pieces = pieces
        chunks, lengths, opens = [], [], []
        for document in documents:
            sentences = [each for text in document.paragraphs for each in split_sentences(text)]
            for at in range(0, len(sentences), 10_000):  # lists of ids are large: few at a time
                rows = [row for row in pieces.ids(sentences[at : at + 10_000]) if row]
                chunks.append(np.array([index for row in rows for index in row], np.int32))
                lengths += [len(row) for row in rows]
                opens += [at == number == 0 for number in range(len(rows))]
        self.ids = np.concatenate(chunks or [np.zeros(0, np.int32)])
        self.special = np.isin(np.arange(len(pieces)), list(pieces.specials))
        self.counts = np.bincount(self.ids, minlength=len(pieces)) * ~self.special
        if not self.counts.any():
            raise InputError("The text holds no words.")
        self.ordinary = np.flatnonzero(~self.special)
        starts = np.cumsum(lengths) - lengths
        self.starts = starts if all(opens) else starts[~np.array(opens)]
        self.lengths = np.array(lengths) if all(opens) else np.array(lengths)[~np.array(opens)]

    def exercise(
        self,
        random: np.random.Generator,
        rows: int,
        window: int,
        share: float,
        pairs: bool,
        device: torch.device,
    ) -> Exercise:
        ids, segments, follows = self._windows(random, rows, window, pairs)
        # The same number in every row keeps the shapes regular. Special tokens sort last.
        count = max(1, round(share * self.pieces.layout.room(window, pairs)))
        positions = np.argsort(random.random(ids.shape) + self.special[ids], 1)[:, :count]
        true = np.take_along_axis(ids, positions, 1)
        # Mostly [MASK], which later inputs never hold; so also a random word, or the right one.
        dice = random.random(true.shape)
        shown = np.where(dice < 0.9, random.choice(self.ordinary, true.shape), true)
        shown[dice < 0.8] = self.pieces.mask
        np.put_along_axis(ids, positions, np.where(self.special[true], true, shown), 1)
        arrays = ids, segments, positions, np.where(self.special[true], IGNORED, true), follows
        a, b, c, d, e = (torch.from_numpy(x).to(device, torch.int64) for x in arrays)
        return Exercise(Batch(a, b), c, d, e if pairs else None)

    def _windows(
        self, random: np.random.Generator, rows: int, window: int, pairs: bool
    ) -> tuple[Ids, NDArray[np.bool_], NDArray[np.bool_]]:
        """a is the text up to a sentence's end. b is what follows, or starts somewhere else."""
        layout = self.pieces.layout
        room = layout.room(window, pairs)
        starts = self._sentence_starts(random, rows, room)
        elsewhere = self._sentence_starts(random, rows, room)
        seconds = np.where(random.random(rows) < 0.5, starts, elsewhere)
        sizes = random.integers(max(1, room // 4), room - room // 4, rows)
        built = [
            layout.row(self._cut(start - size, size), self._cut(second, room - size))
            if pairs
            else layout.row(self._cut(start, room))
            for start, second, size in zip(starts, seconds, sizes, strict=True)
        ]
        segments = np.arange(window) >= np.array([[row.second_at] for row in built])
        return np.array([row.ids for row in built]), segments, seconds == starts

    def _sentence_starts(self, random: np.random.Generator, rows: int, room: int) -> Ids:
        """A sentence of many windows, as in text without full stops, is entered anywhere."""
        anywhere = random.integers(self.starts[0], len(self.ids), rows)
        sentence = np.searchsorted(self.starts, anywhere, side="right") - 1
        return np.where(self.lengths[sentence] > 2 * room, anywhere, self.starts[sentence])

    def _cut(self, start: int, size: int) -> list[int]:
        ids: list[int] = self.ids.take(np.arange(start, start + size), mode="wrap").tolist()
        return ids
