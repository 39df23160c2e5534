"""A lab's settings: one frozen dataclass gives its CLI options, its form and its config.json."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.messages import _, join_list, pgettext

Value = bool | int | float | str
V = TypeVar("V", bound=Value)
N = TypeVar("N", int, float)
S = TypeVar("S")

AUTO = "auto"  # as the user and config.json spell it; a number that is auto is None in the code
KEYS = {"learning_rate": "rate"}  # the fields that options and config.json know by another name
FIELDS = {key: field for field, key in KEYS.items()}

# Of what every run has. tools/messages.py finds the labs' own settings by itself.
COMMON_LABELS = {
    "lab": pgettext("setting", "lab"),
    "program": pgettext("setting", "program"),
    "data": pgettext("setting", "data"),
    "encoding": pgettext("setting", "encoding"),
    "budget": pgettext("form", "budget"),
    "seconds": pgettext("setting", "seconds"),
    "steps": pgettext("setting", "steps"),
    "seed": pgettext("setting", "seed"),
    "name": pgettext("setting", "name"),
    "device": pgettext("setting", "device"),
    "threads": pgettext("setting", "threads"),
    "forked from": pgettext("setting", "forked from"),
    "own code": pgettext("setting", "own code"),
}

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
    column: bool = False  # it picks one of the data's columns, so a preview lists them for it
    number: type[int] | type[float] | None = None  # the kind of a number that may also be auto
    also_auto: int | None = None  # 0, or -1 for all from there up to 0: as release 0.1 spelt it

    @property
    def option(self) -> str:
        return "--" + self.name.replace("_", "-")

    def parse(self, given: object) -> Value:
        """Check a value, typed or already converted, and give it the default's type."""
        text = str(given).strip()
        if isinstance(self.default, bool):
            if text.lower() not in TRUTH:
                message = _("{option} is true or false, not {text}.")
                raise InputError(message.format(option=self.option, text=quoted(text)))
            return TRUTH[text.lower()]
        if self.number and text.lower() == AUTO:
            return AUTO
        if isinstance(self.default, str) and not self.number:
            if not self.choices:
                return text
            if text.lower() not in self.choices:
                choices = join_list(self.choices)
                message = _("{option} is one of {choices}, not {text}.")
                raise InputError(
                    message.format(option=self.option, choices=choices, text=quoted(text))
                )
            return text.lower()
        return self._number(text)

    def _number(self, text: str) -> Value:
        kind = self.number or (int if isinstance(self.default, int) else float)
        try:
            number = kind(text)
        except ValueError:
            if kind is int:
                wanted = _("a whole number or auto") if self.number else _("a whole number")
            else:
                wanted = _("a number or auto") if self.number else _("a number")
            message = _("{option} takes {wanted}, not {text}.")
            raise InputError(
                message.format(option=self.option, wanted=wanted, text=quoted(text))
            ) from None
        if self.also_auto is not None and (number == self.also_auto or self.also_auto < number < 0):
            return AUTO
        if not (self.low <= number <= self.high and abs(number) < math.inf):
            message = _("{option} goes from {low:,.10g} to {high:,.10g}, not {text}.")
            raise InputError(
                message.format(option=self.option, low=self.low, high=self.high, text=quoted(text))
            )
        return number


def setting(default: V, help: str, **limits: Any) -> V:
    """Declare a field of a settings dataclass. `limits` are the other fields of `Setting`."""
    return dataclasses.field(default=default, metadata={"help": help, **limits})


def automatic(number: type[N], help: str, **limits: Any) -> N | None:
    """Declare a number that is auto unless given. A trainer chooses it with `Job.settle`."""
    return dataclasses.field(default=None, metadata={"help": help, "number": number, **limits})


def key_of(field: str) -> str:
    return KEYS.get(field, field)


def label_of(key: str) -> str:
    """What a form or a table calls a setting."""
    name = FIELDS.get(key, key).replace("_", " ")
    return COMMON_LABELS.get(name) or pgettext("setting", name)


def describe(kind: type[Any]) -> dict[str, Setting]:
    settings = (
        Setting(key_of(field.name), _spelt(field.default), **field.metadata)
        for field in dataclasses.fields(kind)
    )
    return {each.name: each for each in settings}


def stored(settings: Any) -> dict[str, Value]:
    """The values as config.json holds them, and as `build` takes them."""
    return {key_of(name): _spelt(value) for name, value in dataclasses.asdict(settings).items()}


def _spelt(value: Any) -> Value:
    return AUTO if value is None else value


def parse_values(kind: type[Any], given: Mapping[str, object]) -> dict[str, Value]:
    """Check names and values against the dataclass `kind`."""
    known = describe(kind)
    values = {}
    for key, value in given.items():
        name = key_of(key.strip().lstrip("-").replace("-", "_").replace(" ", "_").lower())
        if name not in known:
            message = _("No setting is called {key}. There are: {known}.")
            raise InputError(message.format(key=quoted(key), known=join_list(known)))
        values[name] = known[name].parse(value)
    return values


def build(kind: type[S], given: Mapping[str, object]) -> S:
    """Settings from what the user gave.

    A dataclass may define `presets(given) -> dict` as a static method, to move its defaults
    (a preset, an architecture's own learning rate). What the user gave still wins.
    """
    values = parse_values(kind, given)
    presets = kind.presets(values) if hasattr(kind, "presets") else {}  # type: ignore[attr-defined]
    known, fields = describe(kind), {}
    for key, value in (parse_values(kind, presets) | values).items():
        fields[FIELDS.get(key, key)] = None if known[key].number and value == AUTO else value
    return kind(**fields)
