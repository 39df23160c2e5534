"""Comparing the tensors of the torch exercises, as heatmaps whose axes have names."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from nlplab.engine.exercises.comparing import difference
from nlplab.engine.exercises.findings import Difference, Grids

TOLERANCE = 1e-3  # float32 rounds a score of 1,000 by 1e-4, and exp passes all of that on


def tensor_difference(
    yours: Any, right: Tensor, rows: str, name: str = "the result"
) -> Difference | None:
    """`rows` says what the last axis but one counts. Any two float types are alike."""
    if isinstance(yours, Tensor) and yours.shape == right.shape and right.is_floating_point():
        close = torch.isclose(yours.double(), right.double(), TOLERANCE, TOLERANCE, equal_nan=True)
        if yours.is_floating_point() and close.all():
            return None
        yours = torch.where(close, right, yours) if yours.is_floating_point() else yours
    if not (found := difference(yours, right, name)):
        if _kind(yours) == _kind(right):
            return None
        return Difference(f"It gives {yours.dtype}, and should give {_kind(right)}.")
    if not isinstance(picture := found.picture, Grids):
        return found
    if yours.dtype == right.dtype == torch.bool:
        at = (yours != right).nonzero()[0].tolist()
        wanted = bool(right[*at])
        found = replace(found, message=f"The mask at {at} is {not wanted}, and should be {wanted}.")
    labels = [f"{rows} {row}" for row in range(len(picture.right))]
    return replace(found, picture=replace(picture, rows=labels))


def _kind(tensor: Tensor) -> str:
    if tensor.dtype == torch.bool:
        return "booleans"
    return "floats" if tensor.is_floating_point() else "integers"


def tuple_difference(yours: Any, right: Any, rows: dict[str, str]) -> Difference | None:
    """Several tensors. `rows` has the name of each, and what its rows count."""
    if not isinstance(yours, tuple | list) or len(yours) != len(rows):
        return Difference(f"The result should be a tuple: {', '.join(rows)}.")
    found = map(tensor_difference, yours, right, rows.values(), rows)
    return next(filter(None, found), None)
