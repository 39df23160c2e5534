"""The GPT lab: its data, training, what it can be asked, and its export."""

import gc
import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from nlplab.engine import launch, worker
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.record import Record
from nlplab.engine.data.sources import Source
from nlplab.engine.data.spelling import Spelling
from nlplab.engine.data.texts import Paragraph
from nlplab.engine.decoding.results import Search
from nlplab.engine.decoding.sampling import Sampling, distribution
from nlplab.engine.decoding.trace import trace_search
from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError
from nlplab.engine.export import export_run
from nlplab.engine.inspect.induction import induction
from nlplab.engine.labs.gpt.answers import OpenGpt
from nlplab.engine.labs.gpt.data import GptReader, at_most, is_a_list
from nlplab.engine.labs.gpt.lab import GptSettings
from nlplab.engine.labs.gpt.trainer import GptTrainer
from nlplab.engine.labs.gpt.vocabulary import learn_bpe, learn_characters, stream_of
from nlplab.engine.models import find_model, open_model, score_model
from nlplab.engine.nn.attention import attention
from nlplab.engine.nn.bfloat16_attention import attention_in_bfloat16
from nlplab.engine.nn.masks import causal_mask
from nlplab.engine.nn.rotary import rotate
from nlplab.engine.runs.config import Budget
from nlplab.engine.runs.models import Model
from nlplab.engine.training.trainer import Job
from nlplab.engine.versions import replacing

SMALL = {"layers": 2, "width": 16, "heads": 2, "context": 16, "batch_tokens": 128}
SMALL |= {"precision": "float32"}
TEXT = "".join(
    f"The  cat {n} sat on\tmat {n * n}.\n\n    苹果很好吃，{'真的' * (n % 3)}。\n"
    for n in range(80)
)
NAMES = "".join(f"{a}{b}{c}\n" for a in "bdklm" for b in ("a", "ee", "oli") for c in "nrst")
ODD = " Ünseen 龘 😀\t▁\n\n  <|endoftext|>[MASK] Ａ "


def in_process(run):
    try:
        worker.train(run)
    finally:
        gc.unfreeze()
        gc.enable()


