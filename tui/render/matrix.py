"""Any array, tensor or nested list of the user's as a heatmap, with the scale of its colours."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.text import Text

from nlplab.engine.errors import InputError
from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.heatmap import MASKED, Whole
from nlplab.tui.render.number_grid import NumberGrid
from nlplab.tui.render.theme import HEAT_LEVELS, heat_shade, heat_style, is_plain

MAX_SIDE = 1024
Labels = Iterable[object] | None


def matrix_picture(matrix: Any, rows: Labels, columns: Labels) -> RenderableType:
    values, notes = _as_matrix(matrix), []
    if np.iscomplexobj(values):
        values = np.abs(values)
        notes.append(_("magnitudes"))
    if hasattr(matrix, "columns"):  # a data frame
        rows = matrix.index if rows is None else rows
        columns = matrix.columns if columns is None else columns
    finite = np.isfinite(values)
    low, high = (values[finite].min(), values[finite].max()) if finite.any() else (0.0, 0.0)
    # A cell has little room, so a power of ten is taken out of very large or small numbers.
    largest = max(-low, high)
    power = max(-300, math.floor(math.log10(largest))) if largest else 0
    are_counts = power == 3 and not (values[finite] % 1).any()
    unit = 1.0 if -1 <= power <= 2 or are_counts else 10.0**power
    if unit != 1:
        notes.append(_("numbers are in units of {unit:g}", unit=unit))
    if not finite.all():
        notes.append(
            _("{count:,} not finite ({mark} where narrow)", count=(~finite).sum(), mark=MASKED)
        )
    labels = (
        _labels(rows, len(values), pgettext("axis", "rows")),
        _labels(columns, values.shape[1], pgettext("axis", "columns")),
    )
    grid = NumberGrid(values / unit, *labels, masked=~finite, low=low / unit, high=high / unit)
    return Group(Whole(grid), Text(), _Scale(low, high, notes))


def _as_matrix(matrix: Any) -> NDArray[Any]:
    if math.prod(getattr(matrix, "shape", ())) > MAX_SIDE**2:  # before any copy is made
        raise _refusal(tuple(matrix.shape))
    try:
        values = np.array(_as_lists(matrix))
        values = values.astype(complex if np.iscomplexobj(values) else float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(_("A heatmap takes numbers, in rows of the same length.")) from None
    shape = values.shape
    if values.ndim > 2:  # such as a batch of one
        values = values.squeeze()
    values = np.atleast_2d(values)
    if values.ndim > 2 or not values.size or max(values.shape) > MAX_SIDE:
        raise _refusal(shape)
    return values


def _refusal(shape: tuple[int, ...]) -> InputError:
    message = _("A heatmap takes one matrix of 1 to {most:,} rows and columns, not shape {shape}.")
    return InputError(message.format(most=MAX_SIDE, shape=shape))


def _as_lists(given: Any) -> Any:
    """`tolist` takes any dtype and device, and leaves a tensor's gradient alone."""
    for conversion in ("to_dense", "toarray", "to_numpy"):  # sparse ones, and data frames
        if hasattr(given, conversion):
            given = getattr(given, conversion)()
    if getattr(given, "is_quantized", False):
        given = given.dequantize()
    if isinstance(given, list | tuple):
        return [each if isinstance(each, float) else _as_lists(each) for each in given]
    return given.tolist() if hasattr(given, "tolist") else given


def _labels(given: Labels, count: int, what: str) -> list[str]:
    labels = [str(each) for each in (range(count) if given is None else _as_lists(given))]
    if len(labels) != count:
        message = _("The matrix has {count:,} {what}, and {labels:,} labels for them.")
        raise InputError(message.format(count=count, what=what, labels=len(labels)))
    return labels


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float
    notes: list[str]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        levels = range(0, HEAT_LEVELS, 2)
        cells = [heat_shade(n) if is_plain(console) else (" ", heat_style(n)) for n in levels]
        notes = "".join(f"  {note}" for note in self.notes)
        yield Text.assemble(f"{self.low:.4g} ", *cells, f" {self.high:.4g}", (notes, "muted"))
