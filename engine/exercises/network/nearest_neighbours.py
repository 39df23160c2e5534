"""Nearest neighbours: the examples that look most like this one

`known` (examples, features) and `queries` (queries, features) are NumPy arrays
of floats; leave them as they are. `norm` says how far apart two rows are:

    1   the sum of the absolute differences (Manhattan)
    2   the root of the sum of the squared differences (Euclidean)

Return an integer array (queries, k). For each query it has the row numbers of
the k closest known examples, the closest first and none twice. Equally distant
ones may come in any order. k is from 1 to the number of examples.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from nlplab.engine.exercises.comparing import as_floats, misshapen
from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Array, Exercise, Function, WrongError, call
from nlplab.engine.exercises.findings import Difference, Steps
from nlplab.engine.labs.images.knn import nearest_neighbours
from nlplab.engine.messages import _

SKELETON = '''
import numpy as np


def nearest_neighbours(known, queries, k, norm):
    """(examples, features), (queries, features) -> (queries, k)"""
    raise NotImplementedError
'''
HINTS = [
    "Begin with one query, and find its distance from every known example.",
    "known - query subtracts the query from each row. Which axis is then left to add up?",
    "Raise the absolute differences to the power `norm`, and sum each row: a root would not change "
    "the order. np.argsort gives the row numbers, lowest first.",
]
CROWD = 300  # np.argpartition happens to sort fewer than this


def generate(dice: Dice) -> Arguments:
    count, features = dice.size(2, 8), dice.size(1, 5)
    known, queries = dice.numbers(count, features), dice.numbers(dice.size(1, 3), features)
    # The only ties are between copies, so that a wrong version has one result too.
    for slip, norm in product(("", "signed", "abs of sum", "largest"), (1, 2)):
        distances = np.sort(_distances(known, queries, norm, slip))
        dice.require(np.diff(distances).min() > 0.002)
    known = np.vstack([known, known[: dice.pick(0, 0, 1, 2)]])
    if dice.pick(*[False] * 11, True):
        known = dice.random.standard_normal((CROWD, features))
    k, norm = dice.size(1, len(known)), dice.pick(1, 2)
    return {"known": known, "queries": queries, "k": k, "norm": norm}


def _distances(known: Array, queries: Array, norm: int, slip: str = "") -> Array:
    gaps = queries[:, None] - known
    if slip in ("signed", "signed the other way"):
        return np.asarray(((gaps if slip == "signed" else -gaps) ** norm).sum(2))
    if slip == "abs of sum":
        return np.asarray(np.abs(gaps.sum(2)))
    other = {"always 1": 1, "always 2": 2, "swapped": 3 - norm, "largest": np.inf}
    return np.asarray(np.linalg.norm(gaps, other.get(slip, norm), axis=2))


@dataclass(frozen=True)
class Ranked:
    rows: Any
    distances: Array


def run(function: Function, arguments: Arguments) -> Ranked:
    known, queries, k, norm = arguments.values()
    distances = _distances(known, queries, norm)
    result = call(function, arguments)
    if wrong_shape := misshapen(result, np.zeros((len(queries), k))):
        raise WrongError(wrong_shape.message)
    if not np.isin(as_floats(result), range(len(known))).all():
        raise WrongError(
            _("The result should hold row numbers, from 0 to {last}.", last=len(known) - 1)
        )
    if np.asarray(result).dtype.kind not in "iu":
        raise WrongError(_("The result holds floats, which cannot index an array."))
    rows = np.asarray(result)
    return Ranked(rows, np.take_along_axis(distances, rows, 1))


def compare(yours: Ranked, right: Ranked) -> Difference | None:
    alike = np.isclose(yours.distances, right.distances, rtol=1e-4, atol=1e-3)
    for query, (own, wanted) in enumerate(zip(yours.rows, right.rows, strict=True)):
        repeats = len(set(own)) < len(own)
        if alike[query].all() and repeats == (len(set(wanted)) < len(wanted)):
            continue
        place = int(alike[query].argmin())
        wording = _("For query {query}, place {place} has row {own}, not {wanted}.")
        message = wording.format(query=query, place=place, own=own[place], wanted=wanted[place])
        if alike[query].all():
            message = _("For query {query}, a row comes twice.", query=query)
        else:  # or the picture would part at a tie
            wanted = np.concatenate([own[:place], wanted[place:]])
        lines = (
            list(map(_neighbour, rows, each[query]))
            for rows, each in ((own, yours.distances), (wanted, right.distances))
        )
        return Difference(message, Steps(next(lines), next(lines), _("query {query}", query=query)))
    return None


def _neighbour(row: int, distance: float) -> str:
    return _("row {row} at distance {distance:.4g}", row=row, distance=distance)


EXERCISE = Exercise(
    nearest_neighbours,
    generate,
    ready_made=("kneighbors",),
    run=run,
    compare=compare,
    patience=600,
)


def _with_slip(slip: str, known: Array, queries: Array, k: int, norm: int) -> Any:
    distances = _distances(known, queries, norm, slip)
    order = np.argsort(distances, kind="stable")
    match slip:
        case "farthest":
            return order[:, ::-1][:, :k]
        case "last k":
            return order[:, -k:]
        case "reversed":
            return order[:, :k][:, ::-1]
        case "by number":
            return np.sort(order[:, :k])
        case "partition":
            return np.argpartition(distances, k - 1)[:, :k]
        case "partition at k":
            return np.argpartition(distances, k)[:, :k]
        case "partition within":
            return np.argpartition(distances, min(k, len(known) - 1))[:, :k]
        case "first skipped":
            return order[:, 1 : k + 1]
        case "ranks":
            return np.argsort(order)[:, :k]
        case "looked up":
            return [[row.index(far) for far in sorted(row)[:k]] for row in distances.tolist()]
    return order[:, :k]


EXERCISE.slips(
    _with_slip,
    {
        "farthest-first": (
            "These are the examples that look least like the query. "
            "A sort's two ends are not alike, and a distance is no similarity.",
            *("farthest", "last k"),
        ),
        "not-in-order": (
            "You find the right k examples, but they do not come closest first. "
            "Choosing them and ordering them are two jobs.",
            *("reversed", "by number", "partition", "partition at k", "partition within"),
        ),
        "norm-ignored": (
            "Your distance is one of the two, but not always the one that is asked for. "
            "They can disagree about who is nearest.",
            *("always 1", "always 2", "swapped"),
        ),
        "differences-cancel": (
            "A feature that is too high makes up for one that is too low, so a far example can "
            "seem near. Every difference should add to the distance.",
            *("signed", "signed the other way", "abs of sum"),
        ),
        "nearest-skipped": (
            "You leave out the closest example, as if it were the query itself. "
            "The queries are not among the known examples.",
            "first skipped",
        ),
        "tie-repeats-a-row": (
            "Where two examples are equally far, you give the first of them twice. "
            "A distance does not tell you whose it is.",
            "looked up",
        ),
        "ranks-for-rows": (
            "You give each example's place in the order, and not the example at each place. "
            "The one is the inverse of the other.",
            "ranks",
        ),
    },
)
