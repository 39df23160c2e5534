"""Analogies by arithmetic (Mikolov et al. 2013): man is to king as woman is to what?

If the step from `man` to `king` means royalty, the same step from `woman` ends near `queen`.
"""

import numpy as np

from nlplab.engine.labs.vectors.data import Floats
from nlplab.engine.versions import Replaceable


@Replaceable
def analogy_scores(units: Floats, a: int, b: int, c: int) -> Floats:
    """How well each word answers "a is to b as c is to what?": its cosine with b - a + c.

    `units` (words, dim) holds each word's vector, scaled to length 1.
    """
    target = units[b] - units[a] + units[c]
    cosines: Floats = units @ target / (np.linalg.norm(target) or 1)
    cosines[[a, b, c]] = -np.inf  # or b or c would nearly always win
    return cosines
