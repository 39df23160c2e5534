"""Hugging Face models against transformers itself: tiny random ones, and a real one if it can."""

import json
import sys

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from nlplab import api
from nlplab.engine.data.sources import Source
from nlplab.engine.decoding.results import Search
from nlplab.engine.decoding.trace import trace_search
from nlplab.engine.encoders.answers import OpenEncoder
from nlplab.engine.encoders.samples import find_uses
from nlplab.engine.errors import InputError, RunError
from nlplab.engine.inspect.protocols import Attends, FillsMasks, Generates
from nlplab.engine.labs.finetune.lab import FinetuneSettings
from nlplab.engine.labs.finetune.predicting import predict_text
from nlplab.engine.labs.finetune.trainer import FinetuneTrainer
from nlplab.engine.models import find_model, open_model
from nlplab.engine.nn.encoder import Batch, Bert
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Job

transformers = pytest.importorskip("transformers")

WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] the a b cat dog sat ran ##s on mat . 苹 果 was good".split()  # noqa: SIM905
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
SIZES |= {"vocab_size": len(WORDS), "max_position_embeddings": 40, "initializer_range": 0.5}
FIRST, SECOND = "The cats [MASK] on the mat.", "A dog ran 苹果"
TINY = "google/bert_uncased_L-2_H-128_A-2"


def byte_tokenizer(closing):
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({t: n for n, t in enumerate(["<pad>", "</s>", *letters])}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    if closing:
        tokenizer.post_processor = processors.TemplateProcessing(
            "$A </s>", "$A </s> $B </s>", [("</s>", 1)]
        )
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="</s>")


def saved(folder, architecture, **changes):
    """The model as transformers runs it, its tokenizer, and our reference to its folder."""
    torch.manual_seed(0)
    kind = getattr(transformers, architecture)
    tokenizer = transformers.BertTokenizer({word: n for n, word in enumerate(WORDS)})
    sizes = SIZES | {"hidden_dim" if "Distil" in architecture else "intermediate_size": 24}
    if architecture.startswith("GPT2"):
        tokenizer = byte_tokenizer(closing=False)
        sizes = SIZES | {"vocab_size": 258, "eos_token_id": 1, "bos_token_id": 1}
    elif architecture.startswith("T5"):
        tokenizer = byte_tokenizer(closing=True)
        sizes = {"vocab_size": 258, "d_model": 16, "d_kv": 8, "d_ff": 24, "num_layers": 2}
        sizes |= {"num_heads": 2, "decoder_start_token_id": 0, "initializer_factor": 3.0}
    elif architecture.startswith("Bart"):
        tokenizer = byte_tokenizer(closing=True)
        sizes = {"vocab_size": 258, "d_model": 16, "init_std": 0.5, "max_position_embeddings": 60}
        sizes |= {"pad_token_id": 0, "eos_token_id": 1, "decoder_start_token_id": 1}
        for side in ("encoder", "decoder"):
            sizes |= {f"{side}_layers": 1, f"{side}_attention_heads": 2, f"{side}_ffn_dim": 24}
        sizes["forced_eos_token_id"] = None
    model = kind(kind.config_class(**sizes | changes, attn_implementation="eager")).eval()
    with torch.no_grad():
        for parameter in model.parameters():  # or every bias would be 0, and could be mixed up
            parameter += 0.1 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer, find_model(str(folder))


