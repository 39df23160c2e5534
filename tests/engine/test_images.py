from unittest.mock import Mock

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from torch.optim.sgd import sgd

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.labs.images import backprop, blocked_knn, knn
from nlplab.engine.labs.images.augment import Augmenter, harmless_changes
from nlplab.engine.labs.images.data import ImageReader
from nlplab.engine.labs.images.demo import shapes
from nlplab.engine.labs.images.examples import Examples, Form, Labelled
from nlplab.engine.labs.images.gradient_check import check_gradients
from nlplab.engine.labs.images.lab import ImageSettings
from nlplab.engine.labs.images.model import TwoLayerNet, descend
from nlplab.engine.labs.images.preprocess import Preprocessor
from nlplab.engine.labs.images.trainer import ImageTrainer, untrained
from nlplab.engine.nn.softmax import cross_entropy, softmax
from nlplab.engine.settings import build
from nlplab.engine.training.trainer import Job
from nlplab.engine.versions import replacing


def trainer(data="demo", **given):
    return ImageTrainer(Job(build(ImageSettings, given), Source(str(data))))


def train(trainer, total, start=0, stop=None):
    for step in range(start, stop or total):
        trainer.step(step, step / total)
    return trainer


def test_steps_match_autograd_and_torchs_sgd():
    random = np.random.default_rng(0)
    shapes = {"w1": (5, 7), "b1": (7,), "w2": (7, 3), "b2": (3,)}
    net = TwoLayerNet({name: random.standard_normal(shape) for name, shape in shapes.items()}, 0.03)
    w1, b1, w2, b2 = tensors = [
        torch.tensor(p, requires_grad=True) for p in net.parameters.values()
    ]
    velocity = {name: np.zeros(shape) for name, shape in shapes.items()}
    buffers = [None] * 4
    for _ in range(3):
        x, labels = random.standard_normal((11, 5)), random.integers(3, size=11)
        scores = (torch.tensor(x) @ w1 + b1).relu() @ w2 + b2
        loss = torch.nn.functional.cross_entropy(scores, torch.tensor(labels))
        loss = loss + 0.03 * (w1.square().sum() + w2.square().sum())
        expected = torch.autograd.grad(loss, tensors)
        hidden, ours_scores = net.forward(x)
        assert cross_entropy(ours_scores, labels) + net.penalty() == pytest.approx(loss.item())
        gradients = net.backward(x, labels, hidden, ours_scores)
        plain = backprop.gradients(x, labels, *net.parameters.values(), 2 * 0.03)
        for fast, slow, theirs in zip(gradients.values(), plain, expected, strict=True):
            assert slow == pytest.approx(theirs.numpy())
            assert fast == pytest.approx(slow)
        descend(net.parameters, gradients, velocity, 0.1, 0.9)
        with torch.no_grad():
            options = {"weight_decay": 0, "dampening": 0, "nesterov": False, "maximize": False}
            sgd(tensors, list(expected), buffers, lr=0.1, momentum=0.9, **options)
    assert net.parameters["w1"] == pytest.approx(w1.detach().numpy())


@pytest.mark.parametrize("function", [backprop.gradients, softmax, cross_entropy])
def test_the_real_network_trains_through_a_stand_in(function):
    usual = train(trainer(demo="spirals", hidden=6), 5).save().weights["w1"]
    stand_in = Mock(wraps=function.plain)
    with replacing({function: stand_in}):
        replaced = train(trainer(demo="spirals", hidden=6), 5).save().weights["w1"]
    assert stand_in.call_count == 5
    assert replaced == pytest.approx(usual, abs=1e-5)


def test_a_logit_of_1000_has_a_finite_loss():
    assert cross_entropy(np.float32([[1000, 0]]), np.array([1])) == 1000
    scores = np.random.default_rng(0).normal(1000, 3, (2, 3, 4))
    assert softmax(scores) == pytest.approx(torch.tensor(scores).softmax(-1).numpy())


@pytest.mark.parametrize("given", [{"hidden": 20}, {"preset": "classic"}])
def test_the_gradient_check_passes_and_catches_a_planted_bug(monkeypatch, given):
    data = Labelled({"train": shapes(60, 0)}, list("abcdefgh"), Form([3, 16, 16]))
    classifier, _ = untrained(data, build(ImageSettings, given), 0)
    assert all(check.passed for check in check_gradients(classifier, data.splits["train"]))
    backward = TwoLayerNet.backward

    def slightly_off(self, *arguments):
        gradients = backward(self, *arguments)
        return gradients | {"w2": gradients["w2"] * 1.001}

    monkeypatch.setattr(TwoLayerNet, "backward", slightly_off)
    checks = check_gradients(classifier, data.splits["train"])
    assert [check.parameter for check in checks if not check.passed] == ["w2"]


def test_classic_is_the_courses_recipe_and_settings_still_win():
    classic = trainer(preset="classic", demo="spirals", batch=100)
    s = classic.settings
    assert (s.hidden, s.init_std, s.learning_rate, s.decay, s.l2) == (100, 1e-4, 1e-3, 0.95, 5e-6)
    assert (s.batch, s.preprocess, classic.planned_steps) == (100, "mean", 10_000)
    # One step of the third epoch moves a weight by the twice-decayed rate times its gradient.
    before = classic.network.parameters["w2"].copy()
    size = classic.step(2 * classic.steps_per_epoch, 0.5).values["gradient_2"]
    moved = np.linalg.norm(classic.network.parameters["w2"] - before)
    assert moved == pytest.approx(1e-3 * 0.95**2 * size, rel=0.02)


