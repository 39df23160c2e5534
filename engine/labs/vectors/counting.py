"""Word vectors by counting: co-occurrence, positive PMI, and a truncated SVD.

The matrices are sparse, since most pairs of words never meet.
"""

from typing import Any

import numpy as np
from scipy import sparse

from nlplab.engine.labs.vectors.data import Floats, Text

Sparse = Any  # scipy's csr_array, which has no type annotations
CHUNK = 1 << 22  # running words counted at once, which bounds the memory


def cooccurrence(text: Text, window: int) -> Sparse:
    """How often each two words stand within `window` places: (words, words), symmetric."""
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


def ppmi(counts: Sparse) -> Sparse:
    """log P(word, context) / (P(word) P(context)), or 0 where that is negative.

    It says how much more often two words meet than they would by chance.
    """
    words, contexts = counts.sum(1), counts.sum(0)
    expected = np.repeat(words, np.diff(counts.indptr)) * contexts[counts.indices] / contexts.sum()
    result = counts.copy()
    result.data = np.maximum(0, np.log(counts.data / expected)).astype(np.float32)
    result.eliminate_zeros()
    return result


def power_iteration(matrix: Sparse, basis: Floats) -> tuple[Floats, Floats]:
    """Turn `basis` (words, k) towards the top k left singular vectors of `matrix`.

    Multiplying by M Mᵀ stretches each direction by its singular value squared, so after a few
    rounds only the strongest are left. Returns those directions and their singular values.
    """
    right, _ = _principal_axes(matrix.T @ basis)
    return _principal_axes(matrix @ right)


def _principal_axes(columns: Floats) -> tuple[Floats, Floats]:
    """U and S of a tall matrix, longest axis first, by way of its small Gram matrix."""
    precise = columns.astype(np.float64)
    squares, turn = np.linalg.eigh(precise.T @ precise)
    squares, turn = squares[::-1], turn[:, ::-1]
    real = squares > squares[0] * 1e-12  # a small text has fewer directions than were asked for
    lengths = np.sqrt(np.where(real, squares, 0))
    axes = precise @ np.divide(turn, lengths, out=np.zeros_like(turn), where=real)
    return axes.astype(np.float32), lengths.astype(np.float32)
