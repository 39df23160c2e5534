"""Low-rank adapters, and runs that hold only their changes to a base."""

import json
import shutil
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from nlplab.engine import launch
from nlplab.engine.data.sources import Source
from nlplab.engine.destination import Destination
from nlplab.engine.encoders.opening import open_fresh
from nlplab.engine.encoders.vocabulary import pieces_of
from nlplab.engine.errors import InputError
from nlplab.engine.export import export_run
from nlplab.engine.labs.finetune import base_model, recipe
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.lab import TASKS, FinetuneSettings
from nlplab.engine.labs.finetune.model import tuned_predictor
from nlplab.engine.labs.finetune.trainer import FinetuneTrainer
from nlplab.engine.machine import cache_folder
from nlplab.engine.models import find_model
from nlplab.engine.nn import onednn_products
from nlplab.engine.nn.lora import ALPHA, AdaptedLinear, add_adapters, is_adapter, merge_adapters
from nlplab.engine.runs.config import Budget
from nlplab.engine.runs.events import History
from nlplab.engine.runs.models import STARTERS, Model
from nlplab.engine.training.trainer import Job

QUICK = {"score_examples": 4, "batch": 4, "rate": 0.001}


@pytest.fixture
def large(monkeypatch):
    """Every base counts as large."""
    monkeypatch.setattr(recipe, "ADAPTED_COST", 0)
    monkeypatch.setattr(base_model, "LARGE_COST", 0)


@pytest.fixture
def finetune(monkeypatch, large, in_process):
    def train(base, **settings):
        settings = QUICK | {"base": str(base)} | settings
        return Model.of(
            launch.start(launch.configure("finetune", settings, budget=Budget(steps=2)))
        )

    monkeypatch.setattr(launch, "_spawn", in_process)
    return train


@pytest.fixture(params=["run", "folder"])
def base(request, tmp_path):
    if request.param == "run":
        return shutil.copytree(STARTERS / "bert-en", tmp_path / "base")
    pytest.importorskip("transformers")
    export_run(find_model("bert-en"), Destination(tmp_path / "base"), "hf")
    return tmp_path / "base"


@torch.no_grad()
def logits(predictor):
    predictor.network.eval()
    return predictor.logits(predictor.task.windows([Example("a fine film")], predictor.pieces))


def stored_logits(model):
    return logits(tuned_predictor(open_fresh(model)))


def test_an_adapter_starts_as_its_layer_and_merges_into_one_matrix():
    network, x = nn.Sequential(nn.Linear(6, 5), nn.Tanh()), torch.randn(3, 6)
    plain = deepcopy(network)
    add_adapters(network, ["0"], rank=2)
    assert torch.equal(network(x), plain(x))
    with torch.no_grad():
        network[0].adapter_up.normal_()
        plain[0].weight += ALPHA / 2 * network[0].adapter_up @ network[0].adapter_down
    torch.testing.assert_close(network(x), plain(x))
    merge_adapters(network)
    torch.testing.assert_close(network.state_dict(), plain.state_dict())


@pytest.mark.parametrize(
    ("task", "precision"), [*((task, "float32") for task in TASKS), ("qa", "bfloat16")]
)
def test_only_adapters_and_the_head_learn_and_a_resumed_run_ends_alike(large, task, precision):
    chosen = FinetuneSettings(
        task, "bert-en", batch=4, precision=precision, freeze_layers=1, score_examples=2
    )
    whole = FinetuneTrainer(Job(chosen, Source()))
    before = deepcopy(whole.network.state_dict())
    for step in range(2):
        whole.step(step, 0.5)
    resumed = FinetuneTrainer(Job(chosen, Source(), checkpoint=whole.save()))
    resumed.load(whole.save())
    assert np.isfinite(whole.evaluate(False)["loss"])
    for trainer in whole, resumed:
        trainer.step(2, 0.5)
    np.testing.assert_equal(whole.save().weights, resumed.save().weights)
    after = whole.network.state_dict()
    moved = {name for name in before if not torch.equal(before[name], after[name])}
    assert {name for name in moved if not is_adapter(name)} == {"head.weight", "head.bias"}
    assert "encoder.stack.blocks.1.feed_forward.layer.widen.adapter_down" in moved
    assert not any(".blocks.0." in name for name in whole.save().weights)


