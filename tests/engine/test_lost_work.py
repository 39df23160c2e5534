"""Refusals, shutdowns, failing locks and hostile files cost no run."""

import errno
import os
import shutil
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from nlplab.engine import launch, worker
from nlplab.engine.errors import InputError
from nlplab.engine.experiments.design import find_design
from nlplab.engine.experiments.trial import Trial
from nlplab.engine.machine import runs_folder
from nlplab.engine.runs.config import Budget
from nlplab.engine.runs.events import History
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.run import Run, State, Status, list_runs

DEEP = "[" * 100_000 + "]" * 100_000
ENDLESS = """
claim = "c"
lab = "images"
metric = "accuracy"
smallest_effect = 1
expect = ["a > b"]
seeds = [1]
steps = 100_000_000
[arms.a.settings]
hidden = 4
[arms.b.settings]
hidden = 5
"""


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "xor.csv"
    path.write_text("a,b,label\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n")
    return path


def start(table, steps):
    return launch.start(launch.configure("images", {}, str(table), budget=Budget(steps=steps)))


def shut_down(pattern):
    """As systemd does, to the processes whose command line holds this test's own folder."""
    for pid in map(int, subprocess.check_output(["pgrep", "-f", pattern]).split()):
        os.kill(pid, signal.SIGTERM)
        os.kill(pid, signal.SIGHUP)


def contents(run):
    files = (path for path in run.folder.rglob("*") if path.is_file())
    return {p: p.read_bytes() for p in files if p.name not in ("status.json", "worker.log")}


def test_a_refused_resume_changes_nothing_and_a_refused_fork_is_removed(table, monkeypatch):
    run = start(table, steps=5)
    status, good = launch.wait(run), table.read_text()
    before = contents(run)
    table.write_text("a,b,label\n")

    launch.resume(run, Budget(steps=7))
    with pytest.raises(InputError, match="is as it was"):
        launch.raise_if_failed(run, launch.wait(run))
    assert replace(run.status(), written=0) == replace(status, written=0)
    assert contents(run) == before

    fork = launch.fork(Model.of(run), {})
    with pytest.raises(InputError):
        launch.raise_if_failed(fork, launch.wait(fork))
    assert [(each.run, each.status.state) for each in list_runs()] == [(run, State.FINISHED)]

    launch.wait(unwatched := launch.fork(Model.of(run), {}))
    assert launch.take_unseen_refusals() == []  # a watcher may be about to look
    monkeypatch.setattr(launch, "WATCHERS_LOOK_WITHIN", 0)
    [cause] = launch.take_unseen_refusals()
    assert cause.startswith(f"{unwatched.name} was refused") and "no row" in cause
    assert [each.run for each in list_runs()] == [run]

    table.write_text(good)
    launch.resume(run, Budget(steps=7))
    assert launch.wait(run).step == 12


@pytest.mark.parametrize("moment", [State.STARTING, State.LOADING, State.RUNNING])
def test_a_shutdown_saves_whenever_it_comes(table, moment):
    run = start(table, steps=10**9)
    order = [State.STARTING, State.LOADING, State.RUNNING]
    launch.wait(run, until=lambda status: status.state in order[order.index(moment) :])
    shut_down(f"engine.worker {run.folder}$")
    status = launch.wait(run)
    assert status.state is State.STOPPED
    assert Model.of(run).step == status.step == History(run.events_path).steps > 0


def test_a_shutdown_saves_an_experiment_and_its_runs(tmp_path):
    (tmp_path / "endless.toml").write_text(ENDLESS)
    trial = Trial(find_design(str(tmp_path / "endless.toml")))
    trial.start()
    launch.wait(trial.job, until=lambda _: any(each.status.step for each in list_runs()))
    shut_down(f"nlplab.engine.* {tmp_path}/")
    assert launch.wait(trial.job).state is State.STOPPED
    assert {each.status.state for each in list_runs()} == {State.STOPPED}
    assert all(Model.of(each.run).step == each.status.step for each in list_runs())


@pytest.fixture
def unstarted(table, monkeypatch):
    monkeypatch.setattr(launch, "_spawn", lambda run: None)
    yield start(table, steps=1)
    shutil.rmtree(runs_folder())  # or the clean-up would wait for workers that never come


def test_a_lock_that_fails_is_reported(unstarted, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", no_locks)
    monkeypatch.setattr(worker, "on_shutdown", lambda react: None)
    worker.serve(unstarted, lambda: pytest.fail("worked without the lock"))
    with pytest.raises(InputError, match=r"Cannot lock .*NLPLAB_HOME"):
        launch.raise_if_failed(unstarted, unstarted.status())


def test_a_reader_that_never_lets_go_costs_progress_reports_only(unstarted, monkeypatch):
    def held_open(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    with monkeypatch.context() as windows:
        windows.setattr("os.replace", held_open)
        windows.setattr("nlplab.engine.files.REPLACE_PAUSES", (0,))
        unstarted.write_status(Status(State.RUNNING))
        with pytest.raises(PermissionError):
            unstarted.write_status(Status(State.FINISHED))
    assert unstarted.status().state is State.STARTING


@pytest.mark.parametrize(
    "text",
    [f"a = {DEEP}", "a = " + "{b=" * 5000, "a." * 200_000 + "a = 1", "[" + '"a".' * 9000 + "a]"],
    ids=["arrays", "tables", "key", "heading"],
)
def test_deeply_nested_toml_is_refused(tmp_path, text):
    (tmp_path / "deep.toml").write_text(text)
    with pytest.raises(InputError, match="nested too deeply"):
        find_design(str(tmp_path / "deep.toml"))


def test_deeply_nested_json_damages_only_its_own_run(unstarted):
    for name in ("config.json", "status.json", "events.jsonl"):
        copy = shutil.copytree(unstarted.folder, unstarted.folder.with_name(Path(name).stem))
        (copy / name).write_text(DEEP + "\n")
    states = {each.run.name: each.status.state for each in list_runs()}
    assert (states["config"], states["status"]) == (State.DAMAGED, State.INTERRUPTED)
    assert History(Run(copy).events_path).steps == 0
