"""From a start logit and an end logit for each piece of a passage to the answer's span.

The best start and the best end, each taken alone, may be no span: the end can come first.
"""

from collections.abc import Sequence

from nlplab.engine.versions import Replaceable


@Replaceable
def best_span(
    start_logits: Sequence[float], end_logits: Sequence[float], max_length: int
) -> tuple[int, int]:
    """The (first, last) piece, both included, whose start and end logits have the highest sum."""
    best, best_score = (0, 0), float("-inf")
    for first in range(len(start_logits)):
        for last in range(first, min(first + max_length, len(end_logits))):
            score = start_logits[first] + end_logits[last]
            if score > best_score:
                best, best_score = (first, last), score
    return best
