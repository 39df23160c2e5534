"""The lessons' small computations, against autograd, torch and the real blocks."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from nlplab.engine.errors import InputError
from nlplab.engine.ideas import by_hand, curve_fit, depth, norms, symmetry
from nlplab.engine.inspect.protocols import HasGates
from nlplab.engine.labs.images.model import NAMES
from nlplab.engine.labs.vectors.browsing import ask_analogy
from nlplab.engine.labs.vectors.codes import codes_of, example_words
from nlplab.engine.labs.vectors.model import WordVectors
from nlplab.engine.models import find_model, open_model
from nlplab.engine.nn.layer_norm import layer_norm
from nlplab.engine.nn.transformer import block, without_residuals


@pytest.mark.parametrize("example", range(len(by_hand.EXAMPLES)))
@pytest.mark.parametrize("updates", [0, 3])
def test_every_gradient_by_hand_is_autograds(example, updates):
    worked = by_hand.work_through(example, updates)
    of = {name: torch.tensor(worked[name], requires_grad=True) for name in NAMES}
    of["sums"] = torch.tensor(worked["x"]) @ of["w1"] + of["b1"]
    of["hidden"] = of["sums"].relu()
    of["scores"] = of["hidden"] @ of["w2"] + of["b2"]
    loss = functional.cross_entropy(of["scores"], torch.tensor([by_hand.EXAMPLES[example][1]]))
    assert worked.loss == pytest.approx(loss.item())
    following = by_hand.work_through(example, updates + 1)
    for name, gradient in zip(of, torch.autograd.grad(loss, list(of.values())), strict=True):
        assert np.allclose(worked[f"d_{name}"], gradient)
        if name in NAMES:
            assert np.allclose(following[name], worked[name] - 0.1 * gradient.numpy())


def test_the_lines_shown_give_the_numbers_shown():
    worked = by_hand.work_through(0, 1)
    names = vars(by_hand) | worked.values
    assert len(by_hand.lines()) == 12
    for line in by_hand.lines():
        assert np.allclose(eval(line.code.partition("=")[2], names), worked[line.name])
        assert all(np.allclose(eval(each, names), worked[each]) for each in line.operands)


@pytest.mark.parametrize("start", ["zero", "equal", "random"])
def test_each_start_trains_as_it_does_in_torch(start):
    race = symmetry.race(0)
    weights = [
        torch.tensor(each, requires_grad=True) for each in symmetry.starts(0)[start].values()
    ]
    optimiser = torch.optim.SGD(weights, symmetry.LEARNING_RATE, symmetry.MOMENTUM)
    x, labels = torch.tensor(race.examples.inputs), torch.tensor(race.examples.labels)
    w1, b1, w2, b2 = weights
    for frame in race.frames[start]:
        loss = functional.cross_entropy((x @ w1 + b1).relu() @ w2 + b2, labels)
        assert frame.loss == pytest.approx(loss.item(), abs=2e-3)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    assert frame.different_units == (symmetry.UNITS if start == "random" else 1)
    assert (frame.accuracy > 0.95) == (start == "random")


@pytest.mark.parametrize("residuals", [False, True])
@pytest.mark.parametrize("norm", [False, True])
def test_sizes_by_layer_are_those_of_the_real_block(residuals, norm):
    stack, connect = depth.random_stack(8, 0.5), block if residuals else without_residuals
    ones = torch.ones(depth.WIDTH, dtype=torch.float64)

    def normed(x):
        return layer_norm.plain(x, ones, 0 * ones, norms.EPSILON) if norm else x

    states = [torch.tensor(stack.x, requires_grad=True)]
    for weights in stack.weights:
        w1, w2 = map(torch.tensor, weights)
        layers = [lambda x, w1=w1, w2=w2: (x @ w1).relu() @ w2]
        states.append(connect(states[-1], layers, [normed], True))
    gradients = torch.autograd.grad(states[-1], states, torch.tensor(stack.d_output))
    sizes = depth.sizes_by_layer(stack, residuals, norm)
    for ours, theirs in ((sizes.activations, states), (sizes.gradients, gradients)):
        assert ours == pytest.approx([each.square().mean().sqrt().item() for each in theirs])


def test_the_norms_are_torchs():
    for neighbours in ("first", "second"):
        found = norms.both_norms(neighbours)
        batch = torch.tensor(found.batch)
        assert np.allclose(found.layer_norm, functional.layer_norm(batch, [4]))
        assert np.allclose(
            found.batch_norm, functional.batch_norm(batch, None, None, training=True)
        )
    alone = norms.both_norms("alone")
    assert np.allclose(alone.layer_norm, found.layer_norm[0]) and not alone.batch_norm.any()


@pytest.mark.parametrize("name", curve_fit.CURVES)
def test_each_fit_is_the_best_for_its_bends_and_better_than_the_last(name):
    curve, x = curve_fit.CURVES[name], torch.tensor(curve_fit.X)[:, None]
    fits = curve_fit.fits(curve, relu=True)
    for units, fit in enumerate(fits):
        hidden = torch.cat([(x - torch.tensor(fit.bends, dtype=x.dtype)).relu(), x**0], 1)
        best = hidden @ torch.linalg.lstsq(hidden, torch.tensor(curve)[:, None]).solution
        assert len(set(fit.bends)) == units and np.allclose(fit.output, best[:, 0], atol=1e-6)
    assert (np.diff([fit.error for fit in fits]) < 0).all() and fits[-1].error < 0.01
    line = np.polyval(np.polyfit(curve_fit.X, curve, 1), curve_fit.X)
    assert np.allclose(curve_fit.fits(curve, relu=False)[-1].output, line)


def test_what_is_left_of_every_token_adds_up_to_torchs_cell():
    model, text = open_model("translator-zh-en-lstm", HasGates), "我昨天看到了你的朋友。"
    memory, network = model.memories(text)[0], model.translator.network
    source = torch.tensor([next(iter(model.translator.parts(text)))])
    with torch.no_grad():
        embedded = network.embed(source, network.source_embedding)
        cell = network.encoder[0].forwards.lstm(embedded)[1][1]
    left = [written * memory.surviving(n)[-1] for n, written in enumerate(memory.written)]
    assert np.allclose(sum(left), cell[0, 0], atol=1e-4)
    assert memory.held(0)[-1] == pytest.approx(abs(left[0]).sum() / abs(memory.written[0]).sum())
    assert memory.held(len(memory.tokens) - 1).tolist() == pytest.approx([1])


@pytest.mark.parametrize("starter", ["vectors-en", "vectors-zh"])
def test_only_learnt_codes_put_related_words_together(starter):
    vectors = open_model(starter, WordVectors)
    codes = codes_of(vectors, example_words(vectors))
    others = ~np.eye(6, dtype=bool)
    related = np.equal.outer(codes.groups, codes.groups)
    one_hot, random, learnt = (codes.codings[k].alike for k in ("one-hot", "random", "learnt"))
    assert (one_hot == np.eye(6)).all() and abs(random[others]).max() < 0.45
    assert learnt[related & others].mean() > learnt[~related].mean() + 0.3
    assert codes.codings["id"].nearest[0] == vectors.words[vectors.index(codes.words[0]) + 1]


def test_codes_name_an_unknown_word():
    vectors = open_model("vectors-en", WordVectors)
    assert "qzx" in codes_of(vectors, "red qzx").remark
    for typed in ("qzx", ",", " ".join(vectors.words[100:200])):
        with pytest.raises(InputError):
            codes_of(vectors, typed)


@pytest.mark.parametrize(("starter", "answer"), [("vectors-en", "berlin"), ("vectors-zh", "东京")])
def test_the_analogy_that_a_starter_opens_on_is_right(starter, answer):
    (matches,) = ask_analogy(find_model(starter), "").lists.values()
    assert matches[0].word == answer
