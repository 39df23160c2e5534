"""A model that is stored as a run: one of the user's, at any checkpoint, or a starter."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from nlplab.assets import ASSETS
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.machine import runs_folder
from nlplab.engine.messages import _, join_list
from nlplab.engine.runs.run import Run, find_run
from nlplab.engine.settings import build
from nlplab.engine.stand_ins import Credit

if TYPE_CHECKING:
    from nlplab.engine.checkpoint import Checkpoint

S = TypeVar("S")
P = ParamSpec("P")
AboutModel = Callable[Concatenate["Model", P], S]
STARTERS = ASSETS / "models"  # each is an ordinary run folder, cut down to its last weights


@dataclass(frozen=True)
class Model:
    """A reference to weights: cheap to make, and usable as a cache key."""

    lab: str
    name: str
    folder: Path | None = None  # None for a foreign model, which its lab opens by `name`
    step: int = 0
    written: float = 0.0  # tells apart the checkpoints of a removed run and of its namesake
    note: str = ""  # for the user, when this is not exactly what they asked for
    own_code: tuple[Credit, ...] = ()  # a learner's functions that it was trained with

    @classmethod
    def of(cls, run: Run, step: int | None = None) -> "Model":
        """The checkpoint nearest to `step`, or the newest."""
        config, kept = run.config(), run.checkpoints()
        if not kept:
            run.refuse_if_tracked(_("it has no model to open, score, fork or export"))
            raise InputError(_("{run} has no checkpoint yet.", run=run.name))
        nearest = kept[-1] if step is None else min(kept, key=lambda each: abs(each - step))
        written = run.checkpoint_path(nearest).stat().st_mtime
        return cls(config.lab, run.name, run.folder, nearest, written, own_code=config.own_code)

    @property
    def run(self) -> Run:
        if self.folder is None:
            raise InputError(_("{name} was not trained here, so it has no run.", name=self.name))
        return Run(self.folder)

    @property
    def label(self) -> str:
        return f"{self.name}@{self.step}" if self.folder else self.name

    @property
    def origin(self) -> Path | str:
        """The same for all of a run's checkpoints."""
        return self.folder or self.name

    @property
    def spec(self) -> str:
        """A MODEL that names it from any folder."""
        if self.folder is None or self.is_starter:
            return self.name
        return self.label if self.folder.parent == runs_folder() else f"{self.folder}@{self.step}"

    @property
    def is_starter(self) -> bool:
        return self.folder is not None and self.folder.parent == STARTERS

    def settings(self, kind: type[S]) -> S:
        return build(kind, self.run.config().settings)

    def load(self) -> "Checkpoint":
        from nlplab.engine.checkpoint import Checkpoint

        return Checkpoint.read(self.run.checkpoint_path(self.step))


def once_per_run(kept: int) -> Callable[[AboutModel[P, S]], AboutModel[P, S]]:
    """A cache for what is the same at every checkpoint of a run, such as its data."""

    def decorate(work: AboutModel[..., S]) -> AboutModel[..., S]:
        @lru_cache(kept)
        def of_run(run: Run, _created: float, *arguments: object) -> S:
            """`_created` tells a removed run from its namesake."""
            return work(Model.of(run), *arguments)

        @wraps(work)
        def of_model(model: Model, *arguments: object) -> S:
            return of_run(model.run, model.run.config().created, *arguments)

        return of_model

    return decorate


def starter_names() -> list[str]:
    return sorted(path.parent.name for path in STARTERS.glob("*/config.json"))


def find_run_or_starter(name: str) -> Run:
    return Run(STARTERS / name) if name in starter_names() else find_run(name)


def find_stored_model(spec: str) -> Model:
    """A run, its folder, RUN@STEP or a starter."""
    at_step = re.fullmatch(r"(.+)[@＠](\d[\d,，_]{0,14})", spec)
    name, step = (at_step[1], int(re.sub("[,，_]", "", at_step[2]))) if at_step else (spec, None)
    try:
        run = find_run_or_starter(name)
    except InputError:
        message = _(
            "No model is called {name}. Name a run (`nlplab runs list`), its folder, or a "
            "starter: {starters}."
        )
        starters = join_list(starter_names())
        raise InputError(message.format(name=quoted(name, 200), starters=starters)) from None
    model = Model.of(run, step)
    if step is not None:
        return replace(
            model, note=_("Using {model}, the nearest checkpoint kept.", model=model.label)
        )
    return model
