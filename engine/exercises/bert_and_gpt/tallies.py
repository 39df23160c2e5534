"""Judging a random choice of masks: by the rules that it breaks, and by how often it does what."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.exercises.exercise import Arguments, Function, WrongError
from nlplab.engine.exercises.findings import Difference, Grids
from nlplab.engine.nn.losses import IGNORED, Ids

Flags = NDArray[np.bool_]
ROWS = 1200  # the input's rows are repeated up to so many
MARGIN = 5.5  # standard errors: chance alone exceeds that once in 25 million comparisons


@dataclass(frozen=True)
class Shares:
    """How often each of some things happened, in `draws` tries."""

    title: str
    sentence: str  # about one cell, with its {share}, {row} and {column}
    rows: list[str]
    columns: list[str]
    counts: Ids
    draws: int

    def difference(self, right: "Shares") -> Difference | None:
        mine, theirs = (each.counts / max(1, each.draws) for each in (self, right))
        pooled = (self.counts + right.counts) / max(1, self.draws + right.draws)
        variance = pooled * (1 - pooled) * (1 / max(1, self.draws) + 1 / max(1, right.draws))
        wrong = np.abs(mine - theirs) > MARGIN * np.sqrt(variance.clip(0))
        if not wrong.any():
            return None
        row, column = np.argwhere(wrong)[0]
        share, wanted = f"{mine[row, column]:.0%}", f"{theirs[row, column]:.0%}"
        seen = self.sentence.format(share=share, row=self.rows[row], column=self.columns[column])
        message = f"In {ROWS:,} rows like these, {seen}. That should be about {wanted}."
        grids = mine.tolist(), theirs.tolist(), wrong.tolist()
        return Difference(message, Grids(*grids, self.title, self.rows, self.columns))


@dataclass(frozen=True)
class Tally:
    broken: dict[str, Difference]  # each rule that was broken, with a row that shows it
    shares: list[Shares]


def tally(choose: Function, arguments: Arguments) -> Tally:
    ids, count, is_special, mask_id = arguments.values()
    random = np.random.default_rng(np.random.randint(1 << 30))
    _arrays(choose(ids, count, is_special, mask_id, random), ids, count)
    sys.setprofile(None)  # one call shows what it borrows, and watching the rest is slow
    many = np.tile(ids, (ROWS // len(ids), 1))
    result = choose(many.copy(), count, is_special.copy(), mask_id, random)
    shown, positions, targets = _arrays(result, many, count)

    counted = targets != IGNORED
    times = np.zeros_like(many)
    np.add.at(times, (np.arange(len(many))[:, None], positions), counted)
    chosen, special, changed = times > 0, is_special[many], shown != many
    rules = {
        "A special token is chosen.": chosen & special,
        "A position is chosen twice.": times > 1,
        "A target is not the token that stood at its position.": (
            counted & (targets != np.take_along_axis(many, positions, 1))
        ),
        "A row has the wrong number of targets.": (
            ~(chosen & special).any(1) & (counted.sum(1) != np.minimum(count, (~special).sum(1)))
        )[:, None],
        "A token that was not chosen is changed.": changed & ~chosen,
        "A token is replaced by one that is not ordinary.": (
            changed & (shown != mask_id) & ~np.isin(shown, np.flatnonzero(~is_special))
        ),
    }
    broken = {}
    for rule, where in rules.items():
        if where.any():
            row = where.any(1).argmax()
            broken[rule] = Difference(
                f"{rule} For the row {many[row].tolist()}, it gave shown {shown[row].tolist()}, "
                f"positions {positions[row].tolist()} and targets {targets[row].tolist()}."
            )
    once, masked = times == 1, shown == mask_id
    return Tally(
        broken,
        [
            _places(chosen, len(ids)),
            _fates(once, masked, changed),
            _wholly_masked(once, masked),
            _neighbours(chosen),
            _replacements(shown[once & changed & ~masked], is_special),
        ],
    )


def _arrays(result: Any, ids: Ids, count: int) -> list[Ids]:
    if not isinstance(result, tuple | list) or len(result) != 3:
        raise WrongError("The result should be (shown, positions, targets).")
    arrays = [np.asarray(each) for each in result]
    shapes = {"shown": ids.shape, "positions": (len(ids), count), "targets": (len(ids), count)}
    for array, (name, shape) in zip(arrays, shapes.items(), strict=True):
        if array.shape != shape or not np.issubdtype(array.dtype, np.integer):
            raise WrongError(
                f"`{name}` is {array.dtype} of shape {array.shape}, "
                f"and should be integers of shape {shape}."
            )
    if not np.isin(arrays[1], range(ids.shape[1])).all():
        raise WrongError("A position lies outside its row, or is negative.")
    return arrays


def _places(chosen: Flags, rows: int) -> Shares:
    counts = chosen.reshape(-1, rows, chosen.shape[1]).sum(0)
    labels = [f"row {n}" for n in range(rows)], [*map(str, range(chosen.shape[1]))]
    sentence = "position {column} of {row} is chosen {share} of the time"
    return Shares("how often each is chosen", sentence, *labels, counts, len(chosen) // rows)


def _fates(chosen: Flags, masked: Flags, changed: Flags) -> Shares:
    fates = {"masked": masked, "replaced": changed & ~masked, "kept": ~changed & ~masked}
    counts = np.array([[(chosen & fate).sum()] for fate in fates.values()])
    sentence = "{share} of the chosen tokens are {row}"
    return Shares("the chosen tokens", sentence, list(fates), ["share"], counts, int(chosen.sum()))


def _wholly_masked(chosen: Flags, masked: Flags) -> Shares:
    """One draw for a whole row gives each fate its right share too."""
    rows = chosen.sum(1) > 1
    counts = np.array([[(masked | ~chosen)[rows].all(1).sum()]])
    sentence = "{share} of those with several chosen tokens have them all masked"
    return Shares("rows with all masked", sentence, ["rows"], ["share"], counts, int(rows.sum()))


def _neighbours(chosen: Flags) -> Shares:
    """A run of positions can be as fair to each single one as a free choice is."""
    together = (chosen[:, 1:] & chosen[:, :-1]).sum(0, keepdims=True)
    pairs = [f"{n}+{n + 1}" for n in range(together.size)]
    sentence = "the positions {column} are both chosen in {share}"
    return Shares("neighbours chosen", sentence, ["both"], pairs, together, len(chosen))


def _replacements(tokens: Ids, is_special: Flags) -> Shares:
    groups = np.array_split(np.flatnonzero(~is_special), 4)
    counts = np.array([[np.isin(tokens, group).sum()] for group in groups])
    labels = [f"ids {group[0]}-{group[-1]}" for group in groups]
    sentence = "{share} of the random tokens have {row}"
    return Shares("the random tokens", sentence, labels, ["share"], counts, len(tokens))


def compare(yours: Tally, right: Tally) -> Difference | None:
    for rule in [*yours.broken, *right.broken]:
        if (rule in yours.broken) != (rule in right.broken):
            return (yours.broken | right.broken)[rule]
    return next(filter(None, map(Shares.difference, yours.shares, right.shares)), None)
