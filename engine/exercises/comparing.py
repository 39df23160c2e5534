"""Comparing two results: numbers to within float32's rounding, whatever holds them."""

import reprlib
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.exercises.findings import Difference, Grids, Steps
from nlplab.engine.messages import N_, _

RELATIVE, ABSOLUTE = 2e-4, 2e-5
IN_TORCH = 1e-3  # its float32 rounds a score of 1,000 by 1e-4, and exp passes all of that on
SEQUENCES = (list, tuple, deque, range)
RESULT = _("the result")

_short = reprlib.Repr()
_short.maxlist = _short.maxtuple = _short.maxdict = 40
_short.maxstring = _short.maxother = 120


def is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or is_tensor(value)


def as_floats(value: Any) -> NDArray[np.float64]:
    return np.asarray(value.detach().double() if is_tensor(value) else value, np.float64)


def shown(value: Any) -> str:
    """As it would be typed, cut short if it is long."""
    if callable(value):  # a stand-in for a model, which describes itself
        return str(value)
    if is_array(value):
        array = value.detach().numpy() if is_tensor(value) else value
        with np.printoptions(formatter={"float_kind": lambda x: f"{x:.5g}"}):
            text = np.array2string(array, 58, separator=", ", threshold=100)
        return str(text.replace("\n\n", "\n"))
    if isinstance(value, tuple) and any(map(is_array, value)):
        return "(" + ",\n".join(map(shown, value)).replace("\n", "\n ") + ")"
    if isinstance(value, np.generic):
        value = value.item()
    return f"{value:.6g}" if isinstance(value, float) else _short.repr(value)


def difference(yours: Any, right: Any, name: str = RESULT) -> Difference | None:
    """The first way in which `yours` is not `right`. NaN equals NaN, for known wrong versions."""
    if is_tensor(right) and not is_tensor(yours):
        return _wrong_kind(yours, _("a tensor"), name)
    if is_array(right) or isinstance(right, Real | np.bool_):
        return _numbers(yours, right, name)
    if isinstance(right, Mapping):
        return _mappings(yours, right, name)
    if isinstance(right, SEQUENCES):
        return _sequences(yours, right, name)
    if is_array(yours) or yours != right:
        return Difference(_should_be(name, shown(yours), shown(right)))
    return None


def misshapen(yours: Any, right: Any, name: str = RESULT) -> Difference | None:
    """As `difference`, but of kinds and shapes alone. A list may have any length."""
    if is_tensor(right) and not is_tensor(yours):
        return _wrong_kind(yours, _("a tensor"), name)
    if is_array(right) or isinstance(right, Real):
        return _misshapen_numbers(yours, tuple(np.shape(right)), name)
    if isinstance(right, str) and not isinstance(yours, str):
        return _wrong_kind(yours, _("a string"), name)
    if isinstance(right, SEQUENCES) and not (isinstance(yours, SEQUENCES) or is_array(yours)):
        return _wrong_kind(yours, _("a {kind}", kind=type(right).__name__), name)
    if not isinstance(right, tuple):
        return None
    if len(yours) != len(right):
        return _sequences(yours, right, name)
    found = (misshapen(yours[index], each, f"{name}[{index}]") for index, each in enumerate(right))
    return next(filter(None, found), None)


def _capital(name: str) -> str:
    return "The" + name[3:] if name.startswith("the ") else name


def _part(name: str, index: tuple[int, ...]) -> str:
    return _("{name} at {index}", name=name, index=list(index)) if index else name


def _should_be(name: str, yours: str, right: str) -> str:
    message = _("{name} is {yours}, and should be {right}.")
    return message.format(name=_capital(name), yours=yours, right=right)


def _wrong_kind(yours: object, wanted: str, name: str) -> Difference:
    if yours is None:
        message = _("{name} is None, and should be {wanted}.")
    else:
        message = _("{name} is of type {kind}, and should be {wanted}.")
    return Difference(message.format(name=_capital(name), kind=type(yours).__name__, wanted=wanted))


def _misshapen_numbers(yours: Any, shape: tuple[int, ...], name: str) -> Difference | None:
    kind = _("an array of numbers") if shape else _("a number")
    if yours is None or isinstance(yours, str):
        return _wrong_kind(yours, kind, name)
    try:
        found = tuple(yours.shape if is_tensor(yours) else as_floats(yours).shape)
    except (TypeError, ValueError, OverflowError):
        return _wrong_kind(yours, kind, name)
    if found == shape:
        return None
    if shape:
        message = _("{name} has shape {found}, and should have shape {shape}.")
    else:
        message = _("{name} has shape {found}, and should be one number.")
    return Difference(message.format(name=_capital(name), found=found, shape=shape))


