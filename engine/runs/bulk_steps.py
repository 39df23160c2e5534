"""Many lines of "steps" events at once, several times as fast as decoding each by itself."""

import json
import re
from array import array
from collections.abc import Sequence
from typing import NamedTuple


class Steps(NamedTuple):
    ends: Sequence[float]  # each line's seconds
    counts: Sequence[int]  # and its number of steps
    values: dict[str, "array[float]"]


def read_steps(lines: bytes) -> Steps:
    """Raises ValueError, KeyError or TypeError unless all are whole, and hold the same curves."""
    names = list(json.loads(lines[: lines.index(b"\n")])["values"])
    curves = b",".join(re.escape(json.dumps(name).encode()) + rb":\[([^]\n]+)\]" for name in names)
    line = rb'\{"kind":"steps","step":\d+,"seconds":([^,\n]+),"values":\{%s\}\}\n' % curves
    # Splitting leaves each line's groups, and between them whatever did not match.
    parts, stride = re.split(line, lines), len(names) + 2
    if any(parts[::stride]):
        raise ValueError("a line of another shape")
    ends = _numbers(parts[1::stride])
    columns = {name: parts[2 + index :: stride] for index, name in enumerate(names)}
    values = {name: _numbers(column) for name, column in columns.items()}
    if len(values["loss"]) == len(ends):
        return Steps(ends, [1] * len(ends), values)
    return Steps(ends, [each.count(b",") + 1 for each in columns["loss"]], values)


def _numbers(column: list[bytes]) -> "array[float]":
    return array("d", json.loads(b"[%s]" % b",".join(column)))
