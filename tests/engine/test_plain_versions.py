"""Each plain version against something independent, and the real models run through them."""

from collections import Counter
from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from nlplab.engine.data import bpe
from nlplab.engine.data.subwords import Subwords
from nlplab.engine.decoding.batched_beam import batched_beam_search
from nlplab.engine.decoding.beam import beam_search
from nlplab.engine.decoding.beam_step import beam_step
from nlplab.engine.decoding.results import Search
from nlplab.engine.decoding.search import next_log_probabilities
from nlplab.engine.labs.translator.model import shifted
from nlplab.engine.labs.translator.translator import load_translator
from nlplab.engine.models import find_model
from nlplab.engine.nn.attention import attention, cached_attention, multi_head_attention
from nlplab.engine.nn.decoder import CachedDecoder
from nlplab.engine.nn.layer_norm import layer_norm
from nlplab.engine.nn.lstm import LSTM, lstm_cell
from nlplab.engine.nn.masks import causal_mask, padding_mask
from nlplab.engine.nn.positions import add_positions, sinusoids
from nlplab.engine.nn.recorder import Recorder
from nlplab.engine.nn.teacher_forcing import shift_right
from nlplab.engine.nn.transformer import BlockShape, Stack, block
from nlplab.engine.versions import replacing

close = partial(torch.testing.assert_close, atol=1e-4, rtol=1e-4)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("mask", [None, torch.ones(3, 5, dtype=torch.bool).tril(1)])
def test_attention_equals_torchs(mask):
    query, key, value = torch.randn(2, 2, 3, 4), torch.randn(2, 2, 5, 4), torch.randn(2, 2, 5, 7)
    theirs = nn.functional.scaled_dot_product_attention(query, key, value, mask)
    close(attention.plain(query, key, value, mask), theirs)


def test_layer_norm_equals_torchs():
    x, gain, bias = torch.randn(2, 3, 5), torch.randn(5), torch.randn(5)
    close(layer_norm.plain(x, gain, bias, 0.1), torch.layer_norm(x, [5], gain, bias, 0.1))


def test_the_lstm_cell_and_the_recorded_gates_equal_torchs():
    layer, x, recorder = LSTM(3, 4), torch.randn(2, 5, 3), Recorder()
    hidden, (_, last_cell) = layer.lstm(x)
    with replacing({lstm_cell: lstm_cell.plain}):
        close(layer(x, recorder=recorder), hidden)
    output_gate = recorder["gates"][:, -1, 2]
    close(output_gate * last_cell[0].tanh(), hidden[:, -1])


def test_masks_positions_and_shifted_targets():
    tokens = torch.tensor([[5, 6, 2], [7, 2, 0]])
    assert causal_mask(2).tolist() == [[True, False], [True, True]]
    assert padding_mask(tokens, 0).tolist() == [[[[True, True, True]]], [[[True, True, False]]]]
    assert shift_right(tokens, 1, 0).tolist() == [[1, 5, 6], [1, 7, 0]]
    angles = torch.tensor([3, 3, 0.03, 0.03])
    close(sinusoids(4, 4)[3], torch.where(torch.arange(4) % 2 == 0, angles.sin(), angles.cos()))


def test_a_decoder_only_model_writes_the_same_with_and_without_its_cache():
    table, stack = nn.Embedding(9, 8), Stack(BlockShape(8, 2, 16), 2)
    logits, prompt = nn.Linear(8, 9), [3, 1, 4]

    def embed(tokens, first=0):
        return add_positions(table(tokens), first)

    def uncached(prefix):
        tokens = torch.tensor([[*prompt, *prefix]])
        states = stack(embed(tokens), causal_mask(tokens.size(1)))
        return logits(states[0, -1]).log_softmax(-1).tolist()

    start = partial(CachedDecoder, embed, stack, logits, torch.tensor([prompt]), 0)
    close(next_log_probabilities(start(), (5, 8)), uncached((5, 8)))
    decoder = start(recorder=Recorder())
    best = batched_beam_search(decoder, [6], Search(3))[0][0]
    tokens, total = beam_search(uncached, 0, 3, 6, 1.0)
    assert (best.tokens, best.log_probability) == (tokens, pytest.approx(total, abs=1e-4))
    assert decoder.attention().shape == (len(decoder.caches[0].own.stored[0]), len(prompt))


