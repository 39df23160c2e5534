"""The catalogue of labs. Each folder here has a light `lab.py` that defines `LABS`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules, resolve_name
from typing import TYPE_CHECKING, Any

from nlplab.engine.errors import InputError, quoted

if TYPE_CHECKING:
    from nlplab.engine.runs.models import Model


@dataclass(frozen=True)
class Lab:
    """A name, a settings dataclass, and entries ("module:name") that are imported on first use."""

    name: str
    summary: str
    example: str  # a `nlplab train` command for --help
    settings: type[Any]
    trainer: str  # (Job) -> Trainer
    scorer: str  # (Model, Source | None) -> Report; None means the data that it was trained on
    starter: str  # a folder in assets/models
    datasets: tuple[str, ...]  # catalogue names that suit it, the usual one first
    unit: str  # what throughput counts
    reader: str = ""  # (settings) -> Reader, for the intake
    exports: Mapping[str, str] = field(default_factory=dict)  # format: (Model, Path) -> None
    probes: Mapping[str, str] = field(default_factory=dict)  # name: (Probing) -> dict of scores
    # Opens a model that is no run (`hf:NAME`, a file of vectors), or returns None.
    foreign: Callable[[str], "Model | None"] | None = None


def entry(path: str) -> Any:
    return resolve_name(path)


def lab_names() -> list[str]:
    return [module.name for module in iter_modules([str(Path(__file__).parent)]) if module.ispkg]


def all_labs() -> dict[str, Lab]:
    """Every lab by name."""
    modules = (import_module(f"{__name__}.{name}.lab") for name in lab_names())
    return {lab.name: lab for module in modules for lab in module.LABS}


def find_lab(name: str) -> Lab:
    labs = all_labs()
    if name not in labs:
        raise InputError(f"No lab is called {quoted(name)}. There are: {', '.join(labs)}.")
    return labs[name]
