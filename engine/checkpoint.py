"""Checkpoints: one safetensors file each, so opening one can never run code."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from nlplab.engine.errors import InputError
from nlplab.engine.files import write_atomically
from nlplab.engine.messages import _

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Checkpoint:
    weights: Arrays
    meta: dict[str, Any]  # JSON: the vocabulary, and whatever else it takes to use the weights
    optimiser: Arrays = field(default_factory=dict)  # only the newest checkpoint keeps this
    step: int = 0
    seconds: float = 0.0

    def is_finite(self) -> bool:
        return all(np.isfinite(array).all() for array in self.weights.values())

    def halved(self) -> "Checkpoint":
        """The weights alone, in float16 wherever they fit."""
        weights = {
            name: array.astype(np.float16)
            if array.dtype == np.float32 and np.abs(array).max(initial=0) < 2048
            else array
            for name, array in self.weights.items()
        }
        return replace(self, weights=weights, optimiser={})

    def write(self, path: Path) -> None:
        groups = {"weights": self.weights, "optimiser": self.optimiser}
        arrays = {
            f"{group}/{name}": array
            for group, members in groups.items()
            for name, array in members.items()
        }
        header = {"meta": self.meta, "step": self.step, "seconds": self.seconds}
        text = json.dumps(header, ensure_ascii=False, separators=(",", ":"))
        valid = text.encode(errors="backslashreplace").decode()  # a file's name may not be UTF-8
        write_atomically(path, _as_safetensors(arrays, {"nlplab": valid}), durable=True)

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        groups: dict[str, Arrays] = {"weights": {}, "optimiser": {}}
        try:
            with safe_open(path, "np") as file:
                header = json.loads((file.metadata() or {})["nlplab"])
                for key in file.keys():  # noqa: SIM118 (it is no dict)
                    group, _slash, name = key.partition("/")
                    array = file.get_tensor(key)
                    groups[group][name] = array.astype("f4") if array.dtype == "f2" else array
            return cls(groups["weights"], optimiser=groups["optimiser"], **header)
        except (SafetensorError, OSError, KeyError, ValueError, TypeError, RecursionError) as error:
            raise InputError(
                _("{path} is damaged or no checkpoint: {error}", path=path, error=error)
            ) from None


def _as_safetensors(arrays: Arrays, metadata: dict[str, str]) -> list[bytes | memoryview]:
    """The file's parts. The library would copy them twice, which was a run's peak in memory."""
    header: dict[str, object] = {"__metadata__": metadata}
    parts, end = [], 0
    for name in sorted(arrays, key=lambda name: -arrays[name].itemsize):  # so that all are aligned
        array = np.asarray(arrays[name], arrays[name].dtype.newbyteorder("<"), order="C")
        kind = "BOOL" if array.dtype == bool else f"{array.dtype.kind.upper()}{8 * array.itemsize}"
        start, end = end, end + array.nbytes
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": [start, end]}
        parts.append(array.reshape(-1).data)
    text = json.dumps(header, ensure_ascii=False, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    return [len(text).to_bytes(8, "little"), text, *parts]
