"""Runs, with real worker processes."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from nlplab.engine import launch
from nlplab.engine.errors import InputError, RunError
from nlplab.engine.machine import THREAD_VARIABLES
from nlplab.engine.models import find_model
from nlplab.engine.runs.config import Budget
from nlplab.engine.runs.events import History
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.run import State, list_runs

TINY = {"hidden": 8, "embedding": 8, "layers": 1, "batch_words": 30}
TREEBANK = Path(__file__).parents[1] / "fixtures" / "tiny.conllu"
# A signal from outside would race with the run's end.
KILLED_AT_STEP_30 = """
import os, runpy, signal
from nlplab.engine.training.driver import Driver

def take_step(driver, usual=Driver.take_step):
    return os.kill(os.getpid(), signal.SIGKILL) if driver.step == 30 else usual(driver)

Driver.take_step = take_step
runpy.run_module("nlplab.engine.worker", run_name="__main__")
"""


def start(name=None, steps=None, seconds=None, data=TREEBANK, **settings):
    config = launch.configure("parser", TINY | settings, str(data), budget=Budget(seconds, steps))
    return launch.start(config, name)


def worker_pid(run):
    found = subprocess.run(["pgrep", "-f", f"engine.worker {run.folder}$"], capture_output=True)
    return int(found.stdout)


def files_of(run):
    return {path: path.read_bytes() for path in run.folder.rglob("*") if path.is_file()}


def assert_same_weights(one, other):
    first, second = Model.of(one).load().weights, Model.of(other).load().weights
    assert first.keys() == second.keys()
    for name in first:
        np.testing.assert_array_equal(first[name], second[name])


def test_a_run_that_is_killed_paused_and_stopped_ends_like_an_unbroken_one(monkeypatch):
    unbroken, spawn = start("unbroken", steps=500), launch._spawn
    monkeypatch.setattr(launch, "_spawn", lambda run: None)
    broken = start("broken", steps=500)
    threads = dict.fromkeys(THREAD_VARIABLES, str(broken.config().threads))
    command = [sys.executable, "-c", KILLED_AT_STEP_30, broken.folder]
    killed = subprocess.run(command, env=os.environ | threads)
    assert killed.returncode == -signal.SIGKILL
    assert launch.wait(broken).state is State.INTERRUPTED
    with broken.events_path.open("ab") as events:
        events.write(b'{"kind":"steps","step":9')  # as a crash in mid-line leaves it

    launch.resume(broken)
    broken.pause()  # before its worker exists, so that it cannot finish first
    monkeypatch.setattr(launch, "_spawn", spawn)
    spawn(broken)
    paused = launch.wait(broken, until=lambda status: status.state is State.PAUSED)
    time.sleep(0.3)
    assert (broken.status().state, broken.status().step) == (State.PAUSED, paused.step)
    with pytest.raises(InputError, match="still running"):
        broken.remove()
    broken.stop()
    assert launch.wait(broken).state is State.STOPPED

    launch.resume(broken)
    assert launch.wait(broken).state is launch.wait(unbroken).state is State.FINISHED
    assert_same_weights(unbroken, broken)
    assert History(broken.events_path).train == History(unbroken.events_path).train
    assert unbroken.checkpoints() == [0, 5, 10, 20, 40, 75, 125, 200, 275, 350, 425, 500]


def test_a_short_run_keeps_its_checkpoints_and_forks_leave_it_alone():
    parent = start("parent", steps=10)
    launch.wait(parent)
    assert parent.checkpoints() == list(range(11))
    assert find_model("parent@400").step == 10
    assert "parent@10" in find_model("parent@400").note
    before = files_of(parent)

    with pytest.raises(InputError, match="taken"):
        start("parent")
    with pytest.raises(InputError, match="has finished"):
        launch.resume(parent)
    with pytest.raises(InputError, match="--hidden changes the model's shape"):
        launch.fork(find_model("parent@4"), {"hidden": "9"})
    frozen = launch.fork(find_model("parent@4"), {"rate": "0"}, Budget(steps=3))
    assert launch.wait(frozen).step == 7
    assert files_of(parent) == before

    inherited, curve = find_model("parent@4").load().weights, History(parent.events_path).train
    parent.remove()
    np.testing.assert_array_equal(Model.of(frozen).load().weights["trust"], inherited["trust"])
    assert History(frozen.events_path).train["loss"][:4] == curve["loss"][:4]
    assert frozen.config().parent == "parent@4"


def test_divergence_stops_the_run_with_advice_and_a_good_checkpoint():
    run = start(steps=200, rate=1e25)
    with pytest.raises(RunError, match="lower learning rate"):
        launch.raise_if_failed(run, launch.wait(run))
    assert Model.of(run).load().is_finite()


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk_interrupts_the_run_and_loses_no_checkpoint():
    run = start(steps=300)
    launch.wait(run, until=lambda status: status.step >= 20)
    # From now on, any write that takes a file past 4 KB fails, as on a full disk.
    resource.prlimit(worker_pid(run), resource.RLIMIT_FSIZE, (4096, 4096))
    status = launch.wait(run)
    assert status.state is State.INTERRUPTED
    assert "Cannot write" in status.message
    assert all(Model.of(run, step).load().is_finite() for step in run.checkpoints())
    launch.resume(run)
    assert launch.wait(run).state is State.FINISHED
    assert History(run.events_path).steps == 300


@pytest.fixture
def no_worker(monkeypatch):
    monkeypatch.setattr(
        launch, "_spawn", lambda run: run.write_status(launch.Status(State.STOPPED))
    )


def test_runs_started_at_once_get_different_names(no_worker):
    with ThreadPoolExecutor(8) as pool:
        names = [run.name for run in pool.map(lambda _: start(), range(8))]
    assert sorted(names) == [f"parser-{n}" for n in range(1, 9)]


@pytest.mark.parametrize("name", ["../up", "a/b", ".hidden", "a@1", "", "parser-en", "x" * 300])
def test_names_that_would_mislead_are_refused(no_worker, name):
    with pytest.raises(InputError):
        start(name)
    assert list_runs() == []


def test_a_damaged_or_newer_run_hides_no_other(no_worker):
    good, torn, newer, odd = (start(name) for name in ("good", "torn", "newer", "odd"))
    torn.config_path.write_text('{"lab": "par')
    newer.config_path.write_text(json.dumps({"format": 99, "anything": "else"}))
    (odd.folder / "status.json").write_text('{"state": "running", "step": "many"}')
    statuses = {listing.run.name: listing.status for listing in list_runs()}
    assert statuses[good.name].state is State.STOPPED
    assert statuses["torn"].state is statuses["newer"].state is State.DAMAGED
    assert "Upgrade nlplab" in statuses["newer"].message
    assert statuses["odd"].state is State.INTERRUPTED


def test_an_unwritable_home_is_named(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NLPLAB_HOME", str(tmp_path / "file" / "home"))
    with pytest.raises(RunError, match="NLPLAB_HOME"):
        start()


def test_links_in_someone_elses_run_cannot_write_outside_it(tmp_path, no_worker):
    victim = tmp_path / "victim"
    victim.write_text("precious")
    run = start(steps=2)
    for name in (".status.json.partial", "lock", "worker.log", "events.jsonl", "stop"):
        (run.folder / name).symlink_to(victim)
    run.has_worker()
    run.write_status(launch.Status(State.STOPPED))
    worker = [sys.executable, "-m", "nlplab.engine.worker", run.folder]
    subprocess.run(worker, capture_output=True)
    assert victim.read_text() == "precious"
