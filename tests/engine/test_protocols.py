"""Which model answers what, and what a new network gets from passing a recorder down."""

from importlib.util import find_spec

import numpy as np
import pytest
import torch

from nlplab.engine.data.tokens import Tokens
from nlplab.engine.errors import InputError
from nlplab.engine.inspect import protocols
from nlplab.engine.inspect.protocols import OpenModel, SwitchesHeads, Walks
from nlplab.engine.inspect.recorded import Observed, Recorded, recorder_without
from nlplab.engine.labs import LABS, entry, find_lab
from nlplab.engine.models import excuse, find_model, open_model
from nlplab.engine.nn.masks import causal_mask
from nlplab.engine.nn.transformer import BlockShape, Stack

PROTOCOLS = [
    each
    for each in vars(protocols).values()
    if isinstance(each, type) and issubclass(each, OpenModel) and each is not OpenModel
]
READS = {"Tokenizes", "Merges", "Attends", "SwitchesHeads"}
WRITES = READS | {"Translates", "Generates"}


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("translator-zh-en", WRITES | {"Walks", "HasPositions"}),
        ("translator-zh-en-lstm", WRITES | {"HasGates"}),
        ("bert-en", READS | {"Walks", "FillsMasks"}),
        ("parser-en", set()),
        ("vectors-en", set()),
        ("spirals", set()),
    ],
)
def test_each_starter_answers_its_protocols_and_names_what_it_lacks(name, answers):
    model = find_model(name)
    assert {each.__name__ for each in PROTOCOLS if not excuse(model, each)} == answers
    for protocol in PROTOCOLS:
        if protocol.__name__ in answers:
            assert open_model(name, protocol) is open_model(model, protocols.Attends)
        else:
            with pytest.raises(InputError, match=protocol.lacking.format(model=name)):
                open_model(name, protocol)


def test_each_protocols_starter_answers_it():
    assert [excuse(find_model(each.starter), each) for each in PROTOCOLS] == [""] * len(PROTOCOLS)


@pytest.mark.parametrize("name", LABS)
def test_a_labs_entries_exist(name):
    lab = find_lab(name)
    assert lab.name == name
    assert all(callable(entry(each)) for each in (lab.opener, lab.scorer, lab.trainer))
    for file in ("lab", "data", "model", "trainer", "scoring"):
        assert find_spec(f"nlplab.engine.labs.{name}.{file}"), file


class Decoder(Recorded):
    """All that a decoder-only lab has to write."""

    stacks = ("decoder",)

    def __init__(self):
        torch.manual_seed(0)
        self.stack, self.table = Stack(BlockShape(8, 2, 16), 2), torch.randn(128, 8)

    @torch.no_grad()
    def observe(self, text, second=None, off=frozenset()):
        recorder, tokens = recorder_without(off), Tokens.single(*text)
        x = self.table[list(map(ord, text))][None]
        self.stack(x, causal_mask(len(text)), recorder=recorder.within("decoder"))
        return Observed(recorder, {"decoder": (tokens, tokens)}, self.stack.shape, causal=True)


def test_a_decoder_only_network_gets_maps_switches_and_the_walk():
    model = Decoder()
    [usual] = model.attention("abcd").maps
    assert usual.kind == "decoder" and np.array_equal(usual.masked, usual.weights[0, 0] == 0)
    [changed] = model.attention("abcd", off=frozenset({("decoder", 0, 1)})).maps
    assert not changed.weights[0, 1].any() and changed.off == ((0, 1),)
    assert np.array_equal(changed.weights[0, 0], usual.weights[0, 0])
    assert not np.allclose(changed.weights[1], usual.weights[1])
    stages = {each.name: each for each in model.walk("abcd", "decoder", 1, 0, 1).stages}
    assert np.isinf(stages["mask"].values[:, -1]).tolist() == [False, False, True, True]
    np.testing.assert_allclose(stages["softmax"].values[:, -1], usual.weights[1, 0, 1])


def test_bert_walks_and_switches_heads_as_transformers_computes_them(tmp_path):
    transformers = pytest.importorskip("transformers")
    torch.manual_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b", "cat"]
    sizes = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=8, initializer_range=0.5, attn_implementation="eager", **sizes
    )
    theirs = transformers.BertModel(config).eval().requires_grad_(False)
    theirs.save_pretrained(tmp_path)
    transformers.BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(tmp_path)
    ids = torch.tensor([[2, 5, 7, 3]])

    walk = open_model(str(tmp_path), Walks).walk("a cat", "encoder", 1, 0, 2)
    np.testing.assert_allclose(walk.stages[-1].values[-1], theirs(ids)[0][0, 2], atol=1e-4)
    assert "GELU" in next(each.formula for each in walk.stages if each.name == "feed-forward")

    off = frozenset({("encoder", 0, 1)})
    [found] = open_model(str(tmp_path), SwitchesHeads).attention("a cat", off=off).maps
    theirs.encoder.layer[0].attention.output.dense.weight[:, 4:] = 0  # the second head's share
    wanted = theirs(ids, output_attentions=True).attentions[1][0]
    np.testing.assert_allclose(found.weights[1], wanted, atol=1e-5)