@given(st.lists(st.text("abc", min_size=1, max_size=7), min_size=1, max_size=12))
def test_bpe_agrees_with_the_tokenizers_library(words):
    subwords = Subwords.learn(words, 30, [])
    for word in words:
        theirs = [subwords.pieces[index] for index in subwords.encode(word)]
        assert bpe.encode(" " + word, subwords.merges) == theirs


def test_merges_are_learnt_as_the_library_learns_them():
    counts = Counter({"abcd": 16, "bcd": 8, "cd": 4, "xy": 3, "z": 2, "zx": 1})  # with no ties
    texts = [f"。{word}" for word in counts.elements()]  # so that no word begins with a space
    merges = [("c", "d"), ("b", "cd"), ("a", "bcd"), ("x", "y")]
    assert bpe.learn_merges(counts, 10) == merges and bpe.learn_merges(counts, 2) == merges[:2]
    by_library = Subwords.learn(texts, 30, []).merges
    with replacing({bpe.learn_merges: bpe.learn_merges.plain}):
        assert Subwords.learn(texts, 30, []).merges == by_library == [(" ", "。"), *merges]


def test_a_plain_version_is_given_no_spaces():
    def cut_at_spaces(word, merges):
        return " ".join(bpe.encode.plain(word, merges)).split()

    text = "the cat\tsat  on the mat"
    subwords = Subwords.learn([text] * 2, 30, [])
    ids = subwords.encode(text)
    with replacing({bpe.encode: cut_at_spaces}):
        assert subwords.encode(text) == ids


def outputs(translator):
    """What it writes, and how it scores a given translation."""
    sources = [[*translator.vocabulary.source.encode(text), 2] for text in ("我爱你。", "好ñ")]
    found = translator.search(sources, Search(2))
    target = translator.network.batch([each.tokens for each in found])
    states = translator.network(translator.network.batch(sources), shifted(target))
    return [each.tokens for each in found], states[target != 0]


IN_THE_TRANSFORMER = [attention, multi_head_attention, cached_attention, layer_norm, block]
IN_THE_TRANSFORMER += [causal_mask, padding_mask, sinusoids, shift_right, beam_search, bpe.encode]


@pytest.mark.parametrize(
    ("starter", "function"),
    [("translator-zh-en", function) for function in (*IN_THE_TRANSFORMER, beam_step)]
    + [
        ("translator-zh-en-lstm", function)
        for function in (lstm_cell, attention, beam_search, beam_step)
    ],
    ids=lambda each: getattr(each, "__name__", each),
)
def test_a_starter_runs_through_a_stand_in(starter, function):
    translator, calls = load_translator(find_model(starter)), []

    def stand_in(*arguments):
        calls.append(arguments)
        return function.plain(*arguments)

    tokens, states = outputs(translator)
    with replacing({function: stand_in}):
        plain_tokens, plain_states = outputs(translator)
    assert calls and plain_tokens == tokens and not function.is_replaced
    close(plain_states, states)


def test_the_picture_shows_the_weights_of_a_stand_in():
    def evenly(query, key, value, mask):
        return value.mean(2, keepdim=True).expand(-1, -1, query.size(2), -1)

    recorder = Recorder()
    with replacing({attention: evenly}):
        Stack(BlockShape(8, 2, 0), 1)(torch.randn(1, 5, 8), recorder=recorder)
    close(recorder["0.self.weights"], torch.full((1, 2, 5, 5), 0.2))
