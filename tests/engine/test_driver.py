"""The driver in this process, on a trainer small enough to check by eye."""

import math
import time

import numpy as np
import pytest

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.batching import LengthBatches
from nlplab.engine.errors import InputError, RunError
from nlplab.engine.runs.config import Budget
from nlplab.engine.runs.events import EventWriter, History
from nlplab.engine.runs.run import Run
from nlplab.engine.training import driver
from nlplab.engine.training.trainer import DevScores, StepResult


class Counter:
    planned_steps = None

    def __init__(self, losses=(), pause=0.0):
        self.count, self.losses, self.pause, self.progresses = 0, losses, pause, []

    def step(self, step, progress):
        self.count += 1
        self.progresses.append(progress)
        time.sleep(self.pause)
        return StepResult({"loss": self.losses[step] if self.losses else 1 / self.count}, 1)

    def evaluate(self, final):
        time.sleep(self.pause * 4)
        return DevScores({"loss": 1.0}, 9 if final else 4, 9, "rows")

    def save(self):
        return Checkpoint({"count": np.full(250, self.count, np.float32)}, {})

    def load(self, checkpoint):
        self.count = int(checkpoint.weights["count"][0])


@pytest.fixture
def run(tmp_path):
    (tmp_path / "run" / "checkpoints").mkdir(parents=True)
    return Run(tmp_path / "run")


def drive(run, trainer, budget):
    events = EventWriter(run.events_path)
    with events.file:
        driver.Driver(run, trainer, budget, events).train()


def test_the_first_bad_loss_is_on_the_curve_and_not_in_a_checkpoint(run):
    with pytest.raises(RunError, match="inf at step 3"):
        drive(run, Counter([1, 2, math.inf, math.nan]), Budget(steps=4))
    assert list(History(run.events_path).train["loss"]) == [1, 2, math.inf]
    assert run.checkpoints() == [0, 1, 2]


def test_seconds_count_the_steps_only(run):
    started = time.perf_counter()
    drive(run, Counter(pause=0.01), Budget(seconds=0.2))
    assert time.perf_counter() - started - run.status().seconds >= 0.04 * len(run.checkpoints())
    assert run.status().seconds >= 0.2


def test_a_new_budget_restarts_the_schedule_and_disk_use_stays_bounded(run):
    for done in range(0, 400, 100):
        trainer = Counter()
        drive(run, trainer, Budget(steps=100, from_step=done))
        assert (trainer.count, trainer.progresses[0], trainer.progresses[-1]) == (
            done + 100,
            0,
            0.99,
        )
    kept = run.checkpoints()
    assert (len(kept), kept[0], kept[-1]) == (driver.MAX_CHECKPOINTS, 0, 400)


def test_a_very_large_model_keeps_fewer_checkpoints_but_every_score(run, monkeypatch):
    monkeypatch.setattr(driver, "MAX_BYTES", 2600)
    drive(run, Counter(), Budget(steps=100))
    assert (len(run.checkpoints()), run.checkpoints()[-1]) == (4, 100)
    assert len(History(run.events_path).dev) == 12


def test_a_resumed_curve_does_not_double_back(tmp_path):
    events = EventWriter(tmp_path / "events.jsonl")
    viewer = History(tmp_path / "events.jsonl")
    with events.file:
        events.write("steps", step=150, seconds=15, values={"loss": [2.0] * 150})
        events.write("dev", step=150, seconds=15, scores={"loss": 2.0})
        viewer.refresh()
        events.write("start", step=100)
        events.write("steps", step=120, seconds=12, values={"loss": [1.0] * 20})
    viewer.refresh()
    assert list(viewer.train["loss"]) == [2.0] * 100 + [1.0] * 20
    assert viewer.dev == []
    assert list(viewer.seconds) == sorted(viewer.seconds)


def test_a_cut_checkpoint_is_refused(tmp_path):
    path = tmp_path / "weights.safetensors"
    Checkpoint({"big": np.array([1e6], "f4"), "small": np.array([0.1], "f4")}, {}).halved().write(
        path
    )
    assert Checkpoint.read(path).weights["big"] == 1e6
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(InputError, match="damaged"):
        Checkpoint.read(path)


def test_an_epoch_of_batches_has_every_example_once_within_the_token_limit():
    lengths = np.random.default_rng(0).integers(1, 60, 500).tolist()
    batches = LengthBatches(lengths, 100, seed=1)
    epoch = [batches.at(len(batches) + step) for step in range(len(batches))]
    assert sorted(np.concatenate(epoch)) == list(range(500))
    assert max(len(batch) * max(lengths[i] for i in batch) for batch in epoch) <= 100
    assert list(LengthBatches(lengths, 100, seed=1).at(len(batches) + 3)) == list(epoch[3])
