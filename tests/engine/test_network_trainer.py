from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn

from nlplab.engine.data.sources import Source
from nlplab.engine.nn.fused_loss import fused_loss
from nlplab.engine.nn.losses import smoothed_cross_entropy
from nlplab.engine.nn.optimiser import Recipe
from nlplab.engine.settings import automatic
from nlplab.engine.training import network_trainer, precision
from nlplab.engine.training.network_trainer import Loss, NetworkTrainer
from nlplab.engine.training.schedule import warm_then_decay
from nlplab.engine.training.trainer import Job, build_trainer


@dataclass(frozen=True)
class Settings:
    learning_rate: float | None = automatic(float, "")


class Line(NetworkTrainer):
    def __init__(self, job):
        super().__init__(job)
        job.note("Read the data.")
        peak = job.settle("learning_rate", 0.1 if self.device.type == "cpu" else 0.5)
        self.prepare(nn.Linear(3, 1), Recipe(peak), {})

    def loss(self, step, progress):
        x = torch.randn(8, 3).to(self.device)
        error = (self.network(x) - x[:, :1]).square().mean()
        return Loss(error, {"loss": error.item()}, len(x))

    def evaluate(self, final):
        return {}


def trained(trainer):
    for step in range(5):
        trainer.step(step, step / 5)
    saved = trainer.save()
    return saved.weights | saved.optimiser


def test_it_learns_as_torchs_own_adamw_does():
    ours, theirs = Line(Job(Settings(), Source())), Line(Job(Settings(), Source()))
    optimiser = torch.optim.AdamW(theirs.network.parameters(), betas=(0.9, 0.95))
    for step in range(5):
        network_trainer.seed_step(0, step, theirs.device)
        optimiser.param_groups[0]["lr"] = 0.1 * warm_then_decay(step / 5)
        optimiser.zero_grad()
        theirs.loss(step, 0).objective.backward()
        optimiser.step()
    np.testing.assert_allclose(trained(ours)["weight"], theirs.network.weight.detach(), rtol=1e-5)


def test_auto_is_chosen_only_where_nothing_was_given():
    given, left = Job(Settings(0.0), Source()), Job(Settings(), Source())
    assert (Line(given).recipe.learning_rate, given.settled) == (0.0, {})
    assert (Line(left).recipe.learning_rate, left.settled) == (0.1, {"rate": 0.1})


@pytest.fixture
def broken_accelerator(monkeypatch):
    """Torch's meta device takes tensors and cannot give a number back."""

    def pick(name):
        return torch.device("cpu" if name == "cpu" else "meta")

    monkeypatch.setattr(network_trainer, "pick_device", pick)


def test_auto_falls_back_to_the_cpu_aloud(broken_accelerator):
    notes = []
    job = Job(Settings(), Source(), seed=4, device="auto", note=notes.append)
    fallen = build_trainer(Line, job)
    assert len(notes) == 2 and "failed on meta" in notes[1] and "uses the CPU" in notes[1]
    assert job.settled == {"rate": 0.1}
    np.testing.assert_equal(trained(fallen), trained(Line(replace(job, device="cpu"))))


def test_a_device_that_was_asked_for_is_not_replaced(broken_accelerator):
    assert build_trainer(Line, Job(Settings(), Source(), device="mps")).device.type == "meta"


@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_the_smoothed_loss_equals_torchs(smoothing):
    logits, gold = torch.randn(5, 9), torch.tensor([0, 3, 3, 8, 1])
    theirs = [
        nn.functional.cross_entropy(logits, gold, reduction="sum", label_smoothing=each)
        for each in (smoothing, 0)
    ]
    torch.testing.assert_close(smoothed_cross_entropy(logits, gold, smoothing), theirs)


@pytest.mark.parametrize(("bfloat16", "error"), [(False, 1e-5), (True, 0.03)])
def test_the_fused_loss_has_the_plain_ones_values_and_gradients(bfloat16, error):
    inputs = [torch.randn(shape, requires_grad=True) for shape in ((300, 4), (9, 4), (9,))]
    gold = torch.randint(9, (300,))
    plain = smoothed_cross_entropy(nn.functional.linear(*inputs), gold, 0.1)
    with torch.autocast("cpu", enabled=bfloat16):
        fused = fused_loss(*inputs, gold, 0.1)
    ours, theirs = ([*each, *torch.autograd.grad(3 * each[0], inputs)] for each in (fused, plain))
    for one, other in zip(ours, theirs, strict=True):
        assert (one - other).norm() < error * other.norm()


@pytest.mark.parametrize(
    ("given", "is_able", "is_large", "wanted"),
    [
        ("auto", True, True, True),
        ("auto", True, False, False),
        ("auto", False, True, False),
        ("float32", True, True, False),
        ("bfloat16", True, False, True),
        ("bfloat16", False, True, False),
    ],
)
def test_bfloat16_is_used_only_where_the_device_has_it(
    monkeypatch, given, is_able, is_large, wanted
):
    monkeypatch.setattr(precision, "has_bfloat16", lambda device: is_able)
    notes = []
    job = Job(SimpleNamespace(precision=given), Source(), note=notes.append)
    assert precision.uses_bfloat16(job, torch.device("cpu"), is_large) == wanted
    assert bool(notes) == (given == "bfloat16" and not is_able)


def test_the_trial_step_leaves_no_trace():
    rehearsed = Line(Job(Settings(), Source()))
    rehearsed._rehearse()
    np.testing.assert_equal(trained(rehearsed), trained(Line(Job(Settings(), Source()))))