def test_a_small_or_random_base_is_tuned_in_full(monkeypatch):
    def settled(base):
        FinetuneTrainer(job := Job(FinetuneSettings(base=base), Source()))
        return [job.settled[key] for key in ("tuning", "freeze_layers", "precision")]

    assert settled("bert-en") == ["full", 0, "float32"]
    monkeypatch.setattr(recipe, "ADAPTED_COST", 0)
    assert settled("random") == ["full", 0, "float32"]


def test_a_run_says_that_it_adapts_and_opens_as_it_was_trained(finetune):
    model = finetune("bert-en")
    assert model.run.config().settings["tuning"] == "lora"
    assert "adapters (LoRA) of rank 8" in " ".join(History(model.run.events_path).notes)
    assert all(is_adapter(name) or name.startswith("head.") for name in model.load().weights)
    job = Job(model.settings(FinetuneSettings), Source(), checkpoint=model.load())
    trainer = FinetuneTrainer(job)
    trainer.load(model.load())
    torch.testing.assert_close(stored_logits(model), logits(trainer.predictor))
    assert not any(isinstance(each, AdaptedLinear) for each in open_fresh(model).encoder.modules())


def test_a_run_needs_its_base_or_the_copy_and_an_export_needs_neither(finetune, base, tmp_path):
    model = finetune(base)
    wanted = stored_logits(model)
    export_run(model, Destination(tmp_path / "whole"), "model")
    base.rename(tmp_path / "away")
    assert torch.equal(stored_logits(model), wanted)
    assert Model.of(launch.fork(model, {}, Budget(steps=1))).step == 3
    (tmp_path / "away").rename(base)
    shutil.rmtree(cache_folder() / "bases")
    assert torch.equal(stored_logits(model), wanted)

    [weights] = base.rglob("*.safetensors")
    weights.write_bytes(weights.read_bytes()[:-2] + b"\1\1")
    for opener in open_fresh, pieces_of:
        with pytest.raises(InputError, match="has changed or is gone"):
            opener(model)
    whole = find_model(str(tmp_path / "whole"))
    torch.testing.assert_close(stored_logits(whole), wanted, atol=5e-3, rtol=0)
    assert Model.of(launch.fork(whole, {}, Budget(steps=1))).step == 3


@pytest.mark.parametrize("tuning", ["lora", "full"])
def test_such_a_run_is_a_base_in_its_turn(finetune, tuning):
    parent = finetune("bert-en")
    wanted = open_fresh(parent).encoder.state_dict()
    child = finetune(parent.name, task="tag", tuning=tuning, rank=2)
    shutil.rmtree(parent.folder)
    start = open_fresh(Model.of(child.run, 0)).encoder.state_dict()
    torch.testing.assert_close(start, wanted, atol=1e-6 if tuning == "lora" else 5e-3, rtol=0)
    assert len(pieces_of(child)) == len(pieces_of(find_model("bert-en")))


def test_a_run_from_before_the_setting_goes_on_in_full(finetune):
    run = finetune("bert-en", tuning="full").run
    config = json.loads(run.config_path.read_text())
    for key in "tuning", "rank", "precision":
        del config["settings"][key]
    run.config_path.write_text(json.dumps(config))
    launch.resume(run, Budget(steps=1))
    assert run.config().settings["tuning"] == "full" and Model.of(run).step == 3


@torch.no_grad()
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_products_by_onednn_are_torchs(monkeypatch, dtype):
    monkeypatch.setattr(onednn_products, "LEAST_WEIGHTS", 0)
    network = nn.Sequential(nn.Linear(8, 12), nn.GELU(), nn.Linear(12, 3, bias=False)).to(dtype)
    x = torch.randn(5, 8, 7, dtype=dtype).mT
    with onednn_products.faster_products(network, tokens=100):
        found = network(x)
    torch.testing.assert_close(found, network(x))


def test_a_longer_run_ends_on_a_larger_sample(monkeypatch):
    monkeypatch.setattr("nlplab.engine.labs.finetune.trainer.FINAL_SCORING", 0)
    trainer = FinetuneTrainer(Job(FinetuneSettings("classify"), Source()))
    assert trainer.evaluate(final=True).sample.size == 32
    trainer.step(10_000, 0.5)
    assert trainer.evaluate(final=True).sample is None
    resumed = FinetuneTrainer(Job(FinetuneSettings("classify"), Source()))
    resumed.load(replace(trainer.save(), step=10_001))  # it was killed while it scored
    assert resumed.evaluate(final=True).sample is None