def test_preprocessing_does_what_it_says():
    rows = np.random.default_rng(0).normal(50, [1, 30, 0], (400, 3)).astype(np.float32)
    examples = Examples(rows, np.zeros(400, int))
    seen = {
        kind: Preprocessor.fit(examples, kind, 2)(rows) for kind in ("none", "mean", "standardise")
    }
    assert (seen["none"] == rows).all()
    assert seen["mean"] == pytest.approx(rows - rows.mean(0), abs=1e-3)
    assert seen["standardise"].std(0) == pytest.approx([1, 1, 0], abs=1e-4)
    images = shapes(300, 0)
    whitened = Preprocessor.fit(images, "whiten", 10)(images.inputs)
    assert np.corrcoef(whitened.T) == pytest.approx(np.eye(10), abs=1e-3)


def test_only_the_training_split_is_fitted_and_test_is_never_scored():
    spirals = trainer(demo="spirals", hidden=5, preprocess="mean")
    assert spirals.classifier.preprocess.mean == pytest.approx(
        spirals.train.inputs.mean(0), abs=1e-6
    )
    assert len(spirals.train) + len(spirals.dev) == 1500
    assert set(spirals.evaluate(final=True)) == {"accuracy", "loss"}


def test_copies_of_a_row_stay_in_one_split(tmp_path):
    (tmp_path / "a.csv").write_text(
        "x,label\n" + "".join(f"{n % 60},{n % 2}\n" for n in range(180))
    )
    splits = Intake(Source(str(tmp_path / "a.csv")), ImageReader(ImageSettings())).splits()
    seen = [{example.inputs[0] for example in each} for each in splits.examples.values()]
    assert len(seen) == 3
    assert all(seen)
    assert sum(map(len, seen)) == 60


def test_training_never_reads_the_test_file(tmp_path):
    (folder := tmp_path / "set").mkdir()
    (folder / "train.csv").write_text("x,label\n0,a\n1,b\n")
    (folder / "test.csv").write_bytes(b"\xff not even text")
    assert train(trainer(folder), 50).evaluate(final=True)["accuracy"] == 100


def test_it_learns_spirals_and_a_four_row_xor(tmp_path):
    assert train(trainer(demo="spirals", hidden=60), 700).evaluate(True)["accuracy"] > 92
    (tmp_path / "xor.csv").write_text("0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    assert train(trainer(tmp_path / "xor.csv"), 100).evaluate(True)["accuracy"] == 100


def test_resuming_gives_the_same_weights(tmp_path):
    whole, first, second = (trainer(hidden=8, components=4, augment="both") for _ in range(3))
    train(first, 30, stop=13).save().write(tmp_path / "saved")
    second.load(Checkpoint.read(tmp_path / "saved"))
    train(second, 30, start=13)
    for name, array in train(whole, 30).save().weights.items():
        assert (array == second.save().weights[name]).all()


def test_automatic_settings_are_recorded_and_zero_is_no_longer_one():
    job = Job(build(ImageSettings, {"demo": "spirals", "init_std": 0}), Source())
    assert not any(weights.any() for weights in ImageTrainer(job).network.parameters.values())
    assert job.settled == {"rate": 0.05, "l2": 2e-5, "augment": "none"}


def test_augmented_images_are_shifted_or_mirrored_copies():
    image = np.zeros((1, 2, 7, 7), np.uint8)
    image[0, :, 3, 1] = 1, 2
    batch = Augmenter(image, True, 1).take(np.zeros(400, int), [0])
    places = {tuple(place) for place in np.argwhere(batch[:, 0])[:, 1:].tolist()}
    assert places == {(y, x) for y in (2, 3, 4) for x in (0, 1, 2, 4, 5, 6)}
    assert (batch[:, 1] == 2 * batch[:, 0]).all()
    assert image.sum() == image[0, :, 3, 1].sum()


def test_images_are_not_mirrored_when_that_would_change_their_class():
    symmetric = shapes(600, 0)
    assert harmless_changes(symmetric, 1)[0]
    sided = symmetric.inputs.copy()
    sided[::2, ..., :8] = sided[1::2, ..., 8:] = 0
    assert not harmless_changes(Examples(sided, np.arange(600) % 2), 1)[0]


@pytest.mark.parametrize(("metric", "scipys"), [("l1", "cityblock"), ("l2", "euclidean")])
@pytest.mark.parametrize("queries", [3, 20])
def test_neighbours_match_scipy(monkeypatch, metric, scipys, queries):
    monkeypatch.setattr(blocked_knn, "BLOCK", 32)
    known, asked = shapes(99, 0), shapes(queries, 1)
    found = knn.classify(known, asked.inputs, 4, metric)
    exact = cdist(asked.inputs.reshape(queries, -1), known.inputs.reshape(99, -1), scipys)
    assert (found.rows == exact.argsort(1)[:, :4]).all()
    assert found.distances == pytest.approx(np.sort(exact)[:, :4])
    with replacing({knn.nearest_neighbours: knn.nearest_neighbours.plain}):
        assert (knn.classify(known, asked.inputs, 4, metric).rows == found.rows).all()


def test_a_tied_vote_goes_to_the_nearer_class():
    assert knn.vote(np.array([[3, 1, 1, 3], [0, 2, 2, 1]])).tolist() == [3, 2]
