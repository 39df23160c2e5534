"""The real command on a real pseudo-terminal."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pexpect
import pytest

from nlplab.engine.launch import wait
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.run import State, find_run

TREEBANK = Path(__file__).parents[1] / "fixtures" / "tiny.conllu"
TRAIN = "train", "parser", "--data", TREEBANK, "--hidden", 8, "--seconds", 600, "--name", "long"


@pytest.fixture
def terminal():
    children = []

    def spawn(*arguments, **options):
        command = ["-m", "nlplab", *map(str, arguments)]
        children.append(pexpect.spawn(sys.executable, command, timeout=120, **options))
        return children[-1]

    yield spawn
    for child in children:
        child.close(force=True)


def hang_up(child):
    """Close the terminal, as a dropped connection does, and wait for the program to go."""
    child.ptyproc.fileobj.close()
    child.ptyproc.closed = child.closed = True
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("it outlived its terminal"))
    signal.alarm(30)
    child.wait()
    signal.alarm(0)


def test_a_run_outlives_hang_ups_and_is_found_again(terminal):
    trainer = terminal(*TRAIN)
    trainer.expect("words/s")
    hang_up(trainer)
    run = find_run("long")

    viewer, app = terminal("runs", "attach", "long"), terminal("tui", ignore_sighup=True)
    viewer.expect("running")
    app.expect("long at step")
    viewer.sendintr()
    viewer.expect("goes on in the background")
    hang_up(app)
    before = run.status().step
    assert wait(run, until=lambda status: status.step > before).state is State.RUNNING

    watcher = terminal("runs", "attach", "long")
    watcher.expect("running")
    run.folder.rename(run.folder.with_name(".gone"))
    watcher.expect("long was removed")
    shutil.rmtree(run.folder.with_name(".gone"))
    assert not run.folder.exists()


def test_ctrl_c_stops_and_saves(terminal):
    trainer = terminal(*TRAIN)
    trainer.expect("words/s")
    trainer.sendintr()
    trainer.expect("Stopped and saved")
    trainer.expect(pexpect.EOF)
    run = find_run("long")
    assert trainer.wait() == 0
    assert (run.status().state, run.checkpoints()[-1]) == (State.STOPPED, run.status().step)


def test_piped_text_is_read_first_and_keys_then_come_from_the_terminal():
    command = f"echo 'Zebras dance.' | '{sys.executable}' -m nlplab tui parser -"
    with pexpect.spawn("sh", ["-c", command], timeout=120) as app:
        app.expect("Zebras")
        app.send("q")
        app.expect(pexpect.EOF)
        assert app.wait() == 0


def test_kills_at_random_moments_and_inside_checkpoint_writes_lose_nothing(terminal, nlplab):
    train = "train", "images", "--demo", "spirals", "--hidden", 2000, "--steps", 900, "--name"
    viewer, chance = terminal(*train, "broken"), random.Random(0)
    viewer.expect("broken")
    run, kept = find_run("broken"), set()
    for mid_write in (True, False, True, False):
        wait(run, until=lambda status: status.state is State.RUNNING)
        found = subprocess.run(["pgrep", "-f", f"engine.worker {run.folder}$"], capture_output=True)
        deadline = time.monotonic() + (0.3 if mid_write else chance.random() / 20)
        while time.monotonic() < deadline:
            if mid_write and any(run.folder.glob("**/.*safetensors.partial")):
                break
        os.kill(int(found.stdout), signal.SIGKILL)
        viewer.expect("interrupted")
        viewer.expect(pexpect.EOF)
        assert viewer.wait() == 1
        kept |= set(run.checkpoints())
        assert all(Model.of(run, step).load().is_finite() for step in run.checkpoints())
        viewer = terminal("runs", "resume", "broken")
        wait_until_alive(run)
    viewer.expect(pexpect.EOF)
    assert kept <= set(run.checkpoints())
    nlplab(*train, "whole")
    ours, whole = (Model.of(find_run(name)).load().weights for name in ("broken", "whole"))
    assert all((ours[name] == whole[name]).all() for name in whole)


def wait_until_alive(run):
    deadline = time.monotonic() + 60
    while not run.status().state.alive:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_without_a_writable_home_the_starters_work_and_training_says_why_not(
    terminal, monkeypatch, tmp_path
):
    (tmp_path / "file").touch()  # no folder can be made inside it, not even by root
    for variable in ("NLPLAB_HOME", "NLPLAB_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path / "file" / "home"))
    app = terminal("tui", "images")
    app.expect("Boundary")
    app.send("t")
    app.expect(r"(?:\x1b\[[0-9;]*.)*".join("NLPLAB_HOME"))  # a redraw may cut a word anywhere
    app.send("q")
    app.expect(pexpect.EOF)
    assert app.wait() == 0
