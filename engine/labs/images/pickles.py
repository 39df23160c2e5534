"""CIFAR-10's Python pickles, read so that a file can never run code.

A pickle may name any function and have it called. Here the few names that a NumPy array needs are
answered with stand-ins that only hold bytes, and every other name is refused.
"""

import io
import pickle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.messages import _

INTEGERS = ("u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8")


class _Kind:
    """Stands in for numpy.dtype."""

    def __init__(self, code: str, *_: object) -> None:
        self.code, self.order = code, "<"

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.order = ">" if state[1] == ">" else "<"


class _Array:
    """Stands in for numpy.ndarray, which a pickle either fills in later or builds at once."""

    def __init__(
        self, data: Any = None, kind: Any = None, shape: Any = (), order: Any = "C"
    ) -> None:
        self.data, self.kind, self.shape, self.order = data, kind, shape, order

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, self.shape, self.kind, by_columns, self.data = state
        self.order = "F" if by_columns else "C"

    def real(self) -> NDArray[Any]:
        if self.kind.code not in INTEGERS:
            raise ValueError(_("its arrays must hold whole numbers"))
        data = self.data.encode("latin-1") if isinstance(self.data, str) else self.data
        array = np.frombuffer(data, self.kind.order + self.kind.code)
        return array.reshape(self.shape, order=self.order)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy":
            if name in ("ndarray", "_reconstruct", "_frombuffer"):
                return lambda *parts: _Array(*parts)
            if name == "dtype":
                return lambda *parts: _Kind(*parts)
        if (module, name) == ("_codecs", "encode"):  # how old protocols spell bytes
            return lambda text, _encoding: text.encode("latin-1")
        asked = quoted(f"{module}.{name}", 60)
        raise pickle.UnpicklingError(
            _("it asks to run {asked}, and a data file may not run code", asked=asked)
        )


def read_pickle(data: bytes, name: object) -> dict[str, Any]:
    """A pickled dict of arrays, lists, numbers and strings."""
    try:
        stored = _Unpickler(io.BytesIO(data), encoding="latin-1").load()
        return {
            as_text(key): value.real() if isinstance(value, _Array) else value
            for key, value in stored.items()
        }
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise InputError(
            _("{name} is no CIFAR-10 pickle: {error}.", name=name, error=error)
        ) from None


def as_text(value: object) -> str:
    if not isinstance(value, str | bytes):
        raise TypeError(_("a name in it is not text"))
    return value.decode("latin-1") if isinstance(value, bytes) else value