def assert_same_insides(theirs, tokenizer, model, first, second):
    given = dict(tokenizer(first, second, return_tensors="pt", return_token_type_ids=True))
    if getattr(theirs.config, "type_vocab_size", 0) < 2:
        del given["token_type_ids"]
    with torch.no_grad():
        wanted = theirs(**given, output_attentions=True, output_hidden_states=True)
        opened = open_model(model, OpenEncoder).opened
        row = opened.read(first, second).row
        states = opened.encoder.inspect(Batch.of([row]))[0]
    assert row.ids == given["input_ids"][0].tolist()
    torch.testing.assert_close(states, torch.stack(wanted.hidden_states), atol=1e-4, rtol=1e-4)
    weights = open_model(model, Attends).attention(first, second).maps[0].weights
    np.testing.assert_allclose(weights, torch.cat(wanted.attentions), atol=1e-5)
    best = wanted.logits[0, row.ids.index(tokenizer.mask_token_id)].softmax(-1).topk(5)
    candidates = open_model(model, FillsMasks).fill(f"{first} || {second}").blanks[0].candidates
    assert [each.label for each in candidates] == tokenizer.convert_ids_to_tokens(best.indices)
    assert [each.probability for each in candidates] == pytest.approx(
        best.values.tolist(), abs=1e-5
    )


@pytest.mark.parametrize(
    ("architecture", "changes", "ours"),
    [
        ("BertForMaskedLM", {}, True),
        ("DistilBertForMaskedLM", {}, True),
        ("BertForMaskedLM", {"hidden_act": "relu"}, False),
        ("RobertaForMaskedLM", {"pad_token_id": 0, "type_vocab_size": 1}, False),
    ],
)
def test_attention_states_and_masks_equal_transformers(tmp_path, architecture, changes, ours):
    theirs, tokenizer, model = saved(tmp_path, architecture, **changes)
    assert isinstance(open_model(model, OpenEncoder).opened.encoder, Bert) == ours
    assert_same_insides(theirs, tokenizer, model, FIRST, SECOND)
    assert "was cut to the limit" in open_model(model, Attends).attention("cat " * 60).notes[0]


def test_texts_filled_together_are_filled_as_alone():
    model = open_model("bert-en", FillsMasks)
    texts = ["A [MASK] and a [MASK] sat on the old mat.", "[MASK] ran.", "He [MASK] || She left."]
    together = model.fill_all([model.read_masked(text) for text in texts], top=2)
    for found, alone in zip(together, (model.fill(text, 2) for text in texts), strict=True):
        for blank, wanted in zip(found.blanks, alone.blanks, strict=True):
            assert blank.candidates[0].label == wanted.candidates[0].label
            best = wanted.candidates[0].probability
            assert blank.candidates[0].probability == pytest.approx(best, abs=1e-5)


def test_a_real_model_equals_transformers():
    model = find_model(f"hf:{TINY}")
    try:
        open_model(model, FillsMasks)
    except (InputError, RunError):
        pytest.skip("no hub")
    theirs = transformers.AutoModelForMaskedLM.from_pretrained(TINY, attn_implementation="eager")
    tokenizer = transformers.AutoTokenizer.from_pretrained(TINY)
    assert_same_insides(theirs, tokenizer, model, "Zürich is a [MASK] city.", "It's unremarkable!")


def test_senses_are_cosines_of_transformers_states(tmp_path):
    theirs, tokenizer, model = saved(tmp_path, "BertModel")
    sentences = ["the cats sat", "a dog ran on the good cats ."]
    found = open_model(model, OpenEncoder).senses(
        find_uses("cats", [("", each) for each in sentences])
    )
    with torch.no_grad():
        a, b = (theirs(**tokenizer(each, return_tensors="pt"))[0][0] for each in sentences)
    wanted = torch.cosine_similarity(a[2:4].mean(0), b[7:9].mean(0), dim=0)
    assert found.similarity[-1, 0, 1] == pytest.approx(wanted.item(), abs=1e-5)
    with pytest.raises(InputError, match="no head that fills"):
        open_model(model, FillsMasks).fill(FIRST)


