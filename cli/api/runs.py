"""Training and scoring, and following a loop of the caller's own."""

from os import fspath
from typing import TYPE_CHECKING

from nlplab.api.arguments import Name, count, found_model, string, warn
from nlplab.engine.messages import _
from nlplab.engine.models import score_model

if TYPE_CHECKING:
    from nlplab.engine.tracking import Tracker


def train(
    lab: str,
    data: Name = "demo",
    *,
    seconds: float | None = None,
    steps: int | None = None,
    name: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
    encoding: str = "utf-8",
    **settings: object,
) -> str:
    """Train to the end, and return the run's name. An interrupt stops and saves it."""
    from nlplab.engine import launch
    from nlplab.engine.runs.config import Budget
    from nlplab.engine.runs.events import History

    # As plain numbers: NumPy's cannot be written to the run's config.json.
    steps, threads = (None if n is None else int(n) for n in (steps, threads))
    budget, seed = Budget(None if seconds is None else float(seconds), steps), int(seed)
    config = launch.configure(lab, settings, fspath(data), encoding, budget, seed, threads, device)
    run = launch.start(config, name)
    try:
        launch.raise_if_failed(run, launch.wait(run))
    except KeyboardInterrupt:
        run.stop_flag.touch()
        raise
    warn(History(run.events_path).notes)
    return run.name


def evaluate(model: Name, data: Name | None = None, encoding: str = "utf-8") -> dict[str, float]:
    """The scores of `nlplab eval`."""
    from nlplab.engine.data.sources import Source

    found = found_model(model)
    source = None if data is None else Source.named(fspath(data), encoding)
    report = score_model(found, source)
    warn(report.notes)
    if report.synthetic:
        warn([_("These scores are on synthetic data.")])
    return dict(report.scores)


def track(name: str, *, steps: int | None = None, **settings: object) -> "Tracker":
    """A run for your own loop to `log` into. `steps`, if you know them, give it a progress bar."""
    from nlplab.engine.tracking import Tracker

    tracker = Tracker(string(name), None if steps is None else count("steps", steps), settings)
    if tracker.name != name:
        warn(
            [_("The name {name} is taken, so this run is {given}.", name=name, given=tracker.name)]
        )
    return tracker
