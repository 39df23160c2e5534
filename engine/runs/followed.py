"""Runs as they are followed and compared: config, status and curves, read together."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from nlplab.engine.errors import InputError
from nlplab.engine.runs.config import Config
from nlplab.engine.runs.events import History
from nlplab.engine.runs.run import Run, Status
from nlplab.engine.stand_ins import listed


@dataclass
class Followed:
    """A run, and what was last read of it."""

    run: Run
    config: Config
    history: History
    status: Status
    checkpoints: list[int]
    size: int

    @classmethod
    def open(cls, run: Run, gradually: bool = False) -> "Followed":
        status = run.status()  # first: the curves then reach at least this far
        history = History(run.events_path, gradually)
        return cls(run, run.config(), history, status, run.checkpoints(), run.size())

    def refresh(self) -> bool:
        """True if anything changed."""
        before, self.status = self.status, self.run.status()
        notes = len(self.history.notes)
        if not self.history.refresh() and before == self.status:
            return False
        if len(self.history.notes) > notes:  # one may say that a learner's code has joined in
            with suppress(InputError):  # removed just now
                self.config = self.run.config()
        checkpoints = self.run.checkpoints()
        if checkpoints != self.checkpoints or self.status.scores != before.scores:
            self.checkpoints, self.size = checkpoints, self.run.size()
        return True

    def choices(self) -> dict[str, object]:
        """Everything that was chosen for it."""
        config = self.config
        if config.tracked:
            return {"lab": config.lab, "program": config.source.label, **config.settings}
        chosen = {"lab": config.lab, "data": config.source.label, "budget": str(config.budget)}
        forked = {"forked from": config.parent} if config.parent else {}
        own = {"own code": listed(config.own_code)} if config.own_code else {}
        return {**forked, **own, **chosen, "seed": config.seed, **config.settings}


def differences(runs: Sequence[Followed]) -> dict[str, list[object]]:
    """The choices on which the runs do not all agree, each run's value in turn."""
    choices = [run.choices() for run in runs]
    keys = dict.fromkeys(key for each in choices for key in each)
    values = {key: [each.get(key) for each in choices] for key in keys}
    return {key: row for key, row in values.items() if any(value != row[0] for value in row)}
