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
    centre: Floats, contexts: Floats, context: int, negatives: Ids
) -> tuple[Floats, Floats]:
    """The loss's gradient for the centre (dim,), and for the table of contexts (words, dim).

    `context` and `negatives` (k,) are rows of that table.
    """

    def sigmoid(scores: Floats) -> Floats:
        return np.asarray(np.exp(-np.logaddexp(0, -scores)))  # 1 / (1 + exp(-scores)) can overflow

    # The gradient for a score is its sigmoid, less what that should have been.
    context_error = sigmoid(contexts[context] @ centre) - 1
    negative_errors = sigmoid(contexts[negatives] @ centre)  # (k,)

    d_centre = context_error * contexts[context] + negative_errors @ contexts[negatives]
    d_contexts = np.zeros_like(contexts)
    d_contexts[context] = context_error * centre
    # A word may be drawn twice, and `d_contexts[negatives] +=` would count it only once.
    np.add.at(d_contexts, negatives, np.outer(negative_errors, centre))
    return d_centre, d_contexts


def update(
    centres: Floats,
    contexts: Floats,
    centre: int,
    context: int,
    negatives: Ids,
    learning_rate: float,
) -> float:
    """One step of gradient descent on these words' rows of the two tables. Returns their loss."""
    loss = skipgram_loss(centres[centre], contexts[context], contexts[negatives])
    # The other rows have no gradient, so a table of just these will do.
    rows, places = np.unique([context, *negatives], return_inverse=True)
    own, drawn = int(places[0]), places[1:].astype(np.int32)
    d_centre, d_contexts = skipgram_gradients(centres[centre], contexts[rows], own, drawn)
    centres[centre] -= learning_rate * d_centre
    contexts[rows] -= learning_rate * d_contexts
    return loss


def pairs(words: list[int], window: int, random: np.random.Generator) -> Iterator[tuple[int, int]]:
    """(centre, context). Each centre draws its own window, so nearer words are met more often."""
    for place, centre in enumerate(words):
        reach = int(random.integers(1, window + 1))
        for context in words[max(0, place - reach) : place] + words[place + 1 : place + 1 + reach]:
            yield centre, context
