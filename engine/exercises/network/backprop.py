"""Backpropagation through a two-layer network

    hidden = relu(x @ w1 + b1)
    scores = hidden @ w2 + b2
    loss   = the mean over the batch of -log(softmax(scores[i])[y[i]])
             + l2 / 2 * (the sum of the squares in w1 and in w2)

All are NumPy arrays but `l2`: x is (batch, inputs), w1 (inputs, units), b1
(units,), w2 (units, classes) and b2 (classes,). y (batch,) holds class numbers
from 0. Leave them as they are. Scores may be as large as 1000.

Return (dw1, db1, dw2, db2): the loss's gradient for each parameter, in that
parameter's shape. Use the chain rule, and no library's automatic gradients.
Where a ReLU's input is exactly 0, take its gradient as 0 or 1, as you like.
"""

from functools import partial
from typing import Any

import numpy as np

from nlplab.engine.exercises.comparing import has_nan
from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Array, Exercise
from nlplab.engine.exercises.findings import Difference
from nlplab.engine.exercises.labelling import part_by_part
from nlplab.engine.labs.images.backprop import gradients

SKELETON = '''
import numpy as np


def gradients(x, y, w1, b1, w2, b2, l2):
    """-> (dw1, db1, dw2, db2)"""
    raise NotImplementedError
'''
HINTS = [
    "Run the network forwards and keep what each line makes. Then go through the lines backwards: "
    "from the gradient for a line's result, find the gradients for its inputs.",
    "For one example, the gradient for the scores is the probabilities, less 1 at the right "
    "class. The mean divides that by the size of the batch.",
    "For out = a @ w + b: dw is a.T @ d_out, db is d_out summed over the batch, and d_a is d_out @ "
    "w.T. A ReLU passes nothing back where it was off. The penalty adds l2 * w.",
]


def generate(dice: Dice) -> Arguments:
    batch, inputs, units = dice.size(1, 6), dice.size(1, 4), dice.size(1, 5)
    classes = dice.size(2, 4)
    x, w1, b1 = dice.numbers(batch, inputs), dice.numbers(inputs, units), dice.numbers(units)
    w2, b2 = dice.numbers(units, classes), dice.numbers(classes)
    if dice.pick(False, False, False, True):  # in quarters, so that float32 has the scores exactly
        x, w1, b1, w2, b2 = (np.round(4 * each) / 4 for each in (x, w1, b1, w2, b2 + 1000))
    dice.require(np.abs(x @ w1 + b1).min() > 0.002)  # at 0 a ReLU has no one gradient
    y, l2 = dice.random.integers(0, classes, batch), dice.pick(0.0, 0.5, 0.125, 2.0)
    return {"x": x, "y": y, "w1": w1, "b1": b1, "w2": w2, "b2": b2, "l2": l2}


def compare(yours: Any, right: Any) -> Difference | None:
    """Two overflows are alike: how far a NaN spreads depends on how the rest is written."""
    if has_nan(right) and has_nan(yours):
        return None
    parts = part_by_part(
        dw1=("input", "unit"), db1=("unit",), dw2=("unit", "class"), db2=("class",)
    )
    return parts(yours, right)


EXERCISE = Exercise(gradients, generate, ready_made=("backward", "grad"), compare=compare)


def _with_slip(slip: str, *arguments: Any, shifted: bool = True) -> tuple[Array, ...]:
    """Each line is the right one, unless the table beside it has this slip."""
    x, y, w1, b1, w2, b2, l2 = arguments
    batch, before = len(x), x @ w1 + b1 * (slip not in ("no biases", "no b1"))
    hidden = before if slip == "linear" else np.maximum(0, before)
    scores = hidden @ w2 + b2 * (slip not in ("no biases", "no b2"))
    axis = {"softmax over the batch": 0, "softmax over all": None}.get(slip, 1)
    powers = np.exp(scores - scores.max(axis, keepdims=True) if shifted else scores)
    probabilities = powers / powers.sum(axis, keepdims=True)
    right = np.eye(len(b2))[y]
    right = {"no label": 0 * right, "every label": right.max(0)}.get(slip, right)
    d_scores = (probabilities - right) * (-1 if slip == "label less probability" else 1)
    d_scores /= {"sum": 1, "mean twice": batch**2, "mean of classes": len(b2)}.get(slip, batch)
    d_hidden = d_scores @ w2.T
    gates = {"no gate": 1, "linear": 1, "gate inverted": before <= 0, "gate by value": hidden}
    gates |= {"gate by gradient": d_hidden > 0}
    d_before = d_hidden * gates.get(slip, before > 0)

    dw1 = x.T @ (d_hidden if slip == "dw1 ungated" else d_before)
    db1 = (d_hidden if slip == "db1 ungated" else d_before).sum(0)
    dw2, db2 = (before if slip == "dw2 before relu" else hidden).T @ d_scores, d_scores.sum(0)
    bias_scale = {"bias sum": batch, "bias mean twice": 1 / batch}.get(slip, 1)
    db1, db2 = db1 * bias_scale, db2 * bias_scale
    if slip == "first layer mean twice":
        dw1, db1 = dw1 / batch, db1 / batch

    l2 *= {"no l2": 0, "l2 doubled": 2, "l2 halved": 0.5, "l2 mean": 1 / batch}.get(slip, 1)
    dw1, dw2 = dw1 + l2 * w1 * (slip != "no l2 on w1"), dw2 + l2 * w2 * (slip != "no l2 on w2")
    if slip == "l2 on biases":
        db1, db2 = db1 + l2 * b1, db2 + l2 * b2
    return (dw1, dw2, db1, db2) if slip == "weights first" else (dw1, db1, dw2, db2)


