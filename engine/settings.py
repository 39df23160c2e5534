"""A lab's settings: one frozen dataclass gives its CLI options, its form and its config.json."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from nlplab.engine.errors import InputError, quoted

Value = bool | int | float | str
V = TypeVar("V", bound=Value)
S = TypeVar("S")

TRUTH = {"true": True, "yes": True, "on": True, "1": True}
TRUTH |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Setting:
    name: str
    default: Value
    help: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    shape: bool = False  # it changes the weights' shape or meaning, so a fork cannot change it
    length: bool = False  # it sets a new run's budget, so a fork has no use for it

    @property
    def option(self) -> str:
        return "--" + self.name.replace("_", "-")

    def parse(self, given: object) -> Value:
        """Check a value, typed or already converted, and give it the default's type."""
        text = str(given).strip()
        if isinstance(self.default, bool):
            if text.lower() not in TRUTH:
                raise InputError(f"{self.option} is true or false, not {quoted(text)}.")
            return TRUTH[text.lower()]
        if isinstance(self.default, str):
            if not self.choices:
                return text
            if text.lower() not in self.choices:
                choices = ", ".join(self.choices)
                raise InputError(f"{self.option} is one of {choices}, not {quoted(text)}.")
            return text.lower()
        try:
            number = type(self.default)(text)
        except ValueError:
            kind = "a whole number" if isinstance(self.default, int) else "a number"
            raise InputError(f"{self.option} takes {kind}, not {quoted(text)}.") from None
        if not (self.low <= number <= self.high and abs(number) < math.inf):
            limits = f"from {self.low:,.10g} to {self.high:,.10g}"
            raise InputError(f"{self.option} goes {limits}, not {quoted(text)}.")
        return number


def setting(default: V, help: str, **limits: Any) -> V:
    """Declare a field of a settings dataclass. `limits` are the other fields of `Setting`."""
    return dataclasses.field(default=default, metadata={"help": help, **limits})


def describe(kind: type[Any]) -> dict[str, Setting]:
    return {
        field.name: Setting(field.name, field.default, **field.metadata)  # type: ignore[arg-type]
        for field in dataclasses.fields(kind)
    }


def parse_values(kind: type[Any], given: Mapping[str, object]) -> dict[str, Value]:
    """Check names and values against the dataclass `kind`."""
    known = describe(kind)
    values = {}
    for key, value in given.items():
        name = key.strip().lstrip("-").replace("-", "_").lower()
        if name not in known:
            raise InputError(f"No setting is called {quoted(key)}. There are: {', '.join(known)}.")
        values[name] = known[name].parse(value)
    return values


def build(kind: type[S], given: Mapping[str, object]) -> S:
    """Settings from what the user gave.

    A dataclass may define `presets(given) -> dict` as a static method, to move its defaults
    (a preset, an architecture's own rate). What the user gave still wins.
    """
    values = parse_values(kind, given)
    presets = kind.presets(values) if hasattr(kind, "presets") else {}  # type: ignore[attr-defined]
    return kind(**presets | values)
