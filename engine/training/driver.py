"""The one training loop: budgets, pausing, evaluation, checkpoints and resuming, for every lab."""

import math
import time
from dataclasses import replace
from typing import Any

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.errors import RunError
from nlplab.engine.messages import _
from nlplab.engine.runs.config import Budget
from nlplab.engine.runs.events import DevPoint, EventWriter
from nlplab.engine.runs.run import Run, State, Status
from nlplab.engine.training.allocator import return_freed_memory
from nlplab.engine.training.trainer import Trainer

# Shares of the budget at which a checkpoint is kept: denser early, where a model changes most.
MARKS = (0.01, 0.02, 0.04, 0.08, 0.15, 0.25, 0.4, 0.55, 0.7, 0.85)
MAX_CHECKPOINTS = 24
MAX_BYTES = 1e9  # of checkpoints in one run: a very large model keeps fewer
REPORT_EVERY = 0.2  # seconds between events, and between looks at the flags
SAVE_EVERY = 60.0  # seconds of training that a crash can lose at most


class DivergenceError(RunError):
    """The numbers have stopped being finite."""


class Driver:
    def __init__(self, run: Run, trainer: Trainer, budget: Budget, events: EventWriter) -> None:
        self.run, self.trainer, self.budget, self.events = run, trainer, budget, events
        self.status = run.status()
        self.step, self.seconds = 0, 0.0
        self.unreported: dict[str, list[float]] = {}
        self.items, self.items_since = 0, 0.0
        self.reported_at = self.saved_at = 0.0
        self.room = MAX_CHECKPOINTS

    @property
    def progress(self) -> float:
        return min(1.0, self.budget.progress(self.step, self.seconds))

    def train(self) -> None:
        self.begin()
        marks = [mark for mark in MARKS if mark > self.progress]
        first_step = self.step + 1
        while self.progress < 1:
            if self.seconds - self.reported_at >= REPORT_EVERY or self.step == first_step:
                self.report(State.RUNNING)
                if not self.may_go_on():
                    self.save(keep=True, last=True)
                    self.evaluate()
                    self.report(State.STOPPED)
                    return
            self.take_step()
            if marks and marks[0] <= self.progress < 1:
                marks.pop(0)  # one a step, so that a very short run gets its ten as well
                if (len(marks) + 1) % math.ceil((len(MARKS) + 2) / self.room) == 0:
                    self.save(keep=True)  # first: a failed evaluation must not cost the training
                self.evaluate()
            if self.seconds - self.saved_at >= SAVE_EVERY:
                self.save()
        self.save(keep=True, last=True)
        self.evaluate(final=True)
        self.report(State.FINISHED)

    def begin(self) -> None:
        """Start afresh, or from the state that an earlier worker saved."""
        if self.run.resume_path.exists():
            saved = Checkpoint.read(self.run.resume_path)
            self.trainer.load(saved)
            self.step, self.seconds = saved.step, saved.seconds
        self.reported_at = self.saved_at = self.items_since = self.seconds
        self.events.write("start", step=self.step)
        for step in self.run.checkpoints():
            if step > self.step:
                self.run.checkpoint_path(step).unlink()
        halved_size = sum(array.nbytes for array in self.trainer.save().weights.values()) / 2
        self.room = max(3, min(MAX_CHECKPOINTS, int(MAX_BYTES / (halved_size + 1)) - 1))
        if self.step == 0:
            self.save(keep=True)
            self.evaluate()
        self.report(State.RUNNING)

    def take_step(self) -> None:
        started = time.perf_counter()
        result = self.trainer.step(self.step, self.progress)
        self.seconds += time.perf_counter() - started
        self.step += 1
        self.items += result.items
        for name, value in result.values.items():
            self.unreported.setdefault(name, []).append(float(f"{value:.4g}"))
        if not math.isfinite(result.values["loss"]):
            raise self.divergence(_("The loss became {loss}", loss=result.values["loss"]))

    def divergence(self, what: str) -> DivergenceError:
        self.report(State.RUNNING)
        good = max(self.run.checkpoints(), default=0)
        message = _(
            "{what} at step {step:,}. Train again with a lower learning rate. The last good "
            "checkpoint, step {good:,}, is kept."
        )
        return DivergenceError(message.format(what=what, step=self.step, good=good))

    def may_go_on(self) -> bool:
        """Wait out a pause. False if the run is to stop."""
        if self.run.pause_flag.exists():
            self.save()
            self.report(State.PAUSED)
            while self.run.pause_flag.exists() and not self.must_stop():
                time.sleep(0.1)
            self.report(State.RUNNING)
        return not self.must_stop()

    def must_stop(self) -> bool:
        return self.run.stop_flag.exists()

    def save(self, keep: bool = False, last: bool = False) -> None:
        """Write what a resume needs. With `keep`, the weights also join the run's checkpoints."""
        return_freed_memory()
        checkpoint = replace(self.trainer.save(), step=self.step, seconds=self.seconds)
        if not checkpoint.is_finite():
            raise self.divergence(_("The weights overflowed"))
        self.report(State.RUNNING)
        self.events.sync()  # the curve on disk must reach every step that can be resumed from
        if keep:
            kept = replace(checkpoint, optimiser={}) if last else checkpoint.halved()
            kept.write(self.run.checkpoint_path(self.step))
            for step in surplus(self.run.checkpoints(), self.room):
                self.run.checkpoint_path(step).unlink()
        if self.step:
            checkpoint.write(self.run.resume_path)
        self.saved_at = self.seconds

    def evaluate(self, final: bool = False) -> None:
        self.report(State.RUNNING, message=_("scoring on dev"))
        return_freed_memory()  # scoring and training each ask for blocks of their own sizes
        found = self.trainer.evaluate(final)
        return_freed_memory()
        scores = {name: round(float(score), 4) for name, score in found.items()}
        self.events.write_dev(DevPoint(self.step, round(self.seconds, 3), scores, found.sample))
        finite = {name: score for name, score in scores.items() if math.isfinite(score)}
        self.report(State.RUNNING, scores=finite, sample=found.sample)

    def report(self, state: State, **changes: Any) -> None:
        if self.unreported:
            seconds = round(self.seconds, 3)
            self.events.write("steps", step=self.step, seconds=seconds, values=self.unreported)
            self.unreported = {}
        self.reported_at = self.seconds
        spent = self.seconds - self.budget.from_seconds
        self.status = Status(
            state,
            self.step,
            self.seconds,
            self.progress,
            seconds_left=spent * (1 / self.progress - 1) if self.progress else 0.0,
            speed=self.items / (self.seconds - self.items_since) if self.items else 0.0,
            scores=self.status.scores,
            sample=self.status.sample,
        )
        self.status = replace(self.status, **changes)
        self.run.write_status(self.status)


def surplus(steps: list[int], room: int) -> list[int]:
    """The checkpoints to drop from a much-resumed run: those whose neighbours are closest."""
    kept = list(steps)
    while len(kept) > room:
        inner = range(1, len(kept) - 1)
        del kept[min(inner, key=lambda i: math.sqrt(kept[i + 1]) - math.sqrt(kept[i - 1]))]
    return [step for step in steps if step not in kept]