@pytest.mark.parametrize("architecture", ["GPT2LMHeadModel", "T5ForConditionalGeneration"])
def test_our_beam_search_drives_models_that_write(tmp_path, architecture):
    theirs, tokenizer, model = saved(tmp_path, architecture)
    prompt, causal = tokenizer("a cat", return_tensors="pt").input_ids, "GPT2" in architecture
    writing = open_model(model, Generates).generation("a cat")
    trace = trace_search(writing, Search(width=3))
    greedy = theirs.generate(prompt, max_new_tokens=writing.limit, do_sample=False)[0].tolist()
    assert list(trace.greedy.hypothesis.tokens) == greedy[prompt.size(1) if causal else 1 :]

    decoder, own = api.decoder("a cat", model.name), []
    while len(own) < writing.limit and decoder.end not in own:
        own.append(decoder.log_probabilities(own).argmax())
    assert tuple(own) == trace.greedy.hypothesis.tokens

    best = trace.finished[0].hypothesis
    tokens = torch.tensor([best.tokens])
    with torch.no_grad():
        if causal:
            scores = theirs(torch.cat([prompt, tokens], 1)).logits[:, prompt.size(1) - 1 : -1]
        else:
            scores = theirs(prompt, labels=tokens).logits
        read = {} if causal else {"decoder_input_ids": torch.tensor([greedy[:-1]])}
        seen = theirs(prompt, **read, output_attentions=True)
    total = scores.log_softmax(-1).gather(2, tokens[..., None]).sum().item()
    assert best.log_probability == pytest.approx(total, abs=1e-3)
    first = open_model(model, Attends).attention("a cat").maps[0]
    wanted = torch.cat(seen.attentions if causal else seen.cross_attentions)
    np.testing.assert_allclose(first.weights, wanted, atol=1e-5)
    assert (first.masked is not None) == causal


def test_a_prompt_reaches_the_model_exactly_as_typed(tmp_path):
    _, tokenizer, model = saved(tmp_path, "GPT2LMHeadModel")
    opened, text = open_model(model, OpenEncoder), " a || b\tＡ "
    assert [index for index, _ in opened.tokenize(text)] == tokenizer(text).input_ids
    assert opened.read(text).row.ids == tokenizer(text).input_ids


def greedy_of(model, text="a cat"):
    writing = open_model(model, Generates).generation(text)
    return writing, list(trace_search(writing, Search(width=2)).greedy.hypothesis.tokens)


@pytest.mark.parametrize("architecture", ["BartForConditionalGeneration", "GPT2LMHeadModel"])
@pytest.mark.parametrize(
    "rules",
    [
        lambda usual: {"forced_bos_token_id": 0, "begin_suppress_tokens": usual},
        lambda usual: {"forced_eos_token_id": 1, "max_new_tokens": 4},
        lambda usual: {"eos_token_id": [1, usual[0]]},
        lambda usual: {"eos_token_id": usual[0], "min_new_tokens": 25, "max_new_tokens": 30},
        lambda usual: {"eos_token_id": usual[0], "min_length": 12},
        lambda usual: {"no_repeat_ngram_size": 1, "encoder_no_repeat_ngram_size": 1},
        lambda usual: {"repetition_penalty": 5.0, "encoder_repetition_penalty": 3.0},
        lambda usual: {"bad_words_ids": [usual[:2]], "sequence_bias": [[[7], 2.0]]},
        lambda usual: {"suppress_tokens": usual, "exponential_decay_length_penalty": (2, 3.0)},
    ],
)
def test_a_generation_config_is_followed_as_in_transformers(tmp_path, architecture, rules):
    theirs, tokenizer, plain = saved(tmp_path / "plain", architecture)
    usual = greedy_of(plain)[1]
    theirs.generation_config.update(**rules(usual))
    for part in (theirs, tokenizer):
        part.save_pretrained(tmp_path / "ruled")
    writing, ours = greedy_of(str(tmp_path / "ruled"))
    prompt = tokenizer("a cat", return_tensors="pt").input_ids
    wanted = theirs.generate(prompt, max_new_tokens=writing.limit)[0].tolist()
    wanted = wanted[prompt.size(1) if "GPT2" in architecture else 1 :]
    if wanted[-1] == usual[0] and "eos_token_id" in rules(usual):  # one end stands for all
        wanted[-1] = writing.decoder().end
    assert ours == wanted != usual


