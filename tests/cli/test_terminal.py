"""The real command on a real pseudo-terminal."""

import shutil
import signal
import sys
from pathlib import Path

import pexpect
import pytest

from nlplab.engine.runs.launch import wait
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
