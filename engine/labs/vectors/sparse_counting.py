"""`counting.cooccurrence_counts` for a whole corpus: all the pairs at one distance at once.

It is about 10 times as fast, and keeps no zeros, which most pairs of words would have.
"""

from typing import Any

import numpy as np
from scipy import sparse

from nlplab.engine.labs.vectors.data import Text

Sparse = Any  # scipy's csr_array, which has no type annotations
CHUNK = 1 << 22  # running words counted at once, which bounds the memory


def sparse_counts(text: Text, window: int) -> Sparse:
    shape = len(text.words), len(text.words)
    counts = sparse.csr_array(shape, dtype=np.float32)
    for distance in range(1, window + 1):
        for start in range(0, len(text.ids) - distance, CHUNK):
            part = slice(start, start + CHUNK + distance)
            ids, paragraphs = text.ids[part], text.paragraphs[part]
            together = paragraphs[:-distance] == paragraphs[distance:]
            pairs = ids[:-distance][together], ids[distance:][together]
            counts += sparse.csr_array((np.ones(len(pairs[0]), np.float32), pairs), shape)
    return counts + counts.T
