"""Pre-training and fine-tuning, on models small enough to learn in a second."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from nlplab.engine.data.corpus import Document
from nlplab.engine.data.pieces import OwnPieces
from nlplab.engine.data.sources import Source
from nlplab.engine.data.stream import Stream
from nlplab.engine.data.treebank import Tree
from nlplab.engine.encoders import syntax
from nlplab.engine.encoders.opening import Opened
from nlplab.engine.encoders.wiring import wiring_notes
from nlplab.engine.errors import InputError
from nlplab.engine.labs.bert.data import MaskedText
from nlplab.engine.labs.bert.lab import BertSettings
from nlplab.engine.labs.bert.masking import choose_masks, masked_loss
from nlplab.engine.labs.bert.model import randomise
from nlplab.engine.labs.bert.sampled_loss import sampled_loss
from nlplab.engine.labs.bert.trainer import BertTrainer, window_at
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.unlabelled import typed_example
from nlplab.engine.labs.finetune.lab import TASKS, FinetuneSettings
from nlplab.engine.labs.finetune.tasks import make_task
from nlplab.engine.labs.finetune.tasks.spans import best_span
from nlplab.engine.labs.finetune.trainer import FinetuneTrainer
from nlplab.engine.nn.chosen_states import pick
from nlplab.engine.nn.encoder import Batch, Bert, Shape
from nlplab.engine.nn.losses import IGNORED
from nlplab.engine.nn.row_adagrad import BOOST, RowAdagrad
from nlplab.engine.training.trainer import Job

SMALL = BertSettings(width=64, layers=1, vocabulary=900, batch_tokens=256, window=16, ease_in=4)
PIECES = OwnPieces.learn(["the cat sat on the mat, 苹果 苹果."] * 3, 100)
CPU = torch.device("cpu")


def train(trainer, steps, start=0, total=None):
    return [trainer.step(n, n / (total or steps)).values for n in range(start, steps)]


def small_bert(vocabulary=300, layers=2):
    torch.manual_seed(0)
    bert = Bert(Shape(vocabulary, 64, 2, layers, 32, 64))
    randomise(bert, torch.zeros(vocabulary))
    return bert


@given(st.text("aB İß.,苹果1\u0301\n😀", max_size=20))
def test_pieces_cover_the_text_in_order(text):
    split = PIECES.split([text])[0]
    assert split.ids == PIECES.ids([text])[0]
    assert split.spans == sorted(split.spans)
    covered = {at for start, end in split.spans for at in range(start, end)}
    assert covered == {at for at, letter in enumerate(text) if not letter.isspace()}


def test_a_chinese_character_is_a_piece_and_a_typed_mask_is_the_mask():
    ids = PIECES.ids(["The 苹果[MASK]"])[0]
    assert list(map(PIECES.piece, ids)) == ["the", "苹", "果", "[MASK]"]


def test_a_batch_is_the_papers():
    words = [chr(0x4E00 + n) for n in range(2000)]  # one piece each, and in order
    text = "".join(word + "。" * (n % 5 == 4) for n, word in enumerate(words))
    pieces = OwnPieces.learn([text] * 2, 3000)
    made = MaskedText([Document("", [text])], pieces).batch(
        np.random.default_rng(0), 2000, 23, 0.15, True, CPU
    )
    shown = made.inputs.ids.gather(1, made.positions)
    assert made.positions.shape == (2000, 3)
    assert (shown == pieces.mask).float().mean() == pytest.approx(0.8, abs=0.02)
    assert (shown == made.targets).float().mean() == pytest.approx(0.1, abs=0.02)
    assert made.follows.float().mean() == pytest.approx(0.5, abs=0.04)
    original = made.inputs.ids.scatter(1, made.positions, made.targets)
    for ids, segments, follows in zip(
        original[:100], made.inputs.segments, made.follows, strict=False
    ):
        a, b, rest = "".join(map(pieces.piece, ids.tolist())).removeprefix("[CLS]").split("[SEP]")
        assert (rest, a[-1], len(b) + 1) == ("", "。", segments.sum())
        assert (a + b in text * 2) == follows


def test_special_tokens_are_never_hidden_even_in_a_row_that_has_too_few_others():
    ids, is_special = np.array([[0, 5, 6, 7, 1], [0, 1, 8, 1, 1]] * 50), np.arange(9) < 3
    shown, positions, targets = choose_masks(ids, 2, is_special, 2, np.random.default_rng(0))
    assert (shown == ids)[is_special[ids]].all()
    assert (targets[::2] == np.take_along_axis(ids, positions, 1)[::2]).all()
    assert targets[1::2].tolist() == [[8, IGNORED]] * 50


def test_a_stream_is_a_ring_whose_windows_start_at_passages():
    stream = Stream.of([["ab", "", "cde"], ["f", "gh"]], lambda texts: [t.encode() for t in texts])
    starts = stream.random_starts(np.random.default_rng(0), 50, 3)
    assert {bytes(row) for row in stream.cut(starts, 3).tolist()} == {b"cde", b"gha"}


def test_inputs_grow_to_the_window_and_now_and_then_beyond():
    windows = [window_at(step, BertSettings(ease_in=96)) for step in range(112)]
    assert (windows[0], windows[95], windows[:96]) == (6, 31, sorted(windows[:96]))
    assert windows[96:] == ([128] + [32] * 7) * 2


def test_a_new_bert_looks_everywhere_alike():
    bert = BertTrainer(Job(SMALL, Source())).bert
    ids = torch.randint(5, 300, (16, 32), generator=torch.Generator().manual_seed(0))
    weights = bert.inspect(Batch(ids, torch.zeros_like(ids)))[1]
    for distance in range(-3, 4):
        assert weights.diagonal(distance, -2, -1).mean((1, 3)).max() < 1.3 / 32
    assert wiring_notes(bert) == []


def test_asking_the_last_layer_for_some_positions_changes_nothing():
    bert, positions = small_bert(), torch.tensor([[0, 3], [2, 1]])
    rows = [PIECES.layout.row([7, 8, 9], [10]), PIECES.layout.row([11, 12])]
    batch = Batch.of(rows)
    torch.testing.assert_close(bert.states_at(batch, positions), pick(bert(batch), positions))
    torch.testing.assert_close(bert(batch)[1, :4], bert(Batch.of(rows[1:]))[0])


def test_the_sampled_loss_is_close_to_the_full_one():
    bert = small_bert(6000)
    frequencies = 1 / torch.arange(1, 6001) / (1 / torch.arange(1, 6001)).sum()
    bert.word_bias.data = frequencies.log()
    states, targets = torch.randn(400, 64), torch.multinomial(frequencies, 400, replacement=True)
    targets[:40] = IGNORED
    full = torch.nn.functional.cross_entropy(bert.word_scores(states), targets).item()
    arguments = bert.word_head(states), bert.words.weight, bert.word_bias, targets
    assert masked_loss(*arguments).item() == pytest.approx(full)
    assert sampled_loss(*arguments, frequencies).item() == pytest.approx(full, abs=0.05)


def test_row_adagrad_moves_only_the_rows_that_were_seen_as_autograd_says():
    table, ids = torch.nn.Embedding(6, 4), torch.tensor([[1, 4, 1]])
    before = table.weight.detach().clone()
    (gradient,) = torch.autograd.grad(table(ids).pow(3).sum(), table.weight)
    rows = RowAdagrad(table)
    table(ids).pow(3).sum().backward()
    rows.step(0.1)
    step = gradient / gradient.square().mean(1, keepdim=True).sqrt().clamp(min=1e-9)
    torch.testing.assert_close(table.weight, before - 0.1 * BOOST * step)


def test_pretraining_beats_word_frequency():
    trainer = BertTrainer(Job(SMALL, Source()))
    before = trainer.evaluate(False)
    assert set(train(trainer, 300)[0]) == {"loss", "nsp_loss"}
    after = trainer.evaluate(False)
    assert after["baseline_loss"] == before["baseline_loss"]
    assert after["loss"] < after["baseline_loss"] - 0.3 < before["loss"]


@pytest.mark.parametrize("text", ["a", "我爱你。", "0 0 0\n0 1 1\n1 0 1\n1 1 0\n", "word " * 3000])
def test_pretraining_takes_any_file(tmp_path, text):
    (tmp_path / "own.txt").write_text(text, "utf-8")
    chosen = replace(SMALL, next_sentence=len(text) > 1)
    trainer = BertTrainer(Job(chosen, Source(str(tmp_path / "own.txt"))))
    assert ("nsp_loss" in train(trainer, 2)[0]) == chosen.next_sentence
    assert np.isfinite(list(trainer.evaluate(False).values())).all()


@pytest.mark.parametrize(
    ("kind", "chosen"),
    [
        (BertTrainer, replace(SMALL, dropout=0.1)),
        (FinetuneTrainer, FinetuneSettings("pair", batch=4)),
    ],
)
def test_a_resumed_run_ends_with_the_same_weights(kind, chosen):
    whole, resumed = (kind(Job(chosen, Source(), seed=3)) for _ in range(2))
    train(whole, 3, total=6)
    resumed.load(whole.save())
    whole.evaluate(False)
    for trainer in whole, resumed:
        train(trainer, 6, start=3)
    np.testing.assert_equal(whole.save().weights, resumed.save().weights)


@pytest.mark.parametrize("task", TASKS)
def test_each_task_is_learnt_beyond_its_baseline(task):
    trainer = FinetuneTrainer(Job(FinetuneSettings(task, batch=16), Source()))
    train(trainer, {"classify": 90, "pair": 40, "tag": 60, "qa": 45}[task])
    scores = trainer.evaluate(True)
    headline, baseline = list(scores.values())[:2]
    # The demo's words nearly always have one tag, so that baseline is all but perfect.
    assert headline > (90 if task == "tag" else baseline + 10), scores


def finetuner(tmp_path, text, **chosen):
    (tmp_path / "own.csv").write_text(text, "utf-8")
    notes = []
    job = Job(FinetuneSettings(**chosen), Source(str(tmp_path / "own.csv")), note=notes.append)
    return FinetuneTrainer(job), " ".join(notes)


def test_xor_from_four_rows_keeps_the_labels_spelling(tmp_path):
    trainer, notes = finetuner(
        tmp_path, "text,label\n0 0,No\n0 1,Yes\n1 0,Yes\n1 1,No\n1 1,no\n", base="random", dropout=0
    )
    train(trainer, 150)
    found = trainer.predictor.predict([Example("0 1"), Example("1 1")]).found
    assert [each.label for each in found] == ["Yes", "No"]
    assert "Taken as one class" in notes


def test_scores_are_learnt_as_numbers_and_settled_in_the_config(tmp_path):
    worth = {"awful": 0.5, "dull": 1.75, "fine": 3.25, "superb": 4.5}
    rows = "".join(f"take {n} was {word},{worth[word]}\n" for n in range(10) for word in worth)
    (tmp_path / "own.csv").write_text("text,label\n" + rows)
    job = Job(FinetuneSettings(base="random", dropout=0), Source(str(tmp_path / "own.csv")))
    trainer = FinetuneTrainer(job)
    train(trainer, 80)
    found = trainer.predictor.predict([Example(f"take 3 was {word}") for word in worth]).found
    assert [each.score for each in found] == pytest.approx(list(worth.values()), abs=0.4)
    assert next(iter(trainer.evaluate(True))) == "pearson"
    assert {
        "task": "classify",
        "labels": "scores",
        "word_vectors": "train",
    }.items() < job.settled.items()


def test_a_tagger_of_characters_is_given_characters(tmp_path):
    trainer, _ = finetuner(tmp_path, "去 O\n北 B-LOC\n京 I-LOC\n", base="random")
    assert typed_example(trainer.predictor.input_form, "北京 很大").words == tuple("北京很大")


def test_a_run_goes_on_with_its_own_encoder_whatever_became_of_the_base():
    chosen = FinetuneSettings("classify", batch=4)
    whole = FinetuneTrainer(Job(chosen, Source()))
    train(whole, 2, total=4)
    resumed = FinetuneTrainer(Job(replace(chosen, base="gone"), Source(), checkpoint=whole.save()))
    resumed.load(whole.save())
    for trainer in whole, resumed:
        train(trainer, 4, start=2)
    np.testing.assert_equal(whole.save().weights, resumed.save().weights)


def test_a_fork_may_read_fewer_tokens(tmp_path):
    parent, _ = finetuner(tmp_path, f"text,label\n{'the ' * 40},a\nshort,b\n")
    source, saved = Source(str(tmp_path / "own.csv")), parent.save()
    fork = FinetuneTrainer(Job(FinetuneSettings(max_tokens=16), source, checkpoint=saved))
    fork.load(saved)
    assert (
        max(len(each.row.ids) for each in fork.windows)
        == fork.save().meta["task"]["max_tokens"]
        == 16
    )


def test_dna_bases_become_words_and_chinese_gets_its_own_vocabulary(tmp_path):
    trainer, notes = finetuner(tmp_path, "text,label\nACGTACGTAC,a\nTTGTACGTAC,b\n")
    assert "This is DNA" in notes
    assert len(trainer.windows[0].row.ids) == 12
    assert len(set(trainer.windows[0].row.ids[1:-1])) == 4
    assert "bert-zh knows 100%" in finetuner(tmp_path, "text,label\n好吃,a\n难吃,b\n")[1]
    trainer, _ = finetuner(tmp_path, "text,label\n好吃,a\n难吃,b\n", base="random")
    assert len(trainer.windows[0].row.ids) == 4


def test_cut_texts_are_counted_and_one_class_is_refused(tmp_path):
    text = f"text,label\n{'the ' * 40},a\nshort,b\n"
    assert "1 of 2 text(s) were cut" in finetuner(tmp_path, text, max_tokens=16)[1]
    with pytest.raises(InputError, match="nothing to learn"):
        finetuner(tmp_path, "text,label\na,1\nb,1\n")


def test_every_word_gets_its_tag_across_windows():
    words = ["the", "catsat", "New York", "\u200b", "苹果"] * 8
    example = Example.of_words(words, [str(n) for n in range(len(words))])
    task = make_task("tag", max_tokens=16)
    task.learn([example])
    windows = task.windows([example], PIECES)
    oracle = [(w, np.eye(len(words), dtype="f4")[w.target.clip(0)]) for w in windows]
    assert len(windows) > 3
    assert task.decode(example, oracle).tags == list(example.labels)


@given(st.integers(0, 59), st.integers(1, 3))
@settings(max_examples=40)
def test_sliding_windows_find_an_answer_anywhere(first, length):
    passage = "".join(chr(0x4E00 + n) for n in range(60))
    pieces = OwnPieces.learn([passage], 200)
    example = Example.of_question("丁", passage, [(passage[first : first + length], 0)])
    task = make_task("qa", max_tokens=16)
    windows = task.windows([example], pieces)
    oracle = [(w, np.eye(16, dtype="f4")[list(w.target)].T * 9) for w in windows]
    assert max(len(window.row.ids) for window in windows) == 16
    assert task.decode(example, oracle).answer == example.labels[0]


@pytest.mark.parametrize("longest", [1, 3, 50])
def test_the_best_span_is_the_highest_legal_cell_of_the_table_of_sums(longest):
    for seed in range(20):
        starts, ends = np.random.default_rng(seed).normal(size=(2, 30))
        legal = np.triu(np.tril(np.ones((30, 30), bool), longest - 1))
        sums = np.where(legal, starts[:, None] + ends, -np.inf)
        assert best_span(starts, ends, longest) == divmod(sums.argmax(), 30)


def test_heads_are_scored_against_arcs_and_neighbours(monkeypatch):
    def inspect(batch):
        """The first head looks at the token before, and the second at the one after."""
        length = batch.ids.size(1)
        heads = [torch.ones(length - 1).diag(offset) for offset in (-1, 1)]
        return None, torch.stack(heads)[None, None]

    opened = Opened("fresh", PIECES, small_bert(len(PIECES), layers=1))
    monkeypatch.setattr(opened.encoder, "inspect", inspect)
    words = ["the", "cat", "sat", "on", "the", "mat"]
    tree = Tree(words, heads=[2, 3, 0, 3, 4, 5], labels=["a", "a", "root", "b", "b", "b:c"])
    found = syntax.score_heads(opened, [tree])
    assert (found.previous, found.following, found.arcs) == (60, 40, 5)
    assert [(r.label, r.head, r.accuracy, r.offset) for r in found.relations] == [
        ("b", 0, 100, -1),
        ("a", 1, 100, 1),
    ]
