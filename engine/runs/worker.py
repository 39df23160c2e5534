"""The detached process that trains one run: `python -m nlplab.engine.runs.worker FOLDER`."""

import signal
import sys
import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from filelock import Timeout

from nlplab.engine.errors import InputError, RunError
from nlplab.engine.files import reason
from nlplab.engine.labs import entry, find_lab
from nlplab.engine.runs.events import EventWriter
from nlplab.engine.runs.run import Run, State
from nlplab.engine.settings import build
from nlplab.engine.training.trainer import Job, Trainer


def work(run: Run) -> None:
    def announce(state: State, message: str) -> None:
        run.write_status(replace(run.status(), state=state, message=message))

    def end(state: State, message: str) -> None:
        with suppress(OSError):  # unwritten, the free lock still shows the run as interrupted
            announce(state, message)

    try:
        announce(State.LOADING, "starting")
        from nlplab.engine.training.driver import Driver

        config = run.config()
        lab = find_lab(config.lab)
        events = EventWriter(run.events_path)
        job = Job(
            build(lab.settings, config.settings),
            config.source,
            config.seed,
            config.device,
            doing=lambda text: announce(State.LOADING, text),
            note=lambda text: events.write("note", text=text),
        )
        job.doing("loading libraries")
        trainer: Trainer = entry(lab.trainer)(job)
        if not config.budget.given and trainer.planned_steps is not None:
            config = replace(config, budget=replace(config.budget, steps=trainer.planned_steps))
            config.write(run.config_path)
        driver = Driver(run, trainer, config.budget, events)
        # A shutdown sends SIGTERM: stop and save.
        signal.signal(signal.SIGTERM, lambda *_: setattr(driver, "stop_requested", True))
        driver.train()
    except InputError as error:
        end(State.REFUSED, str(error))
    except RunError as error:
        end(State.FAILED, str(error))
    except OSError as error:
        end(State.INTERRUPTED, f"Cannot write to {run.folder}: {reason(error)}.")
    except Exception as error:
        traceback.print_exc()
        end(State.FAILED, f"{type(error).__name__}: {error}. The details are in {run.log_path}.")


def main() -> None:
    run = Run(Path(sys.argv[1]))
    # Viewers take the lock for an instant. If it stays taken, the run has a worker already.
    with suppress(Timeout), run.lock().acquire(timeout=3, poll_interval=0.01):
        work(run)


if __name__ == "__main__":
    main()
