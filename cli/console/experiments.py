"""Listing, following and exporting experiments from the command line."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from rich.live import Live
from rich.table import Table
from rich.text import Text

from nlplab.console.following import counting_interrupts
from nlplab.console.results import print_result
from nlplab.console.streams import print_json, print_picture, say, to_json
from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError, RunError, quoted
from nlplab.engine.experiments.design import SIZES, Design, experiment_files, find_design
from nlplab.engine.experiments.trial import Progress, Trial
from nlplab.engine.export import csv_text
from nlplab.engine.messages import _
from nlplab.engine.runs.run import State
from nlplab.tui.render.experiment import ExperimentPicture, verdict_text
from nlplab.tui.render.export import FIGURES, export_figure, figure_parts
from nlplab.tui.render.report import experiment_report
from nlplab.tui.render.text import scores_line, visible
from nlplab.tui.render.theme import terminal_console


def print_experiments(as_json: bool) -> None:
    rows: list[dict[str, Any]] = []
    table = Table(
        _("name"), _("claim"), *map(_, SIZES), box=None, header_style="muted", pad_edge=False
    )
    for column in (0, 2, 3):
        table.columns[column].no_wrap = True
    for name in experiment_files():
        try:
            trials = [Trial(find_design(name, size)) for size in SIZES]
        except InputError as error:  # one bad file hides no other
            say(str(error))
            continue
        claim = trials[0].design.claim
        verdicts = [p.outcome.verdict if p.cells else None for p in map(Trial.progress, trials)]
        rows.append({"name": name, "claim": claim, **dict(zip(SIZES, verdicts, strict=True))})
        cells = (verdict_text(verdict) if verdict else Text() for verdict in verdicts)
        table.add_row(Text(visible(name), "accent"), Text(visible(claim)), *cells)
    print_json(rows) if as_json else print_picture(table)


def result(design: Design, progress: Progress) -> dict[str, Any]:
    return {
        "name": design.name,
        "size": design.size,
        "claim": design.claim,
        "synthetic": design.synthetic,
        "complete": progress.status.progress == 1,
        "verdict": progress.outcome.verdict,
        "findings": progress.outcome.findings,
        "arms": progress.outcome.arms,
        "cells": progress.cells,
    }


def run_experiment(
    name: str, size: str, detach: bool, export: Destination | None, as_json: bool
) -> None:
    trial = Trial(design := find_design(name, size))
    trial.start()
    progress = trial.progress() if detach else _follow(trial)
    if progress.status.progress < 1:
        if progress.status.state in (State.REFUSED, State.FAILED, State.INTERRUPTED):
            kind = InputError if progress.status.state is State.REFUSED else RunError
            raise kind(progress.status.message or _("It was interrupted. Run it again to go on."))
        if progress.status.state.alive:
            message = _("{name} goes on in the background. The same command takes it up again.")
            say(message.format(name=design.name))
        else:
            say(_("{name} is stopped. The same command takes it up again.", name=design.name))
    picture = ExperimentPicture(design, progress)
    print_result(picture, result(design, progress), export, as_json)


def _follow(trial: Trial) -> Progress:
    """Ctrl-C stops it and saves; a second one leaves at once."""
    with counting_interrupts() as presses, _display(trial.design) as show:
        while (progress := trial.progress()).status.state.alive and len(presses) < 2:
            show(progress)
            if presses:
                with suppress(InputError):
                    trial.stop()
            time.sleep(0.5)
    return progress


@contextmanager
def _display(design: Design) -> Iterator[Callable[[Progress], None]]:
    if sys.stderr.isatty():
        with Live(
            console=terminal_console(stderr=True), auto_refresh=False, transient=True
        ) as live:
            yield lambda progress: live.update(ExperimentPicture(design, progress), refresh=True)
        return
    said = set()

    def show(progress: Progress) -> None:
        for cell in progress.cells:
            if cell.scores and (cell.arm, cell.seed) not in said:
                said.add((cell.arm, cell.seed))
                scores = {name: cell.scores[name] for name in design.metrics if name in cell.scores}
                message = _("{arm}, seed {seed}: {scores}")
                arm = design.arm_name(cell.arm)
                say(message.format(arm=arm, seed=cell.seed, scores=scores_line(scores)))

    yield show


def export_experiment(name: str, target: Destination, kind: str) -> None:
    """The largest size that has been run here, or failing that, the recorded result."""
    designs = [find_design(name, size) for size in reversed(SIZES)]
    found = [(d, progress) for d in designs if (progress := Trial(d).progress()).cells]
    if not found:
        raise InputError(
            _("{name} has no results yet. `nlplab experiment run {name}` makes some.", name=name)
        )
    design, progress = min(found, key=lambda pair: pair[1].recorded)
    if f".{kind}" in FIGURES:
        export_figure(figure_parts(ExperimentPicture(design, progress)), target, kind)
        return
    if kind == "html":
        text = experiment_report(ExperimentPicture(design, progress))
    elif kind == "json":
        text = to_json(result(design, progress))
    elif kind == "csv":
        # An arm's name starts with a letter or a digit, so no cell can be a formula.
        rows = [{"arm": c.arm, "seed": c.seed, **c.scores} for c in progress.cells if c.scores]
        text = csv_text(rows)
    else:
        message = _("--format for an experiment is html, png, pdf, json or csv, not {kind}.")
        raise InputError(message.format(kind=quoted(kind)))
    target.write_text(text)
