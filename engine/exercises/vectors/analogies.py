"""Analogies: man is to king as woman is to what?

For "a is to b as c is to what?", take the step that leads from a's vector to
b's, and make that same step from c's. A word's score is the cosine between its
own vector and the point where you arrive.

`units` is a NumPy array (words, dim), in which every row has length 1; leave
it as it is. a, b and c are row numbers, and the point is never all zeros.
Return an array (words,) of scores. The three words of the question may not be
its answer: give them -np.inf.
"""

import numpy as np

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Array, Exercise
from nlplab.engine.exercises.labelling import with_axes
from nlplab.engine.labs.vectors.analogies import analogy_scores

SKELETON = '''
import numpy as np


def analogy_scores(units, a, b, c):
    """(words, dim), three rows -> (words,)"""
    raise NotImplementedError
'''
HINTS = [
    "Draw man, king and woman as three corners of a parallelogram. Where is the fourth?",
    "A cosine is a dot product divided by both lengths. The rows have length 1, but has the point?",
    "The point is units[b] - units[a] + units[c]. One matrix product gives its dot product with "
    "every word; divide by its length, and then overwrite three scores.",
]


def generate(dice: Dice) -> Arguments:
    vectors = dice.numbers(words := dice.size(4, 9), dice.size(2, 5))
    dice.require(vectors.any(1).all())
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    a, b, c = dice.random.permutation(words)[:3].tolist()
    dice.require(np.linalg.norm(units[b] - units[a] + units[c]) > 0.2)
    return {"units": units, "a": a, "b": b, "c": c}


EXERCISE = Exercise(
    analogy_scores, generate, ready_made=("most_similar",), compare=with_axes("word")
)


def _with_slip(slip: str, units: Array, a: int, b: int, c: int) -> Array:
    signs = {"a - b + c": (1, -1, 1), "a + b - c": (1, 1, -1), "a + b + c": (1, 1, 1)}
    signs |= {"b - a - c": (-1, 1, -1), "b - a": (-1, 1, 0), "b + c": (0, 1, 1)}
    point = np.array(signs.get(slip, (-1, 1, 1))) @ units[[a, b, c]]
    lengths = {"dot": 1, "squared": point @ point, "whole table": np.linalg.norm(units)}
    length = np.linalg.norm(point)
    scores = units @ point / (lengths.get(slip, length) * (length if slip == "whole table" else 1))
    distances = np.linalg.norm(units - point, axis=1)
    others = {"distance": distances, "minus distance": -distances, "1 - cosine": 1 - scores}
    scores = others.get(slip, scores)
    barred = {"none": [], "a": [a], "b": [b], "c": [c], "ab": [a, b], "ac": [a, c], "bc": [b, c]}
    marks = {"zero": 0, "minus one": -1, "minus 1e9": -1e9, "plus infinity": np.inf}
    scores[barred.get(slip, [a, b, c])] = marks.get(slip, -np.inf)
    return np.asarray(scores)


EXERCISE.slips(
    _with_slip,
    {
        "step-reversed": (
            "You make the step backwards, or between the wrong two words. "
            "With man, king and woman, which one's meaning has to be taken away?",
            *("a - b + c", "a + b - c", "b - a - c"),
        ),
        "no-step": (
            "Your point is not c moved by the step from a to b. "
            "Each of the three has a part in it, and not all the same part.",
            *("a + b + c", "b - a", "b + c"),
        ),
        "not-normalised": (
            "Your words come in the right order, but the scores are not cosines. "
            "A sum of vectors of length 1 can have any length.",
            *("dot", "squared", "whole table"),
        ),
        "question-not-barred": (
            "A word of the question can still be its answer. "
            "With real vectors it nearly always would be.",
            *("none", "a", "b", "c", "ab", "ac", "bc"),
        ),
        "barred-too-weakly": (
            "You mark the question's words, but with a number of your own. "
            "The statement names one that no other score can fall below.",
            *("zero", "minus one", "minus 1e9", "plus infinity"),
        ),
        "distance-for-cosine": (
            "Your scores measure how far each word is from the point. "
            "They should measure how alike the two directions are.",
            *("distance", "minus distance", "1 - cosine"),
        ),
    },
)
