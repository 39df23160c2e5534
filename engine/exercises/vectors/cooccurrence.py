"""Co-occurrence: know a word by the company it keeps

`sentences` is a list of lists of words, and a word is a number from 0 to
size - 1. Each word of a sentence is the centre in turn. Its contexts are the
`window` words before it and the `window` words after it, or as many as its
own sentence has. Leave the lists unchanged.

Return a NumPy array (size, size), in which [centre, context] says how often
that pair was met. A word is not its own context, but another copy of it is:
the sentence [2, 2] makes [2, 2] equal to 2.
"""

from itertools import chain

import numpy as np

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Array, Exercise
from nlplab.engine.exercises.labelling import with_axes
from nlplab.engine.labs.vectors.counting import cooccurrence_counts

SKELETON = '''
import numpy as np


def cooccurrence_counts(sentences, size, window):
    """-> (size, size)"""
    raise NotImplementedError
'''
HINTS = [
    "Think in places, not words: the same word can stand in two places.",
    "For the centre at place i, the contexts run from i - window to i + window, both included, "
    "without i. What does Python make of a place below 0?",
    "Start the window at max(0, i - window). Add 1 for each context by itself: an index that is a "
    "list adds only once for a word that it has twice.",
]


def generate(dice: Dice) -> Arguments:
    size = dice.size(2, 6)
    lengths = [dice.size(1, 10) for _ in range(dice.size(1, 4))]
    sentences = [dice.random.integers(0, size, length).tolist() for length in lengths]
    return {"sentences": sentences, "size": size, "window": dice.size(1, 5)}


EXERCISE = Exercise(
    cooccurrence_counts, generate, compare=with_axes("centre", "word"), patience=600
)


def _contexts(slip: str, sentence: list[int], place: int, window: int) -> list[int]:
    shorter, longer = window - 1, window + 1
    before = {"after only": 0, "both short": shorter, "before short": shorter, "both long": longer}
    after = {"before only": 0, "both short": shorter, "after short": shorter, "both long": longer}
    start, end = place - before.get(slip, window), place + 1 + after.get(slip, window)
    if slip == "last word unseen":
        end = min(end, len(sentence) - 1)
    if slip == "negative slice":
        return sentence[start:place] + sentence[place + 1 : end]
    lowest = {"negative index": start, "first word unseen": 1}.get(slip, 0)
    places = range(max(lowest, start), min(len(sentence), end))
    found = [sentence[other] for other in places if other != place or slip == "itself"]
    return [word for word in found if word != sentence[place] or slip != "copies skipped"]


def _with_slip(slip: str, sentences: list[list[int]], size: int, window: int) -> Array:
    counts = np.zeros((size, size))
    for sentence in [list(chain(*sentences))] if slip == "joined" else sentences:
        if slip == "fancy by distance":
            for gap in range(1, window + 1):
                counts[sentence[:-gap], sentence[gap:]] += 1
                counts[sentence[gap:], sentence[:-gap]] += 1
            continue
        for place, centre in enumerate(sentence):
            at = sentence.index(centre) if slip == "first place" else place
            contexts = _contexts(slip, sentence, at, window)
            if slip == "fancy by side":
                counts[centre, _contexts("before only", sentence, at, window)] += 1
                contexts = _contexts("after only", sentence, at, window)
            for context in set(contexts) if slip.startswith("fancy") else contexts:
                counts[centre, context] += 1
    return {"mirrored": counts + counts.T, "met or not": np.sign(counts)}.get(slip, counts)


EXERCISE.slips(
    _with_slip,
    {
        "repeats-lost": (
            "A pair that comes up twice in one step is counted once. "
            "See what `a[[0, 0]] += 1` does to a NumPy array, or a set to a list.",
            *("fancy", "fancy by side", "fancy by distance"),
        ),
        "one-sided": (
            "Your centres look one way only, so the table is not symmetric. "
            "A word's company is on both sides of it.",
            *("after only", "before only"),
        ),
        "window-off-by-one": (
            "Your window ends one place from where it should. "
            "Write out the places that it covers for a window of 1, at both ends of a sentence.",
            *("after short", "before short", "both short", "both long"),
            *("last word unseen", "first word unseen"),
        ),
        "window-wraps": (
            "Near the start of a sentence your window goes wrong, and elsewhere it is right. "
            "Python has its own idea of what a negative place means.",
            *("negative slice", "negative index"),
        ),
        "own-context": (
            "Each word is counted as company for itself, which swells the diagonal. "
            "One place in the window is not a context.",
            "itself",
        ),
        "copies-skipped": (
            "Your diagonal is always 0, even where a word stands beside a copy of itself. "
            "The same word and the same place are two things.",
            "copies skipped",
        ),
        "first-place-only": (
            "A word that comes twice in a sentence gets its first place's window both times. "
            "Searching for a word does not tell you which copy you are at.",
            "first place",
        ),
        "across-sentences": (
            "Your windows reach from the end of one sentence into the next. "
            "Those words are not each other's company.",
            "joined",
        ),
        "counted-twice": (
            "Every count is double. Each pair is met once from either end already.",
            "mirrored",
        ),
        "not-counted": (
            "Your table says whether two words have met. It should say how often.",
            "met or not",
        ),
    },
)
