"""The detached process that trains one run: `python -m nlplab.engine.worker FOLDER`."""

import gc
import signal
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
from nlplab.engine.runs.events import EventWriter
from nlplab.engine.runs.run import Run, State
from nlplab.engine.settings import build
from nlplab.engine.training.trainer import Job, build_trainer


def announce(run: Run, state: State, message: str) -> None:
    run.write_status(replace(run.status(), state=state, message=message))


def train(run: Run) -> None:
    doing = partial(announce, run, State.LOADING)
    doing("loading libraries")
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
    config = replace(config, settings=config.settings | job.settled)
    del job  # and with it a second copy of the weights
    gc.freeze()
    gc.enable()
    if not config.budget.given and trainer.planned_steps is not None:
        config = replace(config, budget=replace(config.budget, steps=trainer.planned_steps))
    if config != run.config():
        config.write(run.config_path)
    driver = Driver(run, trainer, config.budget, events)
    # A shutdown sends SIGTERM: stop and save.
    signal.signal(signal.SIGTERM, lambda *_: setattr(driver, "stop_requested", True))
    try:
        driver.train()
    except DivergenceError as error:
        announce(run, State.DIVERGED, str(error))


def serve(run: Run, work: Callable[[], None]) -> None:
    """Do `work` under the folder's lock, and leave any failure in its status."""
    # Viewers take the lock for an instant. If it stays taken, the folder has a worker already.
    with suppress(Timeout), run.lock().acquire(timeout=3, poll_interval=0.01):
        try:
            work()
            return
        except InputError as error:
            ending = State.REFUSED, str(error)
        except RunError as error:
            ending = State.FAILED, str(error)
        except OSError as error:
            ending = State.INTERRUPTED, f"Cannot write to {run.folder}: {reason(error)}."
        except Exception as error:
            traceback.print_exc()
            cause = f"{type(error).__name__}: {error}. The details are in {run.log_path}."
            ending = State.FAILED, cause
        with suppress(OSError):  # unwritten, the free lock still shows the run as interrupted
            announce(run, *ending)


if __name__ == "__main__":
    chosen = Run(Path(sys.argv[1]))
    serve(chosen, partial(train, chosen))
