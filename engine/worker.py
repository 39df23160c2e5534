"""The detached process that trains one run: `python -m nlplab.engine.worker FOLDER`.

After FOLDER may come EXERCISE FILE, for each function of a learner's that is to stand in.
"""

import gc
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from filelock import Timeout

from nlplab.engine.errors import InputError, RunError
from nlplab.engine.files import reason
from nlplab.engine.labs import entry, find_lab
from nlplab.engine.messages import _
from nlplab.engine.processes import on_shutdown
from nlplab.engine.runs.events import EventWriter
from nlplab.engine.runs.run import Run, State
from nlplab.engine.runs.undo import Undo
from nlplab.engine.settings import build
from nlplab.engine.stand_ins import StandIn
from nlplab.engine.training.trainer import Job, build_trainer


def announce(run: Run, state: State, message: str) -> None:
    run.write_status(replace(run.stored_status(), state=state, message=message))


def train(run: Run) -> None:
    doing = partial(announce, run, State.LOADING)
    doing(_("loading libraries"))
    gc.disable()  # imports and readers make millions of objects that stay
    from nlplab.engine.checkpoint import Checkpoint
    from nlplab.engine.training.driver import DivergenceError, Driver

    config, events = run.config(), EventWriter(run.events_path)
    lab = find_lab(config.lab)
    job = Job(
        build(lab.settings, config.settings),
        config.source,
        config.seed,
        config.device,
        doing,
        note=lambda text: events.write("note", text=text),
        checkpoint=Checkpoint.read(run.resume_path) if run.resume_path.exists() else None,
        run=run,
    )
    trainer = build_trainer(entry(lab.trainer), job)
    config = replace(run.config(), settings=config.settings | job.settled)
    del job  # and with it a second copy of the weights
    gc.freeze()
    gc.enable()
    if not config.budget.given and trainer.planned_steps is not None:
        config = replace(config, budget=replace(config.budget, steps=trainer.planned_steps))
    if config != run.config():
        config.write(run.config_path)
    try:
        Driver(run, trainer, config.budget, events).train()
    except DivergenceError as error:
        announce(run, State.DIVERGED, str(error))


def train_with(run: Run, answers: list[str]) -> None:
    from nlplab.engine.exercises.own_code import running, stand_in

    def record(used: StandIn) -> None:
        config = run.config()
        if used.credit not in config.own_code:
            replace(config, own_code=(*config.own_code, used.credit)).write(run.config_path)
            EventWriter(run.events_path).write(
                "note", text=_("Trained with {credit}.", credit=used.credit)
            )

    announce(run, State.LOADING, _("loading your code"))
    pairs = zip(answers[::2], map(Path, answers[1::2]), strict=True)
    with running([stand_in(*pair) for pair in pairs], record):
        train(run)


def serve(run: Run, work: Callable[[], None]) -> None:
    """Do `work` under the folder's lock, and leave any failure in its status."""
    on_shutdown(partial(_ask_to_stop, run))
    undo, lock = Undo.take(run), run.lock()
    try:
        lock.acquire(timeout=3, poll_interval=0.01)  # viewers take it for an instant
    except (OSError, NotImplementedError) as error:
        if run.stored_status().state is State.STARTING:  # or else the folder has a worker already
            cause = _("it stays taken") if isinstance(error, Timeout) else reason(error)
            message = _(
                "Cannot lock {folder}: {cause}. On a network drive, set NLPLAB_HOME to a folder on "
                "a local disk."
            )
            _end(run, undo, State.REFUSED, message.format(folder=run.folder, cause=cause))
        return
    try:
        work()
    except Exception as error:
        _end(run, undo, *_diagnose(run, error))
    finally:
        lock.release()


def _ask_to_stop(run: Run) -> None:
    """As `runs stop` does: whatever the worker is busy with, it finishes that and then saves."""
    with suppress(OSError):
        run.stop_flag.touch()


def _diagnose(run: Run, error: Exception) -> tuple[State, str]:
    if isinstance(error, InputError) and run.stored_status().step == 0:
        return State.REFUSED, str(error)
    if isinstance(error, InputError | RunError):
        return State.FAILED, str(error)
    if isinstance(error, OSError):
        return State.INTERRUPTED, _(
            "Cannot write to {folder}: {reason}.", folder=run.folder, reason=reason(error)
        )
    traceback.print_exception(error)
    if isinstance(error, MemoryError) or "can't allocate memory" in str(error):  # torch's words
        return State.FAILED, _("The memory ran out. Choose a smaller model or batch.")
    message = _("{kind}: {error}. The details are in {log}.")
    return (State.FAILED, message.format(kind=type(error).__name__, error=error, log=run.log_path))


def _end(run: Run, undo: Undo | None, state: State, message: str) -> None:
    with suppress(OSError):  # unwritten, the free lock still shows the run as interrupted
        if undo and run.stored_status().state in (State.STARTING, State.LOADING):
            undo.apply(run, message)
        else:
            announce(run, state, message)


if __name__ == "__main__":
    chosen, own_code = Run(Path(sys.argv[1])), sys.argv[2:]
    serve(chosen, partial(train_with, chosen, own_code) if own_code else partial(train, chosen))