def _kind(numbers: Any) -> str:
    """Of an array, a tensor or one number. Any two float types are alike."""
    dtype = str(numbers.dtype if is_tensor(numbers) else np.asarray(numbers).dtype)
    return N_("booleans") if "bool" in dtype else N_("integers") if "int" in dtype else N_("floats")


def _tolerances(right: Any) -> tuple[float, float]:
    """Relative and absolute. Where large numbers cancel, a small result has their rounding."""
    if _kind(right) != "floats":
        return 0, 0
    wanted = as_floats(right)
    absolute = ABSOLUTE * np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
    return (IN_TORCH, max(IN_TORCH, absolute)) if is_tensor(right) else (RELATIVE, absolute)


def _said(number: float, among: Any) -> str:
    if is_array(among) and _kind(among) == "booleans":
        return str(bool(number))
    return "NaN" if np.isnan(number) else f"{number:.5g}"


def _numbers(yours: Any, right: Any, name: str) -> Difference | None:
    wanted = as_floats(right)
    if wrong_shape := _misshapen_numbers(yours, wanted.shape, name):
        return wrong_shape
    found = as_floats(yours)
    wrong = ~np.isclose(found, wanted, *_tolerances(right), equal_nan=True)
    if not wrong.any():
        if is_tensor(right) and _kind(yours) != _kind(right):
            message = _("{name} holds {yours}, not {right}.")
            own, due = _(_kind(yours)), _(_kind(right))
            return Difference(message.format(name=_capital(name), yours=own, right=due))
        return None
    at = tuple(np.argwhere(wrong)[0].tolist())
    message = _should_be(_part(name, at), _said(found[at], yours), _said(wanted[at], right))
    if not at:
        return Difference(message)
    matrix = at[:-2]
    yours, right, marks = (np.atleast_2d(each[matrix]).tolist() for each in (found, wanted, wrong))
    return Difference(message, Grids(yours, right, marks, _part(name, matrix)))


def _mappings(yours: Any, right: Mapping[Any, Any], name: str) -> Difference | None:
    if not isinstance(yours, Mapping):
        return _wrong_kind(yours, _("a dict"), name)
    for key in [*right, *yours]:
        if key not in yours:
            return Difference(_("{name} lacks the key {key}.", name=_capital(name), key=shown(key)))
        if key not in right:
            message = _("{name} should not have the key {key}.")
            return Difference(message.format(name=_capital(name), key=shown(key)))
        part = _("{name} for {key}", name=name, key=shown(key))
        if found := difference(yours[key], right[key], part):
            return found
    return None


def _sequences(yours: Any, right: Any, name: str) -> Difference | None:
    if not (isinstance(yours, SEQUENCES) or (is_array(yours) and yours.ndim)):
        return _wrong_kind(yours, _("a {kind}", kind=type(right).__name__), name)
    picture = Steps([*map(shown, list(yours)[:200])], [*map(shown, right)], name) if right else None
    if len(yours) != len(right):
        wording = _("{name} has length {yours:,}, and should have {right:,}.")
        message = wording.format(name=_capital(name), yours=len(yours), right=len(right))
        return Difference(message, picture)
    for index, pair in enumerate(zip(yours, right, strict=True)):
        if found := difference(*pair, f"{name}[{index}]"):
            return found if is_array(pair[1]) else Difference(found.message, picture)
    return None


def parts(value: Any) -> Iterator[Any]:
    """Everything that is no container, in a nest of containers."""
    if isinstance(value, Mapping):
        yield from parts(list(value.items()))
    elif isinstance(value, list | tuple | deque):
        for each in value:
            yield from parts(each)
    else:
        yield value


def has_nan(value: Any) -> bool:
    numbers = (each for each in parts(value) if is_array(each) or isinstance(each, float))
    return any(bool(np.any(np.asarray(each != each))) for each in numbers)


def identical(one: Any, other: Any) -> bool:
    """Exactly, as a copy is. Functions are left out."""
    mine, theirs = ([each for each in parts(v) if not callable(each)] for v in (one, other))
    return len(mine) == len(theirs) and all(
        np.array_equal(as_floats(a), as_floats(b), equal_nan=True) if is_array(b) else a == b
        for a, b in zip(mine, theirs, strict=True)
    )
