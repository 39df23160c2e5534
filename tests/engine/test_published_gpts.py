"""Published GPTs in our blocks, against transformers. They are tiny, random, and saved here."""

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from nlplab import api
from nlplab.engine.data.pieces import HubPieces
from nlplab.engine.data.sources import Source
from nlplab.engine.decoding.sampling import Sampling
from nlplab.engine.inspect.protocols import HasLens, Samples
from nlplab.engine.labs.gpt.answers import OpenGpt
from nlplab.engine.labs.gpt.scoring import Windows
from nlplab.engine.labs.gpt.vocabulary import Vocabulary
from nlplab.engine.models import excuse, find_model, open_model, score_model

transformers = pytest.importorskip("transformers")

SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 257}
SIZES |= {"max_position_embeddings": 40, "bos_token_id": 0, "eos_token_id": 0}
ROTARY = {"rope_type": "default", "rope_theta": 50.0}
WHOLLY = {"rope_parameters": ROTARY | {"partial_rotary_factor": 1.0}}
OURS = [
    ("GPT2LMHeadModel", {}),
    ("LlamaForCausalLM", {"num_key_value_heads": 2, "rope_parameters": ROTARY}),
    ("LlamaForCausalLM", {"tie_word_embeddings": True, "attention_bias": True, "mlp_bias": True}),
    ("GPTNeoXForCausalLM", {"use_parallel_residual": False, **WHOLLY}),
]
TEXT = "a 苹果 cat"


def saved(folder, architecture, changes):
    torch.manual_seed(0)
    letters = ["</s>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE({letter: n for n, letter in enumerate(letters)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="</s>")
    kind = getattr(transformers, architecture)
    config = kind.config_class(**SIZES | changes, intermediate_size=24, attn_implementation="eager")
    theirs = kind(config).eval().requires_grad_(False)
    for parameter in theirs.parameters():
        parameter += 0.3 * torch.randn_like(parameter)
    theirs.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return theirs, tokenizer(TEXT, return_tensors="pt").input_ids, find_model(str(folder))


def greedy(theirs, ids):
    return theirs.generate(ids, max_new_tokens=12, do_sample=False)[0, ids.size(1) :].tolist()


@pytest.mark.parametrize(("architecture", "changes"), OURS)
def test_everything_agrees_with_transformers(tmp_path, architecture, changes):
    theirs, ids, model = saved(tmp_path, architecture, changes)
    ours = open_model(model, OpenGpt)
    seen = theirs(ids, labels=ids, output_attentions=True, output_hidden_states=True)
    torch.testing.assert_close(ours.network(ids), seen.logits, atol=1e-4, rtol=0)
    sampled = ours.sample(TEXT, Sampling(0), 12)
    assert sampled.tokens == greedy(theirs, ids) and "\ufffd" not in sampled.continuation
    written = torch.cat([ids[0], torch.tensor(sampled.tokens[:-1], dtype=torch.long)])
    np.testing.assert_allclose(
        api.decoder(TEXT, tmp_path).log_probabilities(sampled.tokens[:-1]),
        theirs(written[None]).logits[0, -1].log_softmax(-1),
        atol=1e-3,
    )
    assert ours.surprise(TEXT).loss == pytest.approx(seen.loss.item(), 1e-4)

    [found] = ours.attention(TEXT).maps
    np.testing.assert_allclose(found.weights, torch.cat(seen.attentions), atol=1e-5)
    assert found.queries.pieces[2:8] == ["苹¹", "苹²", "苹³", "果¹", "果²", "果³"]
    walked = ours.walk(TEXT, "decoder", 0, 1, 3).stages[-1].values[-1]
    np.testing.assert_allclose(walked, seen.hidden_states[1][0, 3], atol=1e-4)

    last_norm = [each for name, each in theirs.named_modules() if "Norm" in type(each).__name__]
    norm = getattr(theirs.base_model, "final_layer_norm", last_norm[-1])
    states = [*map(norm, seen.hidden_states[:-1]), seen.hidden_states[-1]]
    for layer, state in zip(ours.lens(TEXT).layers, states, strict=True):
        best = theirs.get_output_embeddings()(state)[0].softmax(-1).max(-1)
        assert [each.token for each in layer] == best.indices.tolist()
        np.testing.assert_allclose([each.probability for each in layer], best.values, atol=1e-4)
    assert {each.final_rank for each in layer} == {1}
    assert "opened" not in vars(ours)  # transformers' copy of the weights was never loaded


def test_a_head_switched_off_is_one_whose_output_counts_for_nothing(tmp_path):
    theirs, ids, model = saved(tmp_path, *OURS[1])
    [found] = open_model(model, OpenGpt).attention(TEXT, off=frozenset({("decoder", 0, 1)})).maps
    theirs.model.layers[0].self_attn.o_proj.weight[:, 4:8] = 0
    wanted = theirs(ids, output_attentions=True).attentions[1][0]
    np.testing.assert_allclose(found.weights[1], wanted, atol=1e-5)


@pytest.mark.parametrize(
    ("architecture", "changes"),
    [
        ("GPTNeoXForCausalLM", {}),
        ("GPT2LMHeadModel", {"scale_attn_by_inverse_layer_idx": True}),
        ("LlamaForCausalLM", {"rope_parameters": ROTARY | {"rope_type": "linear", "factor": 2.0}}),
    ],
)
def test_a_variant_that_our_blocks_lack_writes_in_transformers(tmp_path, architecture, changes):
    theirs, ids, model = saved(tmp_path, architecture, changes)
    assert open_model(model, Samples).sample(TEXT, Sampling(0), 12).tokens == greedy(theirs, ids)
    assert "no logit lens" in excuse(model, HasLens)


def test_sampling_follows_a_generation_config(tmp_path):
    theirs, ids, model = saved(tmp_path, *OURS[0])
    usual = greedy(theirs, ids)
    theirs.generation_config.suppress_tokens = usual[:1]
    theirs.save_pretrained(tmp_path)
    ours = open_model(model, Samples).sample(TEXT, Sampling(0), 12).tokens
    assert ours == greedy(theirs, ids) != usual


def test_a_text_is_scored_in_the_tokens_that_it_has_as_a_whole():
    letters = [*sorted(pre_tokenizers.ByteLevel.alphabet()), "ĊĊ"]  # GPT-2's two line breaks
    tokenizer = Tokenizer(models.BPE({each: n for n, each in enumerate(letters)}, [("Ċ", "Ċ")]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    windows = Windows.of(["a\n\n", "b"], Vocabulary(HubPieces(tokenizer, {}), 0, 0), 8)
    assert windows.targets.tolist() == tokenizer.encode("a\n\nb").ids


def test_eval_gives_transformers_loss(tmp_path):
    theirs, ids, model = saved(tmp_path / "model", *OURS[0])
    (tmp_path / "text.txt").write_bytes(TEXT.encode())
    begun = torch.nn.functional.pad(ids, (1, 0))
    loss = score_model(model, Source(str(tmp_path / "text.txt"))).scores["loss"]
    assert loss == pytest.approx(theirs(begun, labels=begun).loss.item(), 1e-4)
