"""Judging a random choice of masks: by the rules that it breaks, and by how often it does what."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.exercises.exercise import Arguments, Function, WrongError
from nlplab.engine.exercises.findings import Difference, Grids
from nlplab.engine.messages import _, pgettext
from nlplab.engine.nn.losses import IGNORED, Ids

Flags = NDArray[np.bool_]
SHARE = pgettext("axis", "share")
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
        wording = _("In {rows:,} rows like these, {seen}. That should be about {wanted}.")
        message = wording.format(rows=ROWS, seen=seen, wanted=wanted)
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
        _("A special token is chosen."): chosen & special,
        _("A position is chosen twice."): times > 1,
        _("A target is not the token that stood at its position."): (
            counted & (targets != np.take_along_axis(many, positions, 1))
        ),
        _("A row has the wrong number of targets."): (
            ~(chosen & special).any(1) & (counted.sum(1) != np.minimum(count, (~special).sum(1)))
        )[:, None],
        _("A token that was not chosen is changed."): changed & ~chosen,
        _("A token is replaced by one that is not ordinary."): (
            changed & (shown != mask_id) & ~np.isin(shown, np.flatnonzero(~is_special))
        ),
    }
    broken = {}
    for rule, where in rules.items():
        if where.any():
            row = where.any(1).argmax()
            message = _(
                "{rule} For the row {row}, it gave shown {shown}, positions {positions} and "
                "targets {targets}."
            )
            broken[rule] = Difference(
                message.format(
                    rule=rule,
                    row=many[row].tolist(),
                    shown=shown[row].tolist(),
                    positions=positions[row].tolist(),
                    targets=targets[row].tolist(),
                )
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
        raise WrongError(_("The result should be (shown, positions, targets)."))
    arrays = [np.asarray(each) for each in result]
    shapes = {"shown": ids.shape, "positions": (len(ids), count), "targets": (len(ids), count)}
    for array, (name, shape) in zip(arrays, shapes.items(), strict=True):
        if array.shape != shape or not np.issubdtype(array.dtype, np.integer):
            message = _(
                "`{name}` is {dtype} of shape {found}, and should be integers of shape {shape}."
            )
            raise WrongError(
                message.format(name=name, dtype=array.dtype, found=array.shape, shape=shape)
            )
    if not np.isin(arrays[1], range(ids.shape[1])).all():
        raise WrongError(_("A position lies outside its row, or is negative."))
    return arrays


def _places(chosen: Flags, rows: int) -> Shares:
    counts = chosen.reshape(-1, rows, chosen.shape[1]).sum(0)
    labels = [_("row {row}", row=n) for n in range(rows)], [*map(str, range(chosen.shape[1]))]
    sentence = _("position {column} of {row} is chosen {share} of the time")
    return Shares(_("how often each is chosen"), sentence, *labels, counts, len(chosen) // rows)


def _fates(chosen: Flags, masked: Flags, changed: Flags) -> Shares:
    fates = {
        pgettext("token", "masked"): masked,
        pgettext("token", "replaced"): changed & ~masked,
        pgettext("token", "kept"): ~changed & ~masked,
    }
    counts = np.array([[(chosen & fate).sum()] for fate in fates.values()])
    sentence = _("{share} of the chosen tokens are {row}")
    return Shares(_("the chosen tokens"), sentence, list(fates), [SHARE], counts, int(chosen.sum()))


def _wholly_masked(chosen: Flags, masked: Flags) -> Shares:
    """One draw for a whole row gives each fate its right share too."""
    rows = chosen.sum(1) > 1
    counts = np.array([[(masked | ~chosen)[rows].all(1).sum()]])
    sentence = _("{share} of those with several chosen tokens have them all masked")
    return Shares(
        _("rows with all masked"),
        sentence,
        [pgettext("axis", "rows")],
        [SHARE],
        counts,
        int(rows.sum()),
    )


def _neighbours(chosen: Flags) -> Shares:
    """A run of positions can be as fair to each single one as a free choice is."""
    together = (chosen[:, 1:] & chosen[:, :-1]).sum(0, keepdims=True)
    pairs = [f"{n}+{n + 1}" for n in range(together.size)]
    sentence = _("the positions {column} are both chosen in {share}")
    return Shares(
        _("neighbours chosen"), sentence, [pgettext("chosen", "both")], pairs, together, len(chosen)
    )


def _replacements(tokens: Ids, is_special: Flags) -> Shares:
    groups = np.array_split(np.flatnonzero(~is_special), 4)
    counts = np.array([[np.isin(tokens, group).sum()] for group in groups])
    labels = [_("ids {first}-{last}", first=group[0], last=group[-1]) for group in groups]
    sentence = _("{share} of the random tokens have {row}")
    return Shares(_("the random tokens"), sentence, labels, [SHARE], counts, len(tokens))


def compare(yours: Tally, right: Tally) -> Difference | None:
    for rule in [*yours.broken, *right.broken]:
        if (rule in yours.broken) != (rule in right.broken):
            return (yours.broken | right.broken)[rule]
    return next(filter(None, map(Shares.difference, yours.shares, right.shares)), None)
