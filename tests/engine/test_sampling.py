"""Sampling, against transformers' own filters and against counting."""

import numpy as np
import pytest
import torch

from nlplab.engine.decoding.sampling import Sampling, distribution, draw, next_token, top_p
from nlplab.engine.errors import InputError


@pytest.mark.parametrize(
    "sampling", [Sampling(0.5), Sampling(1, top_k=3), Sampling(1, top_p=0.6), Sampling(1.7, 9, 0.8)]
)
def test_the_filters_are_those_of_transformers(sampling):
    transformers = pytest.importorskip("transformers")
    logits = np.random.default_rng(0).normal(0, 2, 40).astype("f4")
    scores = torch.tensor(logits)[None] / sampling.temperature
    scores = transformers.TopKLogitsWarper(sampling.top_k or 40)(None, scores)
    scores = transformers.TopPLogitsWarper(sampling.top_p)(None, scores)
    found = distribution(logits, sampling)
    np.testing.assert_allclose(found.after_top_p, scores.softmax(-1)[0, found.tokens], atol=1e-6)
    np.testing.assert_allclose(
        found.model, torch.tensor(logits).softmax(0)[found.tokens], atol=1e-6
    )


@pytest.mark.parametrize(
    ("p", "kept"), [(0.01, [0, 1, 0]), (0.5, [0, 1, 0]), (0.51, [0, 4 / 7, 3 / 7]), (1, None)]
)
def test_top_p_keeps_the_token_that_reaches_p_and_the_order(p, kept):
    probabilities = np.array([0.125, 0.5, 0.375])
    np.testing.assert_allclose(top_p(probabilities, p), kept or probabilities)


def test_each_token_is_drawn_as_often_as_its_probability_says():
    probabilities = np.array([0.0, 0.2, 0.0, 0.5, 0.3, 0.0])
    drawn = [draw(probabilities, number) for number in np.arange(0.0005, 1, 0.001)]
    assert np.bincount(drawn, minlength=6).tolist() == [0, 200, 0, 500, 300, 0]
    assert (draw(probabilities, 0.0), draw(probabilities, 1 - 2**-53)) == (1, 4)


@pytest.mark.parametrize("sampling", [Sampling(0), Sampling(1e-320), Sampling(5, top_k=1)])
def test_greedy_takes_the_best_whatever_the_random_number(sampling):
    logits = np.array([-np.inf, 999, 1000, -1000], "f4")
    assert {next_token(logits, sampling, number) for number in (0, 0.5, 0.999)} == {2}
    assert distribution(logits, sampling).token_at(0.999) == 2


@pytest.mark.parametrize(
    "bad", [{"temperature": -1}, {"temperature": np.nan}, {"top_k": -1}, {"top_p": 0}, {"seed": -1}]
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad)).replace("_", "-")):
        Sampling(**bad)


@pytest.mark.parametrize("temperature", [0, 1])
def test_overflowed_logits_are_refused(temperature):
    with pytest.raises(InputError, match="overflow"):
        next_token(np.array([np.nan, 1.0]), Sampling(temperature), 0.5)


def test_equally_likely_tokens_keep_their_order():
    logits = np.random.default_rng(0).integers(-3, 3, 500).astype(np.float32)
    logits[::7] = -np.inf
    expected = sorted(range(500), key=lambda token: -logits[token])
    assert distribution(logits, Sampling()).tokens.tolist() == expected