def train(folder, text, steps=30, **settings):
    (folder / "data.txt").write_bytes(text.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NLPLAB_HOME", str(folder / "home"))
        patch.setattr(launch, "_spawn", in_process)
        data, budget = str(folder / "data.txt"), Budget(steps=steps)
        run = launch.start(launch.configure("gpt", settings, data, budget=budget, device="cpu"))
    return open_model(Model.of(run), OpenGpt)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    kinds = {"char": (TEXT, {}), "bpe": (TEXT, {"pieces": 300}), "items": (NAMES, {})}
    return {
        kind: train(tmp_path_factory.mktemp(kind), text, 60, **SMALL | settings)
        for kind, (text, settings) in kinds.items()
    }


@pytest.fixture(params=["char", "bpe", "items"])
def gpt(request, trained):
    return trained[request.param]


def splits_of(tmp_path, text, **settings):
    (tmp_path / "data.txt").write_bytes(text.encode())
    reader = GptReader(GptSettings(**settings))
    return Intake(Source(str(tmp_path / "data.txt")), reader).splits(), reader


def test_a_running_text_is_kept_exactly_and_its_last_tenth_is_dev(tmp_path):
    splits, reader = splits_of(tmp_path, TEXT)
    sides = ["".join(each.text for each in side) for side in (splits.train, splits.dev)]
    assert sides == [TEXT[: len(TEXT) * 9 // 10], TEXT[len(TEXT) * 9 // 10 :]]
    assert Record.of(splits, reader).fingerprint[:8] == "69d6590d"  # stored runs rely on it


def test_a_list_is_read_an_item_a_line_with_copies_on_one_side(tmp_path):
    splits, reader = splits_of(tmp_path, (NAMES * 2).replace("\n", "\r\n").strip())
    train_side, dev = ({each.text for each in side} for side in (splits.train, splits.dev))
    assert train_side | dev == set(NAMES.splitlines(True)) and len(dev) == 6
    assert not train_side & dev and splits.report.unit == "items"
    assert Record.of(splits, reader).fingerprint[:8] == "b71f7f09"
    assert splits_of(tmp_path, NAMES, lines="text")[0].report.unit == "passages"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (NAMES, True),
        ("张伟\n王芳\n李娜\n", True),
        ("New York\nSan José\nSt. Louis\n\n", True),
        ("def f():\n    return 1\nx = f()\n", False),
        ("床前明月光，\n疑是地上霜。\n举头望明月，\n", False),
        ("ROMEO\nAy me\n\nJULIET\nO Romeo\n", False),
        ("one line", False),
        ("hello world\n" * 50, False),
        ("the cat sat on it\nthe dog ran to it\nand so did we all\n", False),
    ],
)
def test_which_files_are_lists(text, expected):
    assert is_a_list(text) == expected


@pytest.mark.parametrize("learn", [learn_characters, lambda texts: learn_bpe(texts, 300)])
def test_any_text_comes_back_from_its_tokens_exactly(learn):
    tokenizer = learn([TEXT])
    for text in (TEXT * 8, ODD, "苹" * 25_000):
        ids = stream_of(tokenizer, [text]).ids.tolist()
        assert tokenizer.decode(ids, skip_special_tokens=False) == text
    assert stream_of(tokenizer, [TEXT * 8]).ids.tolist() == tokenizer.encode(TEXT * 8).ids


def test_a_seen_character_is_one_token_and_an_unseen_one_is_shown_whole(trained):
    labels = [label for _, label in trained["char"].tokenize("苹 c\n龘")]
    assert labels == ["苹", "▁", "c", "↵", "龘¹", "龘²", "龘³"]
    first, second, third = "龘".encode()
    assert trained["char"].label(third, after=[first, second]) == "龘"
    assert trained["char"].label(second, after=[first]) == "龀…龿"
    assert trained["char"].label(first) == "退…鿿"
    assert trained["char"].label(second) == "<0xBE>" and trained["char"].label(0xE3) == "<0xE3>"
    assert trained["char"].label(ord("\t"), after=[first]) == "⇥"


def test_text_is_shown_as_it_is_written_in_whole_characters(trained):
    shown, chosen = [], [*"龘".encode(), 0xE6, ord("a")]
    sampled = trained["char"].sampler("The").sample(Sampling(), 9, chosen, show=shown.append)
    assert shown[:5] == ["", "", "龘", "", "a"] and "".join(shown) == sampled.continuation


@pytest.mark.parametrize(
    ("sizes", "read"),
    [
        ({"notes.txt": 1, "main.py": 9}, {"notes.txt", "main.py"}),
        ({"input.txt": 9, "prepare.py": 1}, {"input.txt"}),
        ({"book.txt": 5, "book.html": 9}, {"book.txt"}),
    ],
)
def test_a_folders_code_is_read_unless_it_only_lies_beside_a_text(tmp_path, sizes, read):
    for name, size in sizes.items():
        (tmp_path / name).write_bytes(f"This is {name}.\n".encode() * size)
    examples = Intake(Source(str(tmp_path)), GptReader(GptSettings())).read("train")
    assert {name for name in sizes if any(name in each.text for each in examples)} == read


def test_a_token_that_reaches_across_characters_shows_its_share_of_each():
    spelling = Spelling(learn_characters(["a"]))
    parts = [b" \xe8\x8b", b"\xb9\xe6", b"\x9e\x9c!", b"\xe6"]
    spelling.bytes_of = parts.__getitem__
    assert spelling.labels(range(4)) == ["▁苹¹", "苹²果¹", "果²!", "<0xE6>"]
    assert list(spelling.groups(range(4))) == [(" 苹果!", 3), ("<0xE6>", 1)]
    assert spelling.text(range(4)) == " 苹果!"


def test_the_merge_steps_end_in_the_tokens(trained):
    text = "The cat<|endoftext|> sat"
    steps = trained["bpe"].merge_steps(text)
    assert steps[0].pieces[:4] == ["T", "h", "e", " "]
    tokens = [label.replace("▁", " ") for _, label in trained["bpe"].tokenize(text)]
    assert steps[-1].pieces == tokens


def test_an_epoch_predicts_each_token_once():
    stream = stream_of(learn_characters(["abcdefghijkl"]), ["abcdefghijkl"])
    starts = np.concatenate([stream.epoch_starts(0, step, 2, 4) for step in range(3)])
    for epoch in (starts[:3], starts[3:]):
        assert sorted(stream.cut(epoch, 4).ravel()) == sorted(stream.ids)


def test_rotary_scores_depend_only_on_distance_and_fast_equals_plain():
    query, key = torch.randn(2, 1, 5, 2, 8)
    torch.testing.assert_close(rotate(query, 3, 100.0), rotate.plain(query, 3, 100.0))
    here, there = (
        torch.einsum("bqhw,bkhw->hqk", rotate(query, first, 100.0), rotate(key, first, 100.0))
        for first in (0, 9)
    )
    torch.testing.assert_close(here, there, atol=1e-4, rtol=0)
    assert not torch.allclose(here, torch.einsum("bqhw,bkhw->hqk", query, key))


def test_attention_for_bfloat16_is_the_plain_one():
    query, key, value = torch.randn(3, 2, 2, 5, 4)
    wanted = attention.plain(query, key, value, causal_mask(5))
    torch.testing.assert_close(attention_in_bfloat16(query, key, value, causal_mask(5)), wanted)


def test_the_sizes_really_used_are_recorded_and_follow_the_data(tmp_path):
    settings = train(tmp_path, "to be or not to be", steps=2).model.run.config().settings
    assert {key for key, value in settings.items() if value == "auto"} == {"pieces"}
    assert (settings["tokens"], settings["context"], settings["layers"]) == ("char", 17, 2)


@pytest.mark.parametrize("text", ["ab", "0,0,0\n0,1,1\n1,0,1\n1,1,0\n", "好" * 3])
def test_a_tiny_file_trains_scores_and_answers(tmp_path, text):
    gpt = train(tmp_path, text, steps=3)
    assert "training" in score_model(gpt.model, None).data
    assert set(gpt.sample(gpt.example(), Sampling(), 30).continuation) <= set(text)
    assert np.isfinite(gpt.induction().scores).all() and gpt.lens("").layers


def test_only_so_much_of_a_huge_text_is_learnt_from(tmp_path):
    (tmp_path / "data.txt").write_bytes((TEXT * 5).replace("cat", "dog", 300).encode())
    settings, notes = GptSettings(max_characters=5000, **SMALL), []
    trainer = GptTrainer(Job(settings, Source(str(tmp_path / "data.txt")), note=notes.append))
    assert 3000 < len(trainer.stream.ids) < 7000 and "--max-characters" in " ".join(notes)


def test_the_sample_of_a_huge_text_of_one_line_is_spread_over_it_too():
    kept = "".join(at_most([Paragraph("a" * 200_000 + "b" * 200_000, 0)], 40_000))
    assert kept == "a" * 20_000 + "b" * 20_000


@pytest.mark.parametrize(("text", "precision"), [(TEXT, "bfloat16"), (NAMES, "float32")])
def test_a_resumed_run_ends_with_the_same_weights(tmp_path, text, precision):
    (tmp_path / "data.txt").write_bytes(text.encode())
    settings = GptSettings(**SMALL | {"dropout": 0.1, "precision": precision})
    job = Job(settings, Source(str(tmp_path / "data.txt")))
    unbroken = GptTrainer(job)
    for step in range(6):
        if step == 3:
            halfway = unbroken.save()
        unbroken.step(step, step / 6)
    resumed = GptTrainer(replace(job, checkpoint=halfway))
    resumed.load(halfway)
    for step in range(3, 6):
        resumed.step(step, step / 6)
    np.testing.assert_equal(resumed.save().weights, unbroken.save().weights)


def test_a_fork_keeps_its_parents_sizes_and_tokens_whatever_its_budget(trained, monkeypatch):
    monkeypatch.setattr(launch, "_spawn", in_process)
    parent = trained["bpe"].model
    fork = Model.of(launch.fork(parent, {"rate": 0}, Budget(steps=2)))
    assert fork.step == 62
    assert score_model(fork, None).scores == score_model(parent, None).scores


def test_eval_is_the_surprise_of_each_item_in_nats_and_in_bits_a_byte(trained, tmp_path):
    gpt, items = trained["items"], ["bolin\n", "zoë\n", "ka\n"]
    (tmp_path / "new.txt").write_bytes("".join(items).encode())
    report = score_model(gpt.model, Source(str(tmp_path / "new.txt")))
    nats = 0.0
    for item in items:
        ids = torch.tensor(list(f"\n{item}".encode()))
        nats -= gpt.network(ids[None, :-1])[0].log_softmax(-1)[range(len(ids) - 1), ids[1:]].sum()
    assert report.counts == {"tokens": 14, "bytes": 14} and "3 of these tokens" in report.notes[-1]
    assert report.scores["loss"] == pytest.approx(nats / 14, 1e-5)
    assert report.scores["bits_per_byte"] == pytest.approx(nats / 14 / math.log(2), 1e-5)
    surprised = [part.loss for item in items for part in gpt.surprise(item).parts]
    assert sum(surprised) == pytest.approx(nats, 1e-5)


def test_training_learns_and_bits_a_byte_count_the_texts_own_bytes(trained):
    report = score_model(trained["bpe"].model, None)
    assert report.counts["bytes"] == len(TEXT[len(TEXT) * 9 // 10 :].encode())
    assert report.scores["loss"] < 0.5 * math.log(300)


def test_surprise_covers_a_text_longer_than_the_context(trained):
    gpt, text = trained["char"], TEXT[:70] + "龘"
    parts = gpt.surprise(text).parts
    assert [part.text for part in parts] == list(text) and parts[0].loss is None
    ids = torch.tensor([token for token, _ in gpt.tokenize(text)])
    for at, first in ((16, 0), (17, 9), (25, 9), (26, 18)):
        wanted = -gpt.network(ids[None, first:at])[0, -1].log_softmax(0)[ids[at]]
        assert parts[at].loss == pytest.approx(wanted, abs=1e-4)


def test_a_trace_can_be_redone_from_its_logits_and_from_any_step(gpt):
    sampling = Sampling(1.3, top_k=8, top_p=0.95, seed=2)
    whole = gpt.sample("", sampling, 40, trace=True)
    redone = [distribution(d.logits, sampling).token_at(d.random_number) for d in whole.draws]
    assert redone == whole.tokens == gpt.sample("", sampling, 40).tokens
    assert gpt.sample("", sampling, 40, chosen=whole.tokens[:2]).tokens == whole.tokens
    other = int(distribution(whole.draws[1].logits, sampling).tokens[9])
    turned = gpt.sample("", sampling, 40, chosen=[whole.tokens[0], other], trace=True)
    assert turned.tokens[1] == other and turned.draws[1].chosen


def test_a_prompt_past_the_context_is_announced_and_read_from_its_end(trained):
    gpt, greedy = trained["char"], Sampling(0)
    long, short = gpt.sample(TEXT[:100], greedy, 50), gpt.sample(TEXT[84:100], greedy, 50)
    assert long.tokens == short.tokens and len(long.tokens) == 50 and long.prompt == TEXT[:100]
    assert "100 tokens, and was cut to its last 16" in long.notes[0] and not short.notes
    assert "cut to its last 16" in gpt.lens(TEXT[:100]).notes[0]
    assert "'龘'" in gpt.sample("龘", greedy, 1).notes[0]


def test_numpy_writes_what_torch_does_and_gives_way_to_a_learners_function(gpt):
    calls = []

    def counted(*arguments):
        calls.append(1)
        return attention.plain(*arguments)

    fast = gpt.sample("ka t", Sampling(1.5), 40, chosen=[ord("a")] * 30, trace=True)
    with replacing({attention: counted}):
        plain = gpt.sample("ka t", Sampling(1.5), 40, chosen=[ord("a")] * 30, trace=True)
    assert fast.tokens == plain.tokens and len(calls) == 2 * len(plain.tokens)
    for ours, theirs in zip(fast.draws, plain.draws, strict=True):
        found = torch.from_numpy(ours.logits).log_softmax(0)
        np.testing.assert_allclose(found, theirs.logits, atol=1e-4)


def test_an_item_ends_with_its_line(trained):
    sampled = trained["items"].sample("k", Sampling(0.5), 100)
    assert sampled.ended and sampled.continuation.isalpha()


def test_a_beam_of_one_is_greedy_sampling(gpt):
    writing = gpt.generation("k")
    tokens = trace_search(writing, Search(3)).greedy.hypothesis.tokens
    assert list(tokens) == gpt.sample("k", Sampling(0), writing.limit).tokens


def test_a_perfect_induction_head_scores_one_and_a_previous_token_head_none():
    def run(ids):
        before = torch.nn.functional.pad(ids[:, :-1], (1, 0), value=-1)
        follows_a_copy = (ids[:, :, None] == before[:, None]).tril().float()
        previous = torch.eye(ids.size(1)).roll(-1, 1).expand_as(follows_a_copy)
        return torch.zeros(*ids.shape, 99), torch.stack([follows_a_copy, previous], 1)[None]

    found = induction(run, 0, range(1, 99), context=64, rows=2)
    assert found.scores.tolist() == [[1, 0]] and found.previous_token.tolist() == [[0, 1]]
    assert found.repeat_loss == pytest.approx(math.log(99))


def test_transformers_loads_an_export_with_the_same_tokens_logits_and_output(gpt, tmp_path):
    transformers = pytest.importorskip("transformers")
    export_run(gpt.model, Destination.named(str(tmp_path / "hf")), "hf")
    theirs, report = transformers.AutoModelForCausalLM.from_pretrained(
        tmp_path / "hf", output_loading_info=True
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "hf")
    assert not any(report.values())
    for text in (TEXT[:200], ODD):
        ids = tokenizer(text, add_special_tokens=False).input_ids
        assert ids == [token for token, _ in gpt.tokenize(text)] and tokenizer.decode(ids) == text
    prompt = tokenizer("ka t", return_tensors="pt")
    torch.testing.assert_close(theirs(**prompt).logits, gpt.network(prompt.input_ids))
    wanted = theirs.generate(**prompt, max_new_tokens=8)[0, prompt.input_ids.size(1) :].tolist()
    again = open_model(find_model(str(tmp_path / "hf")), OpenGpt)
    assert [each.sample("ka t", Sampling(0), 8).tokens for each in (gpt, again)] == [wanted] * 2
    torch.testing.assert_close(again.network(prompt.input_ids), gpt.network(prompt.input_ids))
    (tmp_path / "new.txt").write_bytes(b"kan\n\nmolis")
    own, exported = (score_model(e.model, Source(str(tmp_path / "new.txt"))) for e in (gpt, again))
    assert exported.scores == pytest.approx(own.scores, 1e-4)
    assert ("all its items" if gpt.vocabulary.items else "all its passages") in own.data


def test_settings_that_cannot_work_are_refused(tmp_path):
    with pytest.raises(InputError, match="even share"):
        GptSettings(width=12, heads=4)
    with pytest.raises(InputError, match="only one token"):
        train(tmp_path, "a")
    with pytest.raises(InputError, match="memory"):
        train(tmp_path, TEXT, width=4096, layers=48, batch_tokens=1_000_000)
