"""The list of labs. Each folder here has a light `lab.py` that defines `LAB`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.messages import _, join_list

if TYPE_CHECKING:
    from nlplab.engine.runs.models import Model

LABS = (
    "bert",
    "finetune",
    "gpt",
    "images",
    "parser",
    "translator",
    "vectors",
)


@dataclass(frozen=True, kw_only=True)
class Family:
    """Models that open and score alike. An entry, "module:name", is imported on first use."""

    opener: str  # (Model) -> the object that answers for it
    scorer: str  # (Model, Source | None) -> Report; None means the data that it was trained on
    kept: int = 26  # opened models: a whole timeline, unless one can take gigabytes


@dataclass(frozen=True, kw_only=True)
class Lab(Family):
    """A family that can be trained here."""

    name: str
    summary: str
    example: str  # a `nlplab train` command for --help
    settings: type[Any]
    reader: str  # (settings) -> Reader, for the intake
    trainer: str  # (Job) -> Trainer
    starter: str  # the usual one: runs/starters.py finds its sibling for another script
    datasets: tuple[str, ...]  # catalogue names that suit it, the usual one first
    unit: str  # what throughput counts
    exports: Mapping[str, str] = field(default_factory=dict)  # format: (Model, Path) -> None
    whole: str | None = None  # (Model) -> Checkpoint, where a stored one may lean on its base
    probes: Mapping[str, str] = field(default_factory=dict)  # name: (Probing) -> dict of scores
    # Names a model that is no run, such as a file of vectors, or returns None.
    foreign: Callable[[str], "Model | None"] | None = None
    # Whether it opens and scores the published model that has this config.json.
    serves: Callable[[Mapping[str, Any]], object] | None = None
    served: Family | None = None  # for those, if it is not as for its own


# The published models that no lab serves. Those that fill in masks are scored as ours are.
PUBLISHED = Family(
    opener="nlplab.engine.encoders.answers:OpenPublished",
    scorer="nlplab.engine.labs.bert.scoring:score",
    kept=2,
)


def entry(path: str) -> Any:
    return resolve_name(path)


def find_lab(name: str) -> Lab:
    if name not in LABS:
        message = _("No lab is called {name}. There are: {labs}.")
        raise InputError(message.format(name=quoted(name), labs=join_list(LABS)))
    lab: Lab = entry(f"{__name__}.{name}.lab:LAB")
    return lab


def all_labs() -> dict[str, Lab]:
    return {name: find_lab(name) for name in LABS}
