"""DNA as text for a model of language: each base is read as an arbitrary word."""

import random

from nlplab.engine.data.pieces import Pieces
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _


def words_for_bases(pieces: Pieces, seed: int) -> dict[str, str]:
    """Different words of one piece each. N stands for any base that is not known."""
    words = sorted({w for w in map(pieces.word, range(min(len(pieces), 8000))) if w.isalpha()})
    twice = pieces.ids([f"{word} {word}" for word in words])
    single = [word for word, ids in zip(words, twice, strict=True) if len(ids) == 2]
    if len(single) < 5:
        raise InputError(
            _("The base's vocabulary has too few whole words to stand for DNA's bases.")
        )
    long = [word for word in single if len(word) > 3]
    chosen = random.Random(seed).sample(long if len(long) >= 5 else single, 5)
    letters = dict(zip("ACGTN", chosen, strict=True))
    return letters | {"U": letters["T"]}
