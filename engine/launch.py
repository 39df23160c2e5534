"""Starting, resuming and forking runs."""

import itertools
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from nlplab.engine.data.sources import DEMO, Source
from nlplab.engine.errors import InputError, RunError, quoted
from nlplab.engine.files import reason
from nlplab.engine.labs import find_lab
from nlplab.engine.machine import default_threads, runs_folder
from nlplab.engine.messages import _, join_list, join_sentences
from nlplab.engine.processes import detach
from nlplab.engine.runs.config import DEFAULT_SECONDS, DEVICES, Budget, Config
from nlplab.engine.runs.data import copy_record
from nlplab.engine.runs.events import History
from nlplab.engine.runs.models import Model, starter_names
from nlplab.engine.runs.run import Run, State, Status, is_run_name, list_runs
from nlplab.engine.runs.undo import Undo, take_refusal
from nlplab.engine.settings import build, describe, parse_values, stored
from nlplab.engine.stand_ins import STAND_INS, listed

NO_BUDGET = Budget()
WATCHERS_LOOK_WITHIN = 5  # seconds


def configure(
    lab: str,
    settings: Mapping[str, object],
    data: str = DEMO,
    encoding: str = "utf-8",
    budget: Budget = NO_BUDGET,
    seed: int = 0,
    threads: int | None = None,
    device: str = "auto",
) -> Config:
    """Check what the user asked for, and fill in the defaults."""
    if device not in DEVICES:
        message = _("--device is one of {devices}, not {device}.")
        raise InputError(message.format(devices=join_list(DEVICES), device=quoted(device)))
    if threads is not None and not 1 <= threads <= 256:
        raise InputError(_("--threads goes from 1 to 256."))
    if not 0 <= seed < 2**32:
        raise InputError(_("--seed goes from 0 to {most:,}.", most=2**32 - 1))
    values = stored(build(find_lab(lab).settings, settings))
    source = Source.named(data, encoding)
    threads = threads or default_threads()
    return Config(lab, values, source.spec, source.encoding, budget, seed, threads, device)


def start(config: Config, name: str | None = None) -> Run:
    run = create(config, _names(name, config.lab))
    _spawn(run)
    return run


def resume(run: Run, budget: Budget = NO_BUDGET) -> None:
    """Go on with a paused, stopped or interrupted run. A new budget restarts the schedule."""
    run.refuse_if_tracked(_("to go on, run that program again"))
    status, config = run.status(), run.config()
    if status.state.alive:
        if budget.given:
            message = _("{run} is {state}. Stop it before giving a new budget.")
            raise InputError(message.format(run=run.name, state=_(status.state)))
        if not run.pause_flag.exists():
            raise InputError(_("{run} is already running.", run=run.name))
        run.pause_flag.unlink(missing_ok=True)
        return
    if status.state is State.FINISHED and not budget.given:
        raise InputError(
            _("{run} has finished. Give --seconds or --steps to train it further.", run=run.name)
        )
    if status.state is State.FINISHED and not run.resume_path.exists():
        raise InputError(
            _("{run} was exported without its optimiser. Use `nlplab runs fork`.", run=run.name)
        )
    if (run.folder / "checkpoints").is_symlink():
        raise InputError(
            _("{run} links its checkpoints to another folder. Fork it instead.", run=run.name)
        )
    _require_own_code(run.name, config)
    config.source.check()  # fails now, not in the worker, if the data has moved
    if budget.given and run.resume_path.exists():
        from nlplab.engine.checkpoint import Checkpoint

        saved = Checkpoint.read(run.resume_path)
        budget = replace(budget, from_step=saved.step, from_seconds=saved.seconds)
    Undo.leave(run, status)
    if budget.given:
        replace(config, budget=budget).write(run.config_path)
    (run.folder / "checkpoints").mkdir(exist_ok=True)
    run.pause_flag.unlink(missing_ok=True)
    run.stop_flag.unlink(missing_ok=True)
    run.write_status(replace(status, state=State.STARTING, message=""))
    _spawn(run)


def pause_or_resume(run: Run) -> None:
    if run.status().state.alive and not run.pause_flag.exists():
        run.pause()
    else:
        resume(run)


def fork(
    model: Model, changes: Mapping[str, object], budget: Budget = NO_BUDGET, name: str | None = None
) -> Run:
    """Go on from a checkpoint with other settings. The fork gets its own copy of all it needs.

    Without a new budget it follows the parent's schedule from that point on.
    """
    parent, config = model.run, model.run.config()
    kind = find_lab(config.lab).settings
    values = parse_values(kind, changes)
    for setting in (describe(kind)[key] for key in values):
        changed = values[setting.name] != config.settings.get(setting.name)
        if changed and setting.shape:
            message = _(
                "{option} changes the model's shape or starting point, so the weights of {model} "
                "would not fit. Train a new run instead."
            )
            raise InputError(message.format(option=setting.option, model=model.label))
        if changed and setting.length:
            message = _("{option} sets the length of a new run. Give a fork --steps or --seconds.")
            raise InputError(message.format(option=setting.option))
    _require_own_code(parent.name, config)
    config.source.check()
    checkpoint = model.load()
    if not budget.given and 0 <= config.budget.progress(checkpoint.step, checkpoint.seconds) < 1:
        budget = config.budget
    else:
        budget = budget if budget.given else Budget(seconds=DEFAULT_SECONDS)
        budget = replace(budget, from_step=checkpoint.step, from_seconds=checkpoint.seconds)
    settings = stored(build(kind, config.settings | values))

    def inherit(run: Run) -> None:
        History(parent.events_path).write(run.events_path, up_to=checkpoint.step)
        checkpoint.write(run.checkpoint_path(checkpoint.step))
        checkpoint.write(run.resume_path)
        copy_record(parent, run)

    forked = replace(config, settings=settings, budget=budget, parent=model.label)
    run = create(forked, _names(name, f"{parent.name[:48]}-fork"), inherit)
    _spawn(run)
    return run


