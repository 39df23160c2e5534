"""The detached process that carries a trial out: ordinary runs, as many at once as fit."""

import math
import sys
import time
from functools import partial

from nlplab.engine import launch
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.experiments.design import Arm, find_design
from nlplab.engine.experiments.trial import Trial, config_of, dev_curve, existing_run, run_name
from nlplab.engine.experiments.verdict import Cell
from nlplab.engine.hub.names import HUB_LAB
from nlplab.engine.labs import entry, find_lab
from nlplab.engine.machine import usable_cores
from nlplab.engine.messages import _, join_list
from nlplab.engine.models import find_model, score_model
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.run import Listing, Run, State, Status, list_runs
from nlplab.engine.training.trainer import Probing
from nlplab.engine.worker import serve


def carry_out(trial: Trial) -> None:
    trial.job.write_status(Status(State.RUNNING))
    launched: dict[str, Run] = {}
    try:
        while trial.pending() and not trial.job.stop_flag.exists() and _advance(trial, launched):
            time.sleep(0.1)
    finally:
        alive = [run for run in launched.values() if run.status().state.alive]
        for run in alive:
            run.stop_flag.touch()
        for run in alive:
            launch.wait(run)
    trial.job.write_status(Status(State.STOPPED if trial.pending() else State.FINISHED))


def _advance(trial: Trial, launched: dict[str, Run]) -> bool:
    """Measure one cell that is ready, or else start one run. False if the user stopped an arm."""
    listings = list_runs()
    for arm, seed in trial.pending():
        if all(_is_trained(arm, each, listings) for each in _seeds_needed(trial, arm, seed)):
            trial.record(_measure(trial, arm, seed, listings))
            return True
    for listing in listings:
        if listing.run.name in launched and listing.status.state is not State.DIVERGED:
            launch.raise_if_failed(listing.run, listing.status)
            if listing.status.state is State.STOPPED:
                return False
    working = [e for e in listings if e.status.state.alive and e.status.state is not State.PAUSED]
    busy = sum(each.config.threads for each in working if each.config)
    wanted = [(arm, s) for arm, seed in trial.pending() for s in _seeds_needed(trial, arm, seed)]
    for arm, seed in wanted if busy < usable_cores() else ():
        found = existing_run(arm, seed, listings)
        if not _is_trained(arm, seed, listings) and not (found and found.status.state.alive):
            if found:
                launch.resume(found.run)
            run = found.run if found else launch.start(config_of(arm, seed), run_name(arm, seed))
            launched[run.name] = run
            break
    return True


def _seeds_needed(trial: Trial, arm: Arm, seed: int) -> list[int]:
    """A probe may also want the same arm trained with another seed: it gets the next one."""
    seeds = trial.design.seeds
    other = seeds[(seeds.index(seed) + 1) % len(seeds)] if len(seeds) > 1 else seed + 1
    return [seed, other] if arm.probe else [seed]


def _is_trained(arm: Arm, seed: int, listings: list[Listing]) -> bool:
    found = existing_run(arm, seed, listings)
    # A run that diverged is a result too: its last good checkpoint is scored.
    return bool(arm.model or (found and found.status.state in (State.FINISHED, State.DIVERGED)))


def _measure(trial: Trial, arm: Arm, seed: int, listings: list[Listing]) -> Cell:
    design, lab = trial.design, find_lab(arm.lab)
    runs = [existing_run(arm, each, listings) for each in _seeds_needed(trial, arm, seed)]
    models = [
        find_model(arm.model, arm.lab, HUB_LAB) if arm.model or not r else Model.of(r.run)
        for r in runs
    ]
    data = arm.score_on or (arm.data if arm.model else "")
    source = Source.named(data) if data else None
    if arm.probe:
        scores = entry(lab.probes[arm.probe])(
            Probing(models[0], models[1], source, seed, arm.options)
        )
    else:
        scores = score_model(models[0], source).scores
    main = arm.read or design.metrics[0]
    others = [each.metric for each in design.expectations if each.metric != design.metrics[0]]
    for metric in [main, *others]:
        if metric not in scores:
            message = _("{arm} has no score `{metric}`. It has: {scores}.")
            raise InputError(message.format(arm=arm.name, metric=metric, scores=join_list(scores)))
    scores = scores | {design.metrics[0]: scores[main]}
    finite = {name: round(float(v), 4) for name, v in scores.items() if math.isfinite(v)}
    if arm.model:
        return Cell(arm.name, seed, finite, [])
    return Cell(arm.name, seed, finite, dev_curve(models[0].run, design.curve), models[0].name)


if __name__ == "__main__":
    chosen = Trial(find_design(*sys.argv[1:]))
    serve(chosen.job, partial(carry_out, chosen))
