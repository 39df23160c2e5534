"""Word vectors by counting: co-occurrence, positive PMI, and a truncated SVD."""

import numpy as np
from scipy import sparse

from nlplab.engine.labs.vectors.data import Floats, Text
from nlplab.engine.labs.vectors.sparse_counting import Sparse, sparse_counts
from nlplab.engine.machine import require_memory
from nlplab.engine.messages import _
from nlplab.engine.versions import Replaceable


@Replaceable
def cooccurrence_counts(sentences: list[list[int]], size: int, window: int) -> Floats:
    """How often each two words stand within `window` places of each other in a sentence.

    The words are numbers below `size`. Returns (size, size), which is symmetric.
    """
    counts = np.zeros((size, size), np.float32)
    for sentence in sentences:
        for place, centre in enumerate(sentence):
            before = sentence[max(0, place - window) : place]
            after = sentence[place + 1 : place + 1 + window]
            for context in before + after:
                counts[centre, context] += 1
    return counts


def cooccurrence(text: Text, window: int) -> Sparse:
    if cooccurrence_counts.is_replaced:
        require_memory(8 * len(text.words) ** 2, _("A count for every two of these words"))
        counts = cooccurrence_counts(text.by_paragraph(), len(text.words), window)
        return sparse.csr_array(counts, dtype=np.float32)
    return sparse_counts(text, window)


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
