"""A trial is an experiment being carried out at one size. Like a run, it is a folder that one
detached process writes and anyone may follow."""

import json
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from nlplab.engine import launch
from nlplab.engine.data.catalogue import DataSet, catalogue
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.experiments.design import SHIPPED, Arm, Design, experiments_folder
from nlplab.engine.experiments.verdict import Cell, Judgement, judge
from nlplab.engine.files import write_atomically
from nlplab.engine.messages import _
from nlplab.engine.processes import detach
from nlplab.engine.runs.config import Budget, Config
from nlplab.engine.runs.events import History
from nlplab.engine.runs.run import Listing, Run, State, Status, list_runs
from nlplab.engine.settings import Value

# Left to `auto`, these would differ between machines and between arms, unknown to the design.
UNLESS_STATED: dict[str, dict[str, Value]] = {
    "translator": {"precision": "float32"},
    "finetune": {"precision": "float32", "tuning": "full"},
}


@dataclass(frozen=True)
class Progress:
    status: Status
    cells: list[Cell]
    outcome: Judgement
    training: list[Listing]
    recorded: bool = False  # these are the scores that came with nlplab


def config_of(arm: Arm, seed: int) -> Config:
    budget = Budget(arm.seconds, arm.steps)
    settings = UNLESS_STATED.get(arm.lab, {}) | arm.settings
    return launch.configure(arm.lab, settings, arm.data, budget=budget, seed=seed, threads=1)


def run_name(arm: Arm, seed: int) -> str:
    """It ends in a hash of what is trained, so that arms and experiments can share a run."""
    trained = arm.lab, sorted(arm.settings.items()), arm.data, arm.steps, arm.seconds, seed
    return f"{arm.name}-s{seed}-{zlib.crc32(repr(trained).encode()):08x}"


def existing_run(arm: Arm, seed: int, listings: list[Listing]) -> Listing | None:
    ending = run_name(arm, seed).removeprefix(arm.name)
    return next((each for each in listings if each.run.name.endswith(ending)), None)


def dev_curve(run: Run, metric: str) -> list[tuple[int, float]]:
    points = History(run.events_path).dev
    return [(point.step, point.scores[metric]) for point in points if metric in point.scores]


@dataclass(frozen=True)
class Trial:
    design: Design

    @property
    def job(self) -> Run:
        """Its folder, with a run's lock, status and stop flag."""
        design = self.design
        return Run(experiments_folder() / f"{design.name}-{design.size}-{design.fingerprint}")

    @property
    def scores_path(self) -> Path:
        return self.job.folder / "scores.json"

    def measured(self, path: Path | None = None) -> list[Cell]:
        with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):  # measure again
            stored = json.loads((path or self.scores_path).read_bytes())
            if stored["fingerprint"] == self.design.fingerprint:
                return [Cell(**cell) for cell in stored["cells"]]
        return []

    def record(self, cell: Cell) -> None:
        cells = [asdict(each) for each in [*self.measured(), cell]]
        stored = {"fingerprint": self.design.fingerprint, "cells": cells}
        write_atomically(self.scores_path, json.dumps(stored).encode(), durable=True)

    def pending(self) -> list[tuple[Arm, int]]:
        """Seed by seed, so that an early look already compares every arm."""
        done = {(cell.arm, cell.seed) for cell in self.measured()}
        cells = ((arm, seed) for seed in self.design.seeds for arm in self.design.arms)
        return [(arm, seed) for arm, seed in cells if (arm.name, seed) not in done]

    def missing_data(self) -> list[DataSet]:
        """The sets that it still needs, and that are not on this machine."""
        names = {name for arm, _ in self.pending() for name in (arm.data, arm.score_on)}
        return [data for name, data in catalogue().items() if name in names and not data.find()]

    def start(self) -> None:
        """Begin, or go on from wherever it was stopped or interrupted."""
        if not self.pending() or (self.job.folder.exists() and self.job.status().state.alive):
            return
        for arm, seed in self.pending():  # fail now if data is missing, not in half an hour
            config_of(arm, seed)
            if arm.score_on:
                Source.named(arm.score_on)
        self.job.folder.mkdir(parents=True, exist_ok=True)
        self.job.stop_flag.unlink(missing_ok=True)
        self.job.write_status(Status(State.STARTING))
        arguments = [str(self.design.path), self.design.size]
        detach("nlplab.engine.experiments.queue", arguments, self.job.log_path, threads=1)

    def stop(self) -> None:
        if not self.job.folder.exists():
            raise InputError(_("{name} is not running.", name=self.design.name))
        self.job.stop()

    def recorded_progress(self) -> Progress:
        """The scores that came with nlplab, if any did."""
        design = self.design
        measured = self.measured(SHIPPED / f"{design.name}.{design.size}.json")
        cells = [cell for cell in measured if cell.seed in design.seeds]
        status = Status(State.STOPPED, progress=len(cells) / (len(design.arms) * len(design.seeds)))
        return Progress(status, cells, judge(design, cells), [], recorded=bool(cells))

    def progress(self) -> Progress:
        if not self.job.folder.exists():
            return self.recorded_progress()
        design, status = self.design, self.job.status()
        cells = [cell for cell in self.measured() if cell.seed in design.seeds]
        done, training = float(len(cells)), []
        listings = list_runs() if status.state.alive else []
        for arm, seed in self.pending():
            if found := existing_run(arm, seed, listings):
                cells.append(Cell(arm.name, seed, {}, dev_curve(found.run, design.curve)))
                done += 0.9 * found.status.progress
                if found.status.state.alive and found not in training:
                    training.append(found)
        status = replace(status, progress=done / (len(design.arms) * len(design.seeds)))
        return Progress(status, cells, judge(design, cells), training)
