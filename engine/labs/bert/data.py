"""Plain text as BERT's two questions: which tokens were hidden, and does b follow a?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.cache import cached
from nlplab.engine.data.corpus import Document
from nlplab.engine.data.language import split_sentences
from nlplab.engine.data.pieces import Pieces, Row
from nlplab.engine.data.stream import Stream
from nlplab.engine.errors import InputError
from nlplab.engine.labs.bert.masking import choose_masks
from nlplab.engine.messages import _
from nlplab.engine.nn.encoder import Batch


@dataclass(frozen=True)
class MaskedBatch:
    inputs: Batch
    positions: Tensor  # (rows, chosen): the tokens to predict
    targets: Tensor  # what stood there
    follows: Tensor | None  # (rows,): 1 where b really follows a


class MaskedText:
    def __init__(self, documents: Sequence[Document], pieces: Pieces) -> None:
        self.pieces = pieces
        self.stream = Stream(**cached(_cut, documents, pieces).weights)
        self.is_special = np.isin(np.arange(len(pieces)), list(pieces.specials))
        self.counts = self.stream.counts(len(pieces)) * ~self.is_special
        if not self.counts.any():
            raise InputError(_("The text holds no words."))

    def batch(
        self,
        random: np.random.Generator,
        rows: int,
        window: int,
        mask_share: float,
        pairs: bool,
        device: torch.device,
    ) -> MaskedBatch:
        """With `pairs` a row is `[CLS] a [SEP] b [SEP]`, and without, `[CLS] a [SEP]`."""

        def tensor(array: NDArray[np.int64 | np.bool_]) -> Tensor:
            return torch.from_numpy(array).to(device, torch.int64)

        mask_id = self.pieces.mask
        assert mask_id is not None
        room = self.pieces.layout.room(window, pairs)
        built, follows = self._rows(random, rows, room, pairs)
        ids = np.array([row.ids for row in built])
        segments = np.arange(window) >= np.array([[row.second_at] for row in built])
        count = max(1, round(mask_share * room))
        ids, positions, targets = choose_masks(ids, count, self.is_special, mask_id, random)
        return MaskedBatch(
            inputs=Batch(tensor(ids), tensor(segments)),
            positions=tensor(positions),
            targets=tensor(targets),
            follows=tensor(follows) if pairs else None,
        )

    def _rows(
        self, random: np.random.Generator, rows: int, room: int, pairs: bool
    ) -> tuple[list[Row], NDArray[np.bool_]]:
        """a is the text up to a sentence's end. b is what follows, or starts somewhere else."""
        stream, layout = self.stream, self.pieces.layout
        starts = stream.random_starts(random, rows, room)
        elsewhere = stream.random_starts(random, rows, room)
        seconds = np.where(random.random(rows) < 0.5, starts, elsewhere)
        sizes = random.integers(max(1, room // 4), room - room // 4, rows).tolist()
        if pairs:
            before, after = stream.cut(starts - room, room), stream.cut(seconds, room)
            texts = zip(before.tolist(), after.tolist(), sizes, strict=True)
            built = [layout.row(a[-size:], b[: room - size]) for a, b, size in texts]
        else:
            built = [layout.row(a) for a in stream.cut(starts, room).tolist()]
        return built, seconds == starts


def _cut(documents: Sequence[Document], pieces: Pieces) -> Checkpoint:
    return Checkpoint(vars(Stream.of(map(_sentences, documents), pieces.ids)), {})


def _sentences(document: Document) -> list[str]:
    return [each for paragraph in document.paragraphs for each in split_sentences(paragraph)]
