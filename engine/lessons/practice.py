"""The few seconds of real training that a lesson does, where no starter has what it shows."""

import zlib

from nlplab.engine import launch
from nlplab.engine.lessons.lesson import Practice
from nlplab.engine.runs.config import Budget
from nlplab.engine.runs.run import Run, State, list_runs


def started(name: str, practice: Practice) -> Run:
    """An ordinary run, which stays in the learner's list, so that it is trained only once."""
    name = f"{name}-{zlib.crc32(repr(practice).encode()) % 0x10000:04x}"
    for listing in list_runs():
        if listing.run.name == name:
            if listing.status.state in (State.STOPPED, State.INTERRUPTED, State.PAUSED):
                launch.resume(listing.run)
            return listing.run
    budget = Budget(steps=practice.steps)
    config = launch.configure(practice.lab, practice.settings, budget=budget, device="cpu")
    return launch.start(config, name)
