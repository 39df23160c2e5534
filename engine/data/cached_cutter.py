"""Cutting a data set into pieces once, for all the runs on it. Reading them back is quicker."""

from collections.abc import Iterator, Sequence
from itertools import chain

from nlplab.engine.data.cache import cached_rows
from nlplab.engine.data.pieces import Cutter, Pieces, Split


class CachedCutter(Cutter):
    def __init__(self, pieces: Pieces) -> None:
        self.pieces, self.layout = pieces, pieces.layout

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        return cached_rows(self.pieces.ids, texts)

    def split(self, texts: Sequence[str]) -> list[Split]:
        rows = cached_rows(_ids_and_spans, self.pieces, texts)
        return [
            Split(ids, list(zip(edges[::2], edges[1::2], strict=True)))
            for ids, edges in zip(rows[::2], rows[1::2], strict=True)
        ]


def _ids_and_spans(pieces: Pieces, texts: Sequence[str]) -> Iterator[list[int]]:
    for split in pieces.split(texts):
        yield split.ids
        yield list(chain.from_iterable(split.spans))
