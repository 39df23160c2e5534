"""Skip-gram: the gradients for one pair of words, with negative sampling

`centre` (dim,) is the centre word's vector, and `contexts` (words, dim) has
each word's vector as a context. Row number `context` is the word that really
stood near the centre. `negatives` is an integer array of one or more row
numbers, drawn at random: a row may come several times, and may be `context`.

    loss = -log sigmoid(contexts[context] @ centre)
           - sum(log sigmoid(-contexts[n] @ centre) for n in negatives)

Return (d_centre, d_contexts): the loss's gradients, as NumPy arrays in the
shapes of `centre` and `contexts`. Leave the arguments as they are.
"""

from typing import Any

import numpy as np

from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Array, Exercise
from nlplab.engine.exercises.labelling import part_by_part
from nlplab.engine.labs.vectors.skipgram import skipgram_gradients

SKELETON = '''
import numpy as np


def skipgram_gradients(centre, contexts, context, negatives):
    """(dim,), (words, dim), a row, (k,) rows -> (d_centre, d_contexts)"""
    raise NotImplementedError
'''
HINTS = [
    "Each term of the loss depends on one dot product, its score. Find the gradient for that "
    "score first.",
    "The gradient of -log sigmoid(s) is sigmoid(s) - 1, and that of -log sigmoid(-s) is "
    "sigmoid(s). A dot product's gradient for one vector is the other vector.",
    "Each term adds its score's gradient times its row to d_centre, and times the centre to its "
    "row of d_contexts. Use a loop or np.add.at, so that a row drawn twice gets both.",
]


def generate(dice: Dice) -> Arguments:
    words, dim, count = dice.size(2, 7), dice.size(1, 4), dice.size(1, 6)
    return {
        "centre": dice.numbers(dim) * dice.pick(1, 1, 3),
        "contexts": dice.numbers(words, dim),
        "context": int(dice.random.integers(words)),
        "negatives": dice.random.integers(0, words, count),
    }


EXERCISE = Exercise(
    skipgram_gradients,
    generate,
    ready_made=("backward", "grad"),
    compare=part_by_part(d_centre=("dim",), d_contexts=("word", "dim")),
)


def _with_slip(
    slip: str, centre: Array, contexts: Array, context: int, negatives: Any
) -> tuple[Array, Array]:
    negatives = np.unique(negatives) if slip == "unique" else negatives
    negatives = negatives[negatives != context] if slip == "context filtered" else negatives
    sigmoids = 1 / (1 + np.exp(-contexts @ centre))
    near, far = sigmoids[context], sigmoids[negatives]
    pulls = {"no label": near, "pull flipped": 1 - near, "no log": near * (near - 1)}
    pushes = {"push of minus": 1 - far, "push as pull": far - 1, "push flipped": -far}
    pushes |= {"no log": far * (1 - far), "mean": far / max(1, len(far))}
    pull, push = pulls.get(slip, near - 1), pushes.get(slip, far)

    d_centre = pull * contexts[context] + push @ contexts[negatives] * (slip != "centre unpushed")
    errors = np.zeros(len(contexts))
    errors[context] = 0 if slip.endswith("context last") else pull
    if slip == "all at once":
        errors[[context, *negatives]] = [pull, *push]
    elif slip.startswith("assigned"):
        errors[negatives] = push
    elif slip.startswith("fancy"):
        errors[negatives] += push
    elif slip != "rows unpushed":
        np.add.at(errors, negatives, push)
    if slip.endswith("context last"):
        errors[context] = pull
    sign = -1 if slip == "downhill" else 1
    return sign * d_centre, sign * np.outer(errors, centre)


EXERCISE.slips(
    _with_slip,
    {
        "repeats-lost": (
            "A row that has several terms in the loss gets the gradient of only one. "
            "See what `a[[0, 0]] += 1` does to an array, and what `=` does to an earlier term.",
            *("fancy", "fancy, context last", "assigned", "assigned, context last"),
            *("all at once", "context last"),
        ),
        "negatives-dropped": (
            "You drop a negative that repeats another, or that is the context. "
            "The loss has a term for every one that was drawn.",
            *("unique", "context filtered"),
        ),
        "negatives-sign": (
            "The context's term is right, but a minus sign has gone astray in the negatives'. "
            "Theirs has one inside the sigmoid and one before the log, and both count.",
            *("push of minus", "push as pull", "push flipped"),
        ),
        "context-pushed-away": (
            "A step down your gradient would part the centre from its real context. "
            "That term should fall as their dot product rises.",
            *("no label", "pull flipped"),
        ),
        "sign-flipped": (
            "Your gradients point the way in which the loss falls. A gradient points uphill.",
            "downhill",
        ),
        "negatives-left-out": (
            "One of your two gradients takes no notice of the negatives. "
            "Each of their terms has two vectors in it.",
            *("centre unpushed", "rows unpushed"),
        ),
        "negatives-averaged": (
            "Your negatives weigh as much together as one should alone. "
            "See how the loss joins their terms.",
            "mean",
        ),
        "log-left-out": (
            "These are the gradients of the sigmoids themselves. "
            "The loss has one more function around each.",
            "no log",
        ),
    },
)
