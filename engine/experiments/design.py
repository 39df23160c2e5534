"""An experiment's file, read and checked. docs/experiments.md describes the format."""

import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nlplab.assets import ASSETS
from nlplab.engine.data.sources import DEMO
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import read_text
from nlplab.engine.labs import find_lab
from nlplab.engine.machine import runs_folder
from nlplab.engine.messages import _, join_list, pgettext, translate_paragraphs
from nlplab.engine.runs.config import Budget
from nlplab.engine.settings import Value, build
from nlplab.engine.toml_text import parse_toml

SHIPPED = ASSETS / "experiments"
SIZES = ("quick", "full")
MAX_CELLS = 200  # arms times seeds

_NUMBER = int | float
_ARM_KEYS: dict[str, Any] = dict.fromkeys(
    ("lab", "data", "model", "score_on", "probe", "read"), str
)
_ARM_KEYS |= {"settings": dict, "options": dict, "steps": int, "seconds": _NUMBER}
_KEYS = _ARM_KEYS | {"claim": str, "about": str, "metric": str, "curve": str, "arms": dict}
_KEYS |= {"seeds": list, "expect": list, "show": list, "smallest_effect": _NUMBER | dict}
_EXPECT = re.compile(r"\s*([\w-]+)\s*([<>])\s*([\w-]+)(?:\s+on\s+(\w+))?\s*")


@dataclass(frozen=True)
class Arm:
    name: str
    lab: str
    data: str = DEMO
    settings: dict[str, Value] = field(default_factory=dict)
    steps: int | None = None
    seconds: float | None = None
    model: str = ""  # a model to measure as it is, in place of training one
    score_on: str = ""  # other data than the training data's own test split
    probe: str = ""  # one of the lab's own measurements, in place of `eval`
    options: dict[str, Value] = field(default_factory=dict)  # for the probe
    read: str = ""  # the score that stands for the metric in this arm, such as a baseline


@dataclass(frozen=True)
class Expectation:
    """Arm `higher` scores above arm `lower`."""

    higher: str
    lower: str
    metric: str
    smallest_effect: float


@dataclass(frozen=True)
class Design:
    name: str
    size: str
    path: Path
    claim: str
    about: str
    metrics: list[str]  # the main one first
    curve: str  # the dev score to draw
    seeds: list[int]
    arms: list[Arm]
    expectations: list[Expectation]

    @property
    def fingerprint(self) -> str:
        """Scores are reused for as long as the arms stay the same."""
        return f"{zlib.crc32(repr(self.arms).encode()):08x}"

    @property
    def synthetic(self) -> bool:
        return any((arm.score_on or arm.data) == DEMO for arm in self.arms)

    def arm_name(self, name: str) -> str:
        """For a picture. A user's arm stays as typed, even if one of ours has its name."""
        return pgettext("arm", name) if self.path.parent == SHIPPED else name


def experiments_folder() -> Path:
    return runs_folder().with_name("experiments")


def experiment_files() -> dict[str, Path]:
    """Ours, then those that the user keeps in the experiments folder."""
    ours = sorted(SHIPPED.glob("*.toml"))
    return {path.stem: path for path in (*ours, *sorted(experiments_folder().glob("*.toml")))}