SLIPS: dict[str, tuple[str, ...]] = {
    "bias-skips-relu": (
        "Your db1 also counts the examples for which a unit was off, though dw1 does not. "
        "The bias stands on the same side of the ReLU as its weights.",
        "db1 ungated",
    ),
    "relu-skipped": (
        "A gradient flows back through units that were off. "
        "Would a small change in such a unit's input change the loss?",
        *("no gate", "dw1 ungated", "linear"),
    ),
    "wrong-relu-gradient": (
        "You do something at the ReLU on the way back, but it is not that function's slope. "
        "Sketch the ReLU, and ask which number decides how steep it is.",
        *("gate inverted", "gate by value", "gate by gradient"),
    ),
    "input-before-relu": (
        "Your dw2 is made from the hidden units as they were before the ReLU. "
        "What does the second layer really multiply?",
        "dw2 before relu",
    ),
    "not-averaged": (
        "A gradient of yours grows with the size of the batch. "
        "Two copies of an example should give what one gives.",
        *("sum", "bias sum", "mean of classes"),
    ),
    "averaged-twice": (
        "A gradient of yours shrinks as the batch grows. "
        "Count how often the batch's size comes into it on the way back.",
        *("mean twice", "bias mean twice", "first layer mean twice"),
    ),
    "penalty-left-out": (
        "Your gradients are right only while l2 is 0. The loss has a second term.",
        *("no l2", "no l2 on w1", "no l2 on w2"),
    ),
    "penalty-misscaled": (
        "The penalty pulls the right way, but not with the right strength. "
        "Differentiate its term for a single weight, with just the factors that it has.",
        *("l2 doubled", "l2 halved", "l2 mean"),
    ),
    "biases-penalised": (
        "Your penalty pulls the biases towards 0 too. See which parameters its term names.",
        "l2 on biases",
    ),
    "labels-ignored": (
        "Your gradients are the same whichever classes are right. "
        "The right class's score has a second way into the loss.",
        "no label",
    ),
    "labels-crossed": (
        "Every example is pushed towards every label in the batch, and not only its own. "
        "Print what your indexing by y picks.",
        "every label",
    ),
    "sign-flipped": (
        "Apart from the penalty, your gradients point the way in which the loss falls. "
        "A gradient points uphill.",
        "label less probability",
    ),
    "wrong-axis": (
        "Your softmax makes the examples of a batch compete with each other. "
        "Each example should have a distribution of its own.",
        *("softmax over the batch", "softmax over all"),
    ),
    "biases-left-out": (
        "Your forward pass lacks a bias, so everything after it is a little off. "
        "Compare it with the statement, line by line.",
        *("no biases", "no b1", "no b2"),
    ),
    "wrong-order": (
        "All four gradients are right, but not in the order that is asked for. "
        "They follow the parameters.",
        "weights first",
    ),
}
EXERCISE.mistakes_named(
    "overflow",
    "The gradients are right until a score is so large that its exp is infinite. "
    "Look for scores that give the same probabilities and are safe to exponentiate.",
    partial(_with_slip, "none", shifted=False),
)
EXERCISE.slips(_with_slip, SLIPS)
EXERCISE.slips(partial(_with_slip, shifted=False), SLIPS)  # one mistake at a time is enough to mend
