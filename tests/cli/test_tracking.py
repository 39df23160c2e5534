import csv
import json
import math
import subprocess
import sys

import numpy as np
import pytest
import torch

from nlplab import api
from nlplab.commands import runs
from nlplab.engine.destination import Destination
from nlplab.engine.launch import wait
from nlplab.engine.runs.events import History
from nlplab.engine.runs.run import State, find_run, list_runs


def exported(name, path):
    runs.export(name, Destination.named(str(path)))
    return path.read_text("utf-8")


def test_numbers_of_every_kind_land_on_their_own_steps(tmp_path):
    with api.track("作业 3", rate=np.float32(0.5), net=torch.nn.ReLU()) as run:
        run.log(loss=torch.tensor([2.0], requires_grad=True) * 2, skipped=None)
        run.log({"train/Acc": np.float16(0.5)})
        run.log(loss=math.nan)
        run.log(val_loss=3, dev={"f1": 0.873})
        run.log(loss=1, step=np.int64(10**9))
        run.log({"loss": 0.5, "step": 10**9}, test_f1=0.25)
    rows = json.loads(exported("作业 3", tmp_path / "a.json"))
    assert [{k: v for k, v in row.items() if k != "seconds"} for row in rows] == [
        {"step": 1, "train_loss": 4, "train_Acc": 0.5},
        {"step": 2, "train_loss": None, "dev_loss": 3, "dev_f1": 0.873},
        {"step": 10**9, "train_loss": 1, "test_f1": 0.25},
        {"step": 10**9, "train_loss": 0.5},
    ]
    assert "<td>0.873</td>" in exported("作业 3", tmp_path / "a.html")
    [listing] = list_runs()
    assert (listing.status.state, listing.status.step) == (State.FINISHED, 10**9)
    assert listing.config.settings == {"rate": 0.5, "net": "ReLU()"}


def test_steps_that_go_back_and_names_that_clash_lose_nothing(tmp_path):
    with api.track("epochs") as run:
        for batch in [0, 1, 2] * 2:
            run.log(loss=batch, train_loss=-batch, step=batch)
    rows = list(csv.DictReader(exported("epochs", tmp_path / "a.csv").splitlines()))
    assert [int(row["step"]) for row in rows] == [0, 1, 2, 3, 4, 5]
    assert [float(row["train_train_loss"]) for row in rows] == [0, -1, -2] * 2
    assert "went back" in History(find_run("epochs").events_path).notes[0]


def test_a_cell_run_twice_keeps_both_runs_which_compare_without_a_loss(capsys):
    run = api.track("cell", rate=1)
    run.log(Reward=-1.5)
    with pytest.warns(UserWarning, match="cell-2"):
        run = api.track("cell", rate=2)
    run.log(Reward=7)
    assert find_run("cell").status().state is State.FINISHED
    run.finish()
    with pytest.raises(api.InputError, match="has ended"):
        run.log(Reward=8)
    runs.compare(["cell", "cell-2"])
    runs.attach("cell-2")
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["last", "Reward", "-1.5", "7"] in lines and ["learning", "rate", "1", "2"] in lines
    assert " ".join(lines[-1]) == "cell-2 finished at step 1; Reward 7"
    runs.remove(["cell", "cell-2"])
    assert list_runs() == []


@pytest.mark.parametrize(
    ("error", "state"),
    [(ValueError("[b]"), "failed"), (KeyboardInterrupt(), "stopped"), (SystemExit(0), "finished")],
)
def test_an_exception_goes_on_and_is_recorded(error, state):
    with pytest.raises(type(error)), api.track("a") as run:
        run.log(loss=1)
        raise error
    status = find_run("a").status()
    assert (status.state, status.step) == (state, 1)


@pytest.mark.parametrize(
    ("ending", "state"), [("", "finished"), ("1 / 0", "failed"), ("os._exit(9)", "interrupted")]
)
def test_a_script_without_with_leaves_the_truth(ending, state):
    script = "import os, sys; from nlplab import api; run = api.track('a'); run.log(loss=1)\n"
    script += f"print('torch' in sys.modules, flush=True); input()\n{ending}"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        assert child.stdout.readline().strip() == b"False"
        assert wait(find_run("a"), until=lambda now: now.step == 1).state is State.RUNNING
        child.communicate(b"\n")
    status = find_run("a").status()
    assert (status.state, status.step) == (state, 1)


def test_what_it_cannot_take_or_do_is_said(tmp_path):
    with pytest.raises(api.InputError, match="cannot name a run"):
        api.track("../up")
    with api.track("mine") as run:
        with pytest.raises(api.InputError, match=r"loss must be one number.*shape \(3,\)"):
            run.log(loss=torch.ones(3))
        with pytest.raises(api.InputError, match="step is a whole number"):
            run.log(loss=1, step=0.5)
        with pytest.raises(api.InputError, match="stop that program itself"):
            runs.stop("mine")
    for refused in (
        lambda: runs.resume("mine", steps=5),
        lambda: runs.fork("mine@1"),
        lambda: runs.export("mine", Destination.named(str(tmp_path / "out")), "model"),
        lambda: api.evaluate("mine"),
        lambda: api.translate("你好", "mine"),
    ):
        with pytest.raises(api.InputError, match="only what your own program logged"):
            refused()


async def test_the_app_follows_it_live(open_app):
    with api.track("live", steps=10) as run:
        async with open_app("runs") as user:
            run.log({"[b]gain": -2, "val_accuracy": 0.873})
            await user.until(lambda: "step 1" in user.screen and "[b]gain ── train" in user.screen)
            assert "● running" in user.screen and "0.873" in user.screen
            await user.press("c", "l", "p")
            assert "accuracy •─ dev" in user.screen and "your own program" in user.screen
            await user.press("k")
            assert "last [b]gain" in user.screen
