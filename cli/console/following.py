"""Following a run from the command line: a live picture on a terminal, lines in a pipe."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from nlplab.console.streams import print_json, print_text, say
from nlplab.engine.launch import raise_if_failed, wait
from nlplab.engine.messages import _
from nlplab.engine.runs.config import Config
from nlplab.engine.runs.events import DevPoint, History
from nlplab.engine.runs.run import Run, State, Status
from nlplab.engine.stand_ins import STAND_INS
from nlplab.tui.render.text import logged_line, sample_note, scores_line

Show = Callable[[Status, History], None]
LINE_EVERY = 5.0  # seconds, for a tracked loop, which may have no dev scores to report


def summary(run: Run, config: Config | None, status: Status) -> dict[str, Any]:
    return {
        "name": run.name,
        "lab": config and config.lab,
        "data": config and config.data,
        "synthetic": bool(config and config.source.synthetic),
        "state": status.state,
        "step": status.step,
        "seconds": round(status.seconds, 3),
        "progress": round(status.progress, 4),
        "scores": status.scores,
        "sample": status.sample and status.sample._asdict(),
        "message": status.message,
        "own_code": config.own_code if config else (),
        "folder": str(run.folder),
    }


def follow(run: Run, as_json: bool, detach: bool = False, owner: bool = True) -> None:
    """Watch until the run ends. Ctrl-C stops the run if we are its `owner`, or else just leaves."""
    config = run.config()
    if detach:
        status = wait(run, until=lambda now: now.state not in (State.STARTING, State.LOADING))
    else:
        status = _watch(run, config, owner)
    raise_if_failed(run, status)
    config = run.config()  # in which the worker has noted whose code it used
    for each in STAND_INS:
        each.used = each.credit in config.own_code
    if status.state.alive:
        message = _("{name} goes on in the background. `nlplab runs attach {name}` watches it.")
        say(message.format(name=run.name))
    elif status.state is State.STOPPED and not config.tracked:
        say(_("Stopped and saved. `nlplab runs resume {name}` goes on from here.", name=run.name))
    if as_json:
        print_json(summary(run, config, status))
    elif status.state.alive:
        print_text(f"{run.name}\n")
    elif config.tracked:
        numbers = logged_line(History(run.events_path).last_logged(), status.scores)
        _print_ending(run, status, numbers)
    else:
        scores = _(
            "dev on {data}: {scores}", data=config.source.label, scores=scores_line(status.scores)
        )
        _print_ending(run, status, scores + sample_note(status.sample))


def _print_ending(run: Run, status: Status, numbers: str) -> None:
    message = _("{name} {state} at step {step:,}; {numbers}")
    ending = message.format(name=run.name, state=_(status.state), step=status.step, numbers=numbers)
    print_text(f"{ending}\n")


@contextmanager
def counting_interrupts() -> Iterator[list[int]]:
    """Ctrl-C is noted in the list, not raised: it must not land in the middle of a write."""
    presses: list[int] = []
    previous = signal.signal(signal.SIGINT, lambda number, _: presses.append(number))
    try:
        yield presses
    finally:
        signal.signal(signal.SIGINT, previous)


def _watch(run: Run, config: Config, owner: bool) -> Status:
    history, display = History(run.events_path), _live if sys.stderr.isatty() else _lines
    with counting_interrupts() as presses, display(run, config) as show:
        while True:
            status = run.status()
            history.refresh()
            show(status, history)
            if not status.state.alive or len(presses) > (1 if owner else 0):
                return status
            if presses:
                run.stop_flag.touch()
            time.sleep(0.2)


@contextmanager
def _live(run: Run, config: Config) -> Iterator[Show]:
    from rich.live import Live

    from nlplab.tui.render.progress import training_view
    from nlplab.tui.render.theme import terminal_console

    drawn: Status | None = None

    def show(status: Status, history: History) -> None:
        nonlocal drawn
        if status != drawn:
            height = max(4, min(12, live.console.height - 8))
            live.update(training_view(run.name, config, status, history, height), refresh=True)
        drawn = status

    with Live(console=terminal_console(stderr=True), auto_refresh=False) as live:
        yield show


def _dev_line(point: DevPoint) -> str:
    line = _("step {step:>7,}  {seconds:6.1f} s  dev {scores}")
    scores = scores_line(point.scores) + sample_note(point.sample)
    return line.format(step=point.step, seconds=point.seconds, scores=scores)


@contextmanager
def _lines(run: Run, config: Config) -> Iterator[Show]:
    said: set[str] = set()
    next_line_at = 0.0

    def show(status: Status, history: History) -> None:
        nonlocal next_line_at
        lines = [
            _("{name}: {lab} on {data}", name=run.name, lab=config.lab, data=config.source.label),
            *history.notes,
        ]
        if status.state is State.LOADING:
            lines.append(status.message)
        if status.state is State.PAUSED:
            lines.append(_("paused at step {step:,}", step=status.step))
        lines += map(_dev_line, history.dev)
        if history.places and status.seconds >= next_line_at:
            next_line_at = status.seconds + LINE_EVERY
            numbers = logged_line(history.last_logged(), {})
            message = _("step {step:>7,}  {seconds:6.1f} s  {numbers}")
            lines.append(message.format(step=status.step, seconds=status.seconds, numbers=numbers))
        for line in lines:
            if line not in said:
                said.add(line)
                say(line)

    yield show