def wait(run: Run, until: Callable[[Status], bool] = lambda _: False) -> Status:
    """Block until the worker has ended, or until its status passes the test."""
    while (status := run.status()).state.alive and not until(status):
        time.sleep(0.05)
    return status


def raise_if_failed(run: Run, status: Status) -> None:
    """A run or fork that was refused before its first step is removed, which frees its name."""
    if not status.state.alive and (refusal := take_refusal(run)):
        raise InputError(_("{refusal} {run} is as it was.", refusal=refusal, run=run.name))
    if status.state is State.REFUSED:
        _remove_refused(run, status)
        raise InputError(status.message)
    if status.state in (State.FAILED, State.DIVERGED):
        raise RunError(status.message)
    if status.state is State.INTERRUPTED:
        if not run.folder.exists():
            raise RunError(_("{run} was removed.", run=run.name))
        if run.config().tracked:
            raise RunError(
                _("{run} was interrupted: its program was killed, or cannot write.", run=run.name)
            )
        advice = _(
            "{run} was interrupted; `nlplab runs resume {run}` goes on with it.", run=run.name
        )
        raise RunError(join_sentences(status.message, advice).strip())


def take_unseen_refusals() -> list[str]:
    """Remove the runs that were refused while nobody watched, and say why each was."""
    causes = []
    for each in list_runs():
        unseen = time.time() - each.status.written > WATCHERS_LOOK_WITHIN
        if unseen and _remove_refused(each.run, each.status):
            message = _("{run} was refused, and is removed. {message}")
            causes.append(message.format(run=each.run.name, message=each.status.message))
    return causes


def _remove_refused(run: Run, status: Status) -> bool:
    is_ours = status.state is State.REFUSED and run.folder.parent == runs_folder()
    if is_ours and _has_nothing_of_its_own(run, status):
        shutil.rmtree(run.folder, ignore_errors=True)
    return is_ours and not run.folder.exists()


def _require_own_code(name: str, config: Config) -> None:
    """The file may have been mended since: the run then records both versions."""
    given = {each.credit.function for each in STAND_INS}
    if missing := [each for each in config.own_code if each.function not in given]:
        message = _(
            "{name} was trained with {functions}, and no code is ever run from a run. To go on, it "
            "needs --with {file} again."
        )
        raise InputError(
            message.format(name=name, functions=listed(missing), file=missing[-1].file)
        )


def _has_nothing_of_its_own(run: Run, status: Status) -> bool:
    trained = [step for step in run.checkpoints() if step > 0]
    return not trained or (status.step == 0 and len(trained) == 1 and bool(run.config().parent))


def _names(given: str | None, stem: str) -> Iterable[str]:
    return (f"{stem}-{n}" for n in itertools.count(1)) if given is None else [given]


def create(
    config: Config, names: Iterable[str], fill: Callable[[Run], None] = lambda _run: None
) -> Run:
    """Under the first free name. The folder is moved into place, so none is seen half made."""
    home = runs_folder()
    try:
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".new-", dir=home) as scratch:
            draft = Run(Path(scratch) / "run")
            (draft.folder / "checkpoints").mkdir(parents=True)
            replace(config, created=time.time()).write(draft.config_path)
            fill(draft)
            draft.write_status(Status(State.STARTING))
            for name in names:
                if not is_run_name(name):
                    message = _(
                        "{name} cannot name a run: use up to 60 letters, digits, spaces and . _ + "
                        "= -"
                    )
                    raise InputError(message.format(name=quoted(name)))
                if name not in starter_names() and _claim(draft.folder, home / name):
                    return Run(home / name)
    except OSError as error:
        message = _("Cannot write to {home}: {reason}. NLPLAB_HOME moves the runs elsewhere.")
        raise RunError(message.format(home=home, reason=reason(error))) from None
    raise InputError(
        _("The name {name} is taken. Choose another with --name.", name=quoted(name, 60))
    )


def _claim(draft: Path, target: Path) -> bool:
    try:
        if not target.exists():
            draft.rename(target)  # fails, not overwrites, if another launch got there first
            return True
    except OSError:
        if not target.exists():
            raise
    return False


def _spawn(run: Run) -> None:
    own_code = [word for each in STAND_INS for word in (each.exercise, str(each.path))]
    detach("nlplab.engine.worker", [str(run.folder), *own_code], run.log_path, run.config().threads)