def as_pickle(folder, theirs):
    (folder / "model.safetensors").unlink()
    torch.save(theirs.state_dict(), folder / "pytorch_model.bin")


@pytest.mark.parametrize("pickled", [False, True])
def test_an_older_model_has_its_forced_token_in_config_json(tmp_path, pickled):
    theirs = saved(tmp_path, "BartForConditionalGeneration")[0]
    (tmp_path / "generation_config.json").unlink()
    config = json.loads((tmp_path / "config.json").read_text()) | {"forced_bos_token_id": 9}
    (tmp_path / "config.json").write_text(json.dumps(config))
    if pickled:
        as_pickle(tmp_path, theirs)
    writing, ours = greedy_of(str(tmp_path))
    assert ours[0] == 9 == writing.encode("a prefix")[0] and "forced_bos" in writing.notes[0]


@pytest.mark.parametrize("changes", [{}, {"hidden_act": "relu"}])
def test_a_model_with_only_a_bin_file_is_the_same_model(tmp_path, changes):
    theirs, tokenizer, model = saved(tmp_path, "BertForMaskedLM", **changes)
    as_pickle(tmp_path, theirs)
    assert_same_insides(theirs, tokenizer, model, FIRST, SECOND)


@pytest.mark.parametrize("architecture", ["BertModel", "GPT2LMHeadModel"])
def test_code_in_a_pickle_is_never_run(tmp_path, monkeypatch, architecture):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    model = saved(tmp_path, architecture)[2]
    (tmp_path / "model.safetensors").unlink()
    torch.save({"weight": Trap()}, tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="never run"):
        open_model(model, Attends).attention("a")
    monkeypatch.setattr(torch, "__version__", "2.9.1")
    with pytest.raises(InputError, match="Upgrade torch"):
        open_model(model, Attends).attention("a")
    assert not (tmp_path / "ran").exists()


def test_a_model_that_came_fine_tuned_predicts_as_in_transformers(tmp_path):
    labels = {0: "no", 1: "yes"}
    theirs, tokenizer, model = saved(tmp_path, "BertForSequenceClassification", id2label=labels)
    wanted = theirs(**tokenizer("the cat sat", return_tensors="pt")).logits.softmax(-1)[0, 1].item()
    assert predict_text(model, "the cat sat")[0].probabilities["yes"] == pytest.approx(wanted, 1e-4)


@pytest.mark.parametrize(
    ("architecture", "task"),
    [("BertForMaskedLM", "qa"), ("RobertaForMaskedLM", "tag"), ("GPT2LMHeadModel", "classify")],
)
def test_a_fine_tuned_model_outlives_its_base_folder(tmp_path, monkeypatch, architecture, task):
    folder = tmp_path / "base"
    saved(folder, architecture)
    trainer = FinetuneTrainer(Job(FinetuneSettings(task, str(folder), batch=4), Source()))
    for step in range(3):
        trainer.step(step, 0.5)
    wanted = trainer.predictor.predict(trainer.dev[:1]).found[0]
    checkpoint = trainer.save()
    checkpoint.write(tmp_path / "saved")
    folder.rename(tmp_path / "gone")
    monkeypatch.setattr(Model, "load", lambda _: checkpoint.read(tmp_path / "saved"))
    model = Model("finetune", "tuned", tmp_path)
    assert predict_text(model, trainer.dev[0].text, trainer.dev[0].second)[0] == wanted


def test_code_in_a_folder_is_never_run(tmp_path):
    saved(tmp_path, "BertModel")
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="never run"):
        open_model(str(tmp_path), Attends).attention("a")
    assert not (tmp_path / "ran").exists()


def test_a_damaged_folder_gets_a_message(tmp_path):
    model = saved(tmp_path, "BertModel")[2]
    (tmp_path / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(InputError, match="Cannot open"):
        open_model(model, Attends).attention("a")


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match=r"pip install '\.\[hf\]'"):
        open_model("hf:some/model", Attends).attention("a")
