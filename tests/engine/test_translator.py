import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from nlplab.engine.data.sources import Source
from nlplab.engine.decoding.results import Search
from nlplab.engine.decoding.trace import trace_search
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.protocols import Generates, SwitchesHeads
from nlplab.engine.inspect.recorded import Recorded
from nlplab.engine.inspect.walk import walk
from nlplab.engine.labs.translator.answers import OpenTranslator
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.model import shifted
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.labs.translator.samples import EVERYDAY
from nlplab.engine.labs.translator.scoring import bleu, forced_scores, transplant
from nlplab.engine.labs.translator.sentence import generation
from nlplab.engine.labs.translator.trainer import TranslatorTrainer
from nlplab.engine.labs.translator.translator import Translator, load_translator
from nlplab.engine.models import find_model, open_model
from nlplab.engine.nn.devices import has_bfloat16, mixed_precision
from nlplab.engine.settings import build
from nlplab.engine.training.trainer import Job

PAIRS = {"eins zwei": "one two", "zwei": "two", "drei": "three", "drei drei eins": "three one"}
SOURCES = [pair.source for pair in EVERYDAY]
STARTERS = ["translator-zh-en", "translator-zh-en-lstm"]
ARCHITECTURES = [
    {"arch": "transformer"},
    {"arch": "lstm", "decoder_layers": 2, "encoder_layers": 2},
    {"arch": "lstm-plain"},
    {"arch": "nat"},
    {"arch": "nat", "nat_length": "fixed", "nat_slots": 12},
]


