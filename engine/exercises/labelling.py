"""An exercise's `compare`, in its own words for the parts of a result and for their axes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from nlplab.engine.exercises.comparing import SEQUENCES, difference, is_array, shown
from nlplab.engine.exercises.findings import Difference, Grids, Steps
from nlplab.engine.messages import _, pgettext

Compare = Callable[[Any, Any], Difference | None]


AXES = {
    "input": pgettext("axis", "input"),
    "unit": pgettext("axis", "unit"),
    "class": pgettext("axis", "class"),
    "centre": pgettext("axis", "centre"),
    "word": pgettext("axis", "word"),
    "dim": pgettext("axis", "dim"),
    "query": pgettext("axis", "query"),
    "key": pgettext("axis", "key"),
    "token": pgettext("axis", "token"),
    "vector": pgettext("axis", "vector"),
    "row": pgettext("axis", "row"),
}


def with_axes(*axes: str) -> Compare:
    """For one array, with a word for each of its last two axes, or for its only one."""
    return lambda yours, right: _labelled(difference(yours, right), axes)


def part_by_part(**axes: tuple[str, ...]) -> Compare:
    """For a tuple. Each part's name comes with the words for its axes, if it is an array."""

    def compare(yours: Any, right: Any) -> Difference | None:
        if not isinstance(right, SEQUENCES):  # a wrong version's
            return difference(yours, right)
        if not (isinstance(yours, SEQUENCES) or (is_array(yours) and yours.ndim)):
            message = _("The result is {yours}, and should be ({parts}).")
            return Difference(message.format(yours=shown(yours), parts=", ".join(axes)))
        if len(yours) != len(right):
            message = _("The result has {count} parts, not ({parts}).")
            return Difference(message.format(count=len(yours), parts=", ".join(axes)))
        for name, own, wanted in zip(axes, yours, right, strict=True):
            if not (found := difference(own, wanted, name)):
                continue
            if is_array(wanted):
                return _labelled(found, axes[name])
            return replace(found, picture=Steps(lines(yours), lines(right)))
        return None

    def lines(result: Any) -> list[str]:
        return [f"{name} {shown(part)}" for name, part in zip(axes, result, strict=True)]

    return compare


def _labelled(found: Difference | None, axes: tuple[str, ...]) -> Difference | None:
    """With its heatmaps' rows and columns called "unit 0", "unit 1"; after "", just 0, 1."""
    if not (found and isinstance(grids := found.picture, Grids)):
        return found
    axes = tuple(AXES.get(axis, axis) for axis in axes)
    rows = [f"{axes[0]} {row}" for row in range(len(grids.right))] if len(axes) > 1 else [""]
    columns = [f"{axes[-1]} {column}".strip() for column in range(len(grids.right[0]))]
    return replace(found, picture=replace(grids, rows=rows, columns=columns))
