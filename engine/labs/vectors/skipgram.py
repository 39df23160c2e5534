"""Skip-gram with negative sampling (Mikolov et al. 2013), one pair of words at a time.

Each word has two vectors, one as a centre and one as a context. The sigmoid of their dot product
should be 1 for a word that stands near the centre, and 0 for the negatives, drawn at random:

    loss = -log σ(context · centre) - Σ log σ(-negative · centre)
"""

from collections.abc import Iterator

import numpy as np

from nlplab.engine.labs.vectors.data import Floats, Ids
from nlplab.engine.versions import Replaceable


def skipgram_loss(centre: Floats, context: Floats, negatives: Floats) -> float:
    """-log σ(score) is log(1 + exp(-score))."""
    return float(np.logaddexp(0, -context @ centre) + np.logaddexp(0, negatives @ centre).sum())


@Replaceable
def skipgram_gradients(
    centre: Floats, context: Floats, negatives: Floats
) -> tuple[Floats, Floats, Floats]:
    """The loss's gradient for the centre (dim,), the context (dim,) and the negatives (k, dim)."""

    def sigmoid(scores: Floats) -> Floats:
        return np.asarray(np.exp(-np.logaddexp(0, -scores)))  # 1 / (1 + exp(-scores)) can overflow

    # The gradient for a score is its sigmoid, less what that should have been.
    context_error = sigmoid(context @ centre) - 1
    negative_errors = sigmoid(negatives @ centre)  # (k,)

    d_centre = context_error * context + negative_errors @ negatives
    d_context = context_error * centre
    d_negatives = np.outer(negative_errors, centre)
    return d_centre, d_context, d_negatives


def update(
    centres: Floats,
    contexts: Floats,
    centre: int,
    context: int,
    negatives: Ids,
    learning_rate: float,
) -> float:
    """One step of gradient descent on these words' rows of the two tables. Returns their loss."""
    vectors = centres[centre], contexts[context], contexts[negatives]
    loss = skipgram_loss(*vectors)
    d_centre, d_context, d_negatives = skipgram_gradients(*vectors)
    centres[centre] -= learning_rate * d_centre
    contexts[context] -= learning_rate * d_context
    # A word may be drawn twice, and `contexts[negatives] -=` would move it only once.
    np.subtract.at(contexts, negatives, learning_rate * d_negatives)
    return loss


def pairs(words: list[int], window: int, random: np.random.Generator) -> Iterator[tuple[int, int]]:
    """(centre, context). Each centre draws its own window, so nearer words are met more often."""
    for place, centre in enumerate(words):
        reach = int(random.integers(1, window + 1))
        for context in words[max(0, place - reach) : place] + words[place + 1 : place + 1 + reach]:
            yield centre, context