@pytest.fixture
def trainer(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("".join(f"{a}\t{b}\n" for a, b in PAIRS.items()))

    def make(seed=0, **given):
        small = {"width": 32, "feed_forward": 32, "rate": 0.02, "embedding_dropout": 0}
        return TranslatorTrainer(
            Job(build(TranslatorSettings, small | given), Source(str(path)), seed)
        )

    return make


def translator_of(trainer):
    return Translator.of(trainer.network, trainer.vocabulary)


@pytest.mark.parametrize("given", ARCHITECTURES, ids=str)
def test_every_architecture_learns_a_four_row_file(trainer, given):
    learner = trainer(**given)
    for step in range(60):
        learner.step(step, step / 60)
    found = translator_of(learner).translate([*PAIRS, "", " "])
    assert [each.translation for each in found] == [*PAIRS.values(), "", ""]
    assert learner.evaluate(final=True)["forced"] == 100


@pytest.mark.parametrize("given", ARCHITECTURES[:2] + ARCHITECTURES[3:4], ids=str)
def test_a_resumed_run_ends_with_the_same_weights(trainer, given):
    given = given | {"dropout": 0.2, "word_dropout": 0.2, "batch_tokens": 12}
    given |= {"scheduled_sampling": 0.9} if given["arch"] != "nat" else {}
    whole, resumed = trainer(**given), trainer(**given)
    for step in range(6):
        if step == 3:
            resumed.load(whole.save())
        for each in [whole] if step < 3 else [whole, resumed]:
            each.step(step, step / 6)
    np.testing.assert_equal(whole.save().weights, resumed.save().weights)


@pytest.mark.parametrize(
    "given",
    [*ARCHITECTURES[:3], {"norm": "post"}, {"norm": "none", "residuals": False, "feed_forward": 0}],
    ids=str,
)
def test_cached_equals_uncached_and_the_batch_does_not_matter(trainer, given):
    translator = translator_of(trainer(**given))
    sources = [translator.vocabulary.encode(Pair(text, ""))[0] for text in PAIRS]
    for source, best in zip(sources, translator.search(sources, Search(3)), strict=True):
        assert translator.search([source], Search(3))[0].tokens == best.tokens
        network = translator.network
        target = network.batch([best.tokens])
        logits = network.logits(network(network.batch([source]), shifted(target)))
        total = logits.log_softmax(-1).gather(-1, target[..., None]).sum()
        assert total.item() == pytest.approx(best.log_probability, abs=1e-3)


@pytest.mark.parametrize("name", STARTERS)
def test_the_traced_search_finds_what_the_batched_one_does(name):
    model = find_model(name)
    for text, found in zip(SOURCES, load_translator(model).translate(SOURCES), strict=True):
        trace = trace_search(open_model(model, Generates).generation(text), Search())
        assert trace.finished[0].text == found.translation
        assert sum(trace.steps[1][1].attention) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("search", [Search(1), Search(), Search(20, 0.5), Search(4, 2, 3)], ids=str)
def test_numpy_translates_as_torch_does(search):
    quick = load_translator(find_model(STARTERS[0]))
    in_torch = replace(quick, weights={})
    assert quick.quick and not in_torch.quick
    ours, theirs = (each.translate(SOURCES, search) for each in (quick, in_torch))
    for one, other in zip(ours, theirs, strict=True):
        assert one.translation == other.translation
        assert one.log_probability == pytest.approx(other.log_probability, abs=1e-3)


@pytest.mark.parametrize("shift", [0, 200, -200])
@pytest.mark.parametrize(
    "given", [{"positions": False, "causal_mask": False}, {"width": 9, "heads": 3}], ids=str
)
def test_numpy_follows_the_switches_and_takes_any_logits(trainer, given, shift):
    learner = trainer(**given)
    with torch.no_grad():
        for parameter in learner.network.parameters():  # gains and biases too
            parameter += 0.3 * torch.randn_like(parameter)
        learner.network.output_bias += shift
    quick = translator_of(learner)
    assert quick.quick
    pairs = [[5, 6, 7, 2], [8, 2]], [[9, 2], [7, 6, 5, 2]]
    np.testing.assert_allclose(quick.quick.forced(*pairs), quick.network.forced(*pairs), atol=1e-3)
    decoders = [each.start(pairs[0]) for each in (quick, replace(quick, weights={}))]
    tokens = None
    for rows in ([0, 0, 1], [1, 2, 2, 2], [3, 1], [0]):
        np.testing.assert_allclose(*(each.step(tokens) for each in decoders), atol=1e-3)
        tokens = np.arange(len(rows)) + 5
        for each in decoders:
            each.keep(np.array(rows))


def test_numpy_attends_as_torch_does():
    opened = open_model(STARTERS[0], OpenTranslator)
    ours, theirs = opened.attention(SOURCES[1]), Recorded.attention(opened, SOURCES[1])
    for one, other in zip(ours.maps, theirs.maps, strict=True):
        assert (one.kind, one.queries, one.keys) == (other.kind, other.queries, other.keys)
        np.testing.assert_allclose(one.weights, other.weights, atol=1e-4)
        np.testing.assert_equal(one.masked, other.masked)
    quick = opened.translator
    traces = (
        trace_search(generation(each, SOURCES[1], frozenset()), Search())
        for each in (quick, replace(quick, weights={}))
    )
    attended = ([each.attention for step in trace.steps for each in step] for trace in traces)
    np.testing.assert_allclose(*attended, atol=1e-4)


@pytest.mark.parametrize("wrong", [{"encoder_layers": 3}, {"feed_forward": 8}, {"width": 64}])
def test_settings_that_do_not_fit_the_weights_are_left_to_torch_to_refuse(wrong):
    translator = load_translator(find_model(STARTERS[0]))
    assert not replace(translator, settings=replace(translator.settings, **wrong)).quick


@pytest.mark.parametrize("given", [{"scheduled_sampling": 0.1}, *ARCHITECTURES[1::2]], ids=str)
def test_bfloat16_gives_nearly_the_gradients_of_float32(trainer, given):
    def gradients(learner):
        learner.loss(0, 0.0).objective.backward()
        return torch.cat([each.grad.flatten() for each in learner.network.parameters()])

    exact, learner = gradients(trainer(**given)), trainer(**given)
    if not has_bfloat16(learner.device):
        pytest.skip("this processor has no bfloat16")
    with mixed_precision(learner.device):
        assert (gradients(learner) - exact).norm() < 0.1 * exact.norm()


def test_the_switches_remove_what_they_name(trainer):
    def states(network, source, written):
        return network.eval()(torch.tensor([source]), torch.tensor([written]))[0]

    for on in (True, False):
        network = trainer(positions=on, causal_mask=on).network
        usual = states(network, [5, 6, 7], [1, 8])
        assert usual.allclose(states(network, [7, 5, 6], [1, 8]), atol=1e-5) != on
        assert usual[0].allclose(states(network, [5, 6, 7], [1, 9])[0], atol=1e-5) == on


def test_a_block_walk_adds_up():
    seen = open_model(STARTERS[0], OpenTranslator).observe(SOURCES[0])
    stages = {s.name: s for s in reversed(walk(seen, "decoder", 1, 2, 3).stages)}
    query, *keys = stages["self query"].values
    products, scaled, masked, weights = stages["softmax"].values.T
    np.testing.assert_allclose(keys @ query, products, atol=1e-3)
    np.testing.assert_allclose(products / 32**0.5, scaled, atol=1e-5)
    assert np.isinf(masked).tolist() == [n > 3 for n in range(len(keys))]
    np.testing.assert_allclose(np.exp(masked) / np.exp(masked).sum(), weights, atol=1e-5)
    total, *terms = stages["values"].values
    np.testing.assert_allclose(sum(terms), total, atol=1e-4)


def test_a_training_pair_shows_the_loss_that_is_scored():
    model = find_model(STARTERS[0])
    rows = open_model(model, OpenTranslator).training_pair(EVERYDAY[6])
    real = [row for row in rows if row.loss is not None]
    assert [row.written for row in real] == ["<s>", *(row.target for row in real[:-1])]
    assert rows[len(real)].target == "<pad>"
    scored = forced_scores(load_translator(model), EVERYDAY[6:7])["loss"]
    assert np.mean([row.loss for row in real]) == pytest.approx(scored, abs=1e-4)


def test_without_cross_attention_the_source_is_not_read():
    model = find_model(STARTERS[0])
    off = frozenset(("cross", layer, head) for layer in range(2) for head in range(4))
    one, other = (
        open_model(model, SwitchesHeads).attention(text, None, off) for text in SOURCES[2:4]
    )
    assert (
        one.output == other.output != open_model(model, SwitchesHeads).attention(SOURCES[2]).output
    )
    assert not one.maps[0].weights.any()


def test_a_long_line_is_translated_in_parts_and_announced():
    translator = load_translator(find_model(STARTERS[0]))
    short, long = found = translator.translate([SOURCES[0], SOURCES[0] * 30])
    assert long.translation == " ".join([short.translation] * 30)
    assert "Line 2 is longer" in translator.warnings(found)[0]
    endless = "我爱你" * 200
    pieces = [piece for part in translator.parts(endless) for piece in part[:-1]]
    assert translator.vocabulary.source.decode(pieces) == endless


def test_swapping_encoders_moves_only_the_encoder(trainer):
    donor, host = (translator_of(trainer(seed)) for seed in (1, 2))
    joined = transplant(donor, host).network
    source = torch.tensor([[5, 6]])
    assert joined.encode(source, None).equal(donor.network.encode(source, None))
    assert joined.target_embedding.equal(host.network.target_embedding)


def test_chinese_is_scored_by_characters():
    assert bleu(["我爱机器学习"], ["我爱机器学习"]) == pytest.approx(100)
    for text in (
        "わたしはがくせいです",
        "私は学生です",
        "ฉัน ชอบเรียน",
        "ខ្ញុំចូលចិត្ត",
        "ᏣᎳᎩᎦᏬᏂ",
        "Go on",
    ):
        assert bleu([text], [text]) == pytest.approx(100)
    assert bleu(["わたしはがくせいだ"], ["わたしはがくせいです"]) == pytest.approx(
        100 * math.exp(1 - 10 / 9) * (8 / 9 * 7 / 8 * 6 / 7 * 5 / 6) ** 0.25
    )
    assert 0 < bleu(["我爱机器学习啊"], ["我爱机器学习"]) < 100


def test_impossible_settings_are_refused(trainer):
    with pytest.raises(InputError, match="memory"):
        trainer(width=4096, feed_forward=32768, encoder_layers=48, decoder_layers=48)
    with pytest.raises(InputError, match="--heads 3"):
        replace(TranslatorSettings(), heads=3)