def find_design(name: str, size: str = "quick") -> Design:
    path = experiment_files().get(name) or Path(name).expanduser()
    if name not in experiment_files() and path.suffix.lower() != ".toml":
        message = _(
            "No experiment is called {name}. Name one from `nlplab experiment list`, or a .toml "
            "file."
        )
        raise InputError(message.format(name=quoted(name)))
    text = read_text(path, limit=1 << 20)
    try:
        return _design(parse_toml(text), path.absolute(), size)
    except RecursionError:
        raise InputError(_("{path}: it is nested too deeply.", path=path)) from None
    except (InputError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None


def _design(file: dict[str, Any], path: Path, size: str) -> Design:
    sized = {each: file.pop(each, {}) for each in SIZES}[size]
    top = _merged(_checked(file, _KEYS, _("the file")), _checked(sized, _KEYS, f"[{size}]"))
    for key in ("claim", "metric", "smallest_effect", "expect", "arms"):
        if key not in top:
            raise InputError(_("`{key}` is missing.", key=key))
    shared = {key: value for key, value in top.items() if key in _ARM_KEYS}
    arms = [
        _arm(name, _merged(shared, _checked(own, _ARM_KEYS, f"[arms.{name}]")), path.parent)
        for name, own in top["arms"].items()
    ]
    seeds = top.get("seeds", [1, 2, 3])
    if not seeds or not all(type(seed) is int for seed in seeds) or len(set(seeds)) < len(seeds):
        raise InputError(_("`seeds` is a list of different whole numbers."))
    if len(arms) * len(seeds) > MAX_CELLS:
        raise InputError(_("arms times seeds may be at most {limit}.", limit=MAX_CELLS))
    expectations = [_expectation(str(text), top) for text in top["expect"]]
    if not expectations:
        raise InputError(_('`expect` needs at least one line, such as "wide > narrow".'))
    metrics = [top["metric"], *(each.metric for each in expectations), *top.get("show", [])]
    claim, about = top["claim"], top.get("about", "")
    if path.parent == SHIPPED:
        claim, about = _(claim), translate_paragraphs(about)
    return Design(
        path.stem,
        size,
        path,
        claim,
        " ".join(about.split()),
        list(dict.fromkeys(str(metric).lower() for metric in metrics)),
        top.get("curve", top["metric"]).lower(),
        seeds,
        arms,
        expectations,
    )


def _checked(table: object, kinds: dict[str, Any], where: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(_("{where} must be a table.", where=where))
    for key, value in table.items():
        if key not in kinds:
            message = _("{where} has {key}; it may have: {allowed}.")
            raise InputError(message.format(where=where, key=quoted(key), allowed=join_list(kinds)))
        if not isinstance(value, kinds[key]):
            message = _("`{key}` in {where} cannot be {value}.")
            raise InputError(message.format(key=key, where=where, value=quoted(str(value))))
    return table


def _merged(general: dict[str, Any], special: dict[str, Any]) -> dict[str, Any]:
    if {"steps", "seconds"} & special.keys():  # either replaces the other
        general = {key: value for key, value in general.items() if key not in ("steps", "seconds")}
    return general | {
        key: _merged(general[key], value)
        if isinstance(value, dict) and isinstance(general.get(key), dict)
        else value
        for key, value in special.items()
    }


def _arm(name: str, values: dict[str, Any], folder: Path) -> Arm:
    if not re.fullmatch(r"\w[\w-]{0,29}", name):
        raise InputError(
            _("{name} cannot name an arm: use up to 30 letters, digits and -.", name=quoted(name))
        )
    if "lab" not in values:
        raise InputError(_("`lab` is missing."))
    for key in ("data", "score_on"):  # a file beside the experiment
        if values.get(key, DEMO) != DEMO and (folder / values[key]).exists():
            values[key] = str(folder / values[key])
    arm = Arm(name, **values)
    lab = find_lab(arm.lab)
    build(lab.settings, arm.settings)
    Budget(arm.seconds, arm.steps)
    if arm.probe and arm.probe not in lab.probes:
        known = join_list(lab.probes) or pgettext("of a list", "none")
        message = _("{lab} has no probe {probe}. It has: {known}.")
        raise InputError(message.format(lab=lab.name, probe=quoted(arm.probe), known=known))
    return arm


def _expectation(text: str, top: dict[str, Any]) -> Expectation:
    parts = _EXPECT.fullmatch(text)
    if not parts or parts[1] == parts[3] or not {parts[1], parts[3]} <= top["arms"].keys():
        message = _(
            "cannot read {text} in `expect`. Write ARM > ARM, or ARM > ARM on METRIC, with two of: "
            "{arms}."
        )
        raise InputError(message.format(text=quoted(text), arms=join_list(top["arms"])))
    higher, lower = (parts[1], parts[3]) if parts[2] == ">" else (parts[3], parts[1])
    metric, effects = (parts[4] or top["metric"]).lower(), top["smallest_effect"]
    effect = effects.get(metric) if isinstance(effects, dict) else effects
    if not isinstance(effect, _NUMBER) or not effect >= 0:
        raise InputError(
            _("`smallest_effect` needs a number, 0 or more, for {metric}.", metric=metric)
        )
    return Expectation(higher, lower, metric, effect)
