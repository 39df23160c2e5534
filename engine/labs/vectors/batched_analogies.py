"""Many analogies in one matrix product: 2 to 3 times as fast as `analogy_scores` on each."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.labs.vectors.analogies import analogy_scores
from nlplab.engine.labs.vectors.data import Floats

ROOM = 5_000_000  # cosines held at once


def best_answers(
    units: Floats, questions: NDArray[np.int64], other_spellings: Mapping[int, list[int]]
) -> Iterator[int]:
    """For each row (a, b, c), the best word that is none of those three in any spelling."""
    for some in np.array_split(questions, 1 + len(questions) * len(units) // ROOM):
        if analogy_scores.is_replaced:
            rows = np.array([analogy_scores(units, *asked) for asked in some.tolist()])
        else:
            a, b, c = units[some.T]
            rows = (b - a + c) @ units.T
        for asked, scores in zip(some.tolist(), rows, strict=True):
            for word in asked:
                scores[[word, *other_spellings.get(word, ())]] = -np.inf
            yield int(scores.argmax())
