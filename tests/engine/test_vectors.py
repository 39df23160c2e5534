import gzip
import itertools
import math
from collections import Counter
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cosine
from scipy.stats import spearmanr
from torch.nn.functional import logsigmoid

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.labs.vectors import counting, formats, projection, skipgram, sparse_counting
from nlplab.engine.labs.vectors.analogies import analogy_scores
from nlplab.engine.labs.vectors.batched_analogies import best_answers
from nlplab.engine.labs.vectors.batched_skipgram import SkipGram
from nlplab.engine.labs.vectors.browsing import ask_analogy
from nlplab.engine.labs.vectors.data import Text, words_of
from nlplab.engine.labs.vectors.lab import VectorSettings
from nlplab.engine.labs.vectors.model import WordVectors, load_vectors
from nlplab.engine.labs.vectors.questions import parse_questions
from nlplab.engine.labs.vectors.scoring import score, spearman
from nlplab.engine.labs.vectors.trainer import make_trainer
from nlplab.engine.models import find_model
from nlplab.engine.settings import build
from nlplab.engine.training.trainer import Job
from nlplab.engine.versions import replacing

CPU = torch.device("cpu")
ROYALS = "man 1 0 0\nwoman 1 1 0\nKing 1 0 2\nqueen 1 1 2\napple -1 0.5 0\n"


@pytest.fixture
def trainer_on(tmp_path):
    def make(text, **given):
        (tmp_path / "text.txt").write_text(text)
        return make_trainer(Job(build(VectorSettings, given), Source(str(tmp_path / "text.txt"))))

    return make


@pytest.fixture
def royals(tmp_path):
    (tmp_path / "royals.txt").write_text(ROYALS)
    return find_model(str(tmp_path / "royals.txt"), "vectors")


def train(trainer, start=0, stop=None):
    total = trainer.planned_steps
    return [trainer.step(step, step / total) for step in range(start, stop or total)]


def topics(lines=300):
    """Each line draws on one of two sets of words."""
    random = np.random.default_rng(0)
    return "\n".join(
        " ".join(f"{'ab'[line % 2]}{n}" for n in random.integers(10, size=12))
        for line in range(lines)
    )


def test_words_are_lower_cased_and_chinese_is_segmented():
    assert words_of("Don’t _stop_, New_York--<unk> हिंदी!") == ["don't", "stop", "new_york", "हिंदी"]
    assert words_of("我们喜欢学习，NLP。") == ["我们", "喜欢", "学习", "nlp"]
    assert words_of("２０１２年买了ＮＢＡ门票") == words_of("2012年买了NBA门票")


@settings(max_examples=25)
@given(st.lists(st.lists(st.sampled_from("abcd"), min_size=1), min_size=1), st.integers(1, 4))
def test_cooccurrence_matches_brute_force(lines, window):
    text = Text.of(" ".join(line) for line in lines)
    expected = np.zeros((len(text.words),) * 2)
    for line in lines:
        for i, j in itertools.permutations(range(len(line)), 2):
            expected[text.words.index(line[i]), text.words.index(line[j])] += abs(i - j) <= window
    plain = counting.cooccurrence_counts(text.by_paragraph(), len(text.words), window)
    assert (plain == expected).all()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sparse_counting, "CHUNK", 7)
        assert (counting.cooccurrence(text, window).toarray() == expected).all()


def test_ppmi_and_power_iteration_match_their_dense_forms():
    counts = counting.cooccurrence(Text.of(topics(40).split("\n")), 2)
    joint = counts.toarray() / counts.sum()
    with np.errstate(divide="ignore"):
        expected = np.maximum(0, np.log(joint / np.outer(joint.sum(1), joint.sum(0))))
    assert counting.ppmi(counts).toarray() == pytest.approx(expected, abs=1e-5)
    basis = np.random.default_rng(0).standard_normal((20, 8), np.float32)
    for _ in range(20):
        basis, values = counting.power_iteration(sparse.csr_array(expected), basis)
    left, exact, _ = np.linalg.svd(expected)
    assert values[:3] == pytest.approx(exact[:3], rel=1e-3)
    assert abs(left[:, :2].T @ basis[:, :2]) == pytest.approx(np.eye(2), abs=1e-2)


@pytest.mark.parametrize("spread", [1, 100])
def test_the_plain_update_is_autograds_even_with_a_negative_drawn_twice(spread):
    tables = spread * np.random.default_rng(0).standard_normal((2, 5, 3))
    centres, contexts = both = torch.tensor(tables, requires_grad=True)
    negatives = np.array([2, 4, 2, 1])
    loss = (
        -logsigmoid(contexts[1] @ centres[0]) - logsigmoid(-contexts[negatives] @ centres[0]).sum()
    )
    loss.backward()
    assert skipgram.update(*tables, 0, 1, negatives, 0.1) == pytest.approx(loss.item())
    assert tables == pytest.approx((both - 0.1 * both.grad).detach().numpy())


def test_a_batched_step_is_the_plain_updates_added_up():
    text = Text.of(topics(4).split("\n"))
    model = SkipGram(text, VectorSettings(dim=6, window=3, negatives=8, subsample=0), 0, CPU)
    model.damping[:] = 1
    tables = np.random.default_rng(0).standard_normal((2, len(text.words), 6), np.float32)
    model.centres, model.contexts = torch.tensor(tables)
    blocks, expected = model.cut(text, np.random.default_rng(0)), tables.copy()
    for words, paragraphs in zip(blocks.words, blocks.paragraphs, strict=True):
        for i, j in itertools.permutations(range(model.length), 2):
            if paragraphs[i] == paragraphs[j]:
                moved, weight = tables.copy(), model.pair_weights[i, j].item()
                skipgram.update(*moved, words[i], words[j], words[model.length :], 0.1 * weight)
                expected += moved - tables
    model.learn(blocks, 0.1)
    assert np.stack([model.centres, model.contexts]) == pytest.approx(expected, abs=1e-3)


def test_a_batched_step_is_autograds():
    text = Text.of(topics(4).split("\n"))
    model = SkipGram(text, VectorSettings(dim=6, window=3, subsample=0), 0, CPU)
    model.damping[:] = 1
    model.centres, model.contexts = torch.randn(2, len(text.words), 6)
    centres, contexts = (t.clone().requires_grad_() for t in (model.centres, model.contexts))
    blocks, loss, pairs = model.cut(text, np.random.default_rng(0)), 0, 0
    for words, paragraphs in zip(blocks.words, blocks.paragraphs, strict=True):
        for i, j in itertools.permutations(range(model.length), 2):
            if paragraphs[i] == paragraphs[j] and (weight := model.pair_weights[i, j]):
                true = torch.sigmoid(centres[words[i]] @ contexts[words[j]]).log()
                random = torch.sigmoid(-contexts[words[model.length :]] @ centres[words[i]]).log()
                loss, pairs = loss - weight * (true + 5 * random.mean()), pairs + weight
    loss.backward()
    assert model.learn(blocks, 0.1) == pytest.approx((loss / pairs).item(), rel=1e-4)
    assert torch.allclose(model.centres, centres - 0.1 * centres.grad, atol=1e-4)
    assert torch.allclose(model.contexts, contexts - 0.1 * contexts.grad, atol=1e-4)


def test_blocks_count_each_pair_as_often_as_word2vec_draws_it():
    text = Text.of([" ".join(f"w{n}" for n in range(40))])
    model = SkipGram(text, VectorSettings(dim=2, subsample=0), 0, CPU)
    met = np.zeros((40, 40))
    for seed in range(400):
        blocks = model.cut(text, np.random.default_rng(seed))
        words, together = blocks.words[:, :16], blocks.paragraphs == 0
        assert Counter(words[together].tolist()) == dict.fromkeys(range(40), 1)
        weights = model.pair_weights.numpy() * (together[:, :, None] & together[:, None])
        np.add.at(met, (words[:, :, None], words[:, None]), weights / 400)
    by_distance = [np.diagonal(met, distance).mean() for distance in range(7)]
    assert by_distance == pytest.approx([0, 1, 0.8, 0.6, 0.4, 0.2, 0], abs=0.01)
    drawn = skipgram.pairs(list(range(5000)), 5, np.random.default_rng(0))
    counts = np.bincount([abs(centre - context) for centre, context in drawn], minlength=7)
    assert counts / 10_000 == pytest.approx(by_distance, abs=0.03)


@pytest.mark.parametrize("method", ["skipgram", "svd"])
def test_words_of_one_topic_end_up_together(trainer_on, method):
    trainer = trainer_on(topics(), method=method, dim=4, epochs=20, subsample=0)
    train(trainer)
    vectors = WordVectors(trainer.text.words, trainer.save().weights["vectors"])
    for word in vectors.words:
        assert {match.word[0] for match in vectors.neighbours(word, 9)} == {word[0]}


@pytest.mark.parametrize(
    ("method", "function"),
    [("skipgram", skipgram.skipgram_gradients), ("svd", counting.cooccurrence_counts)],
)
def test_the_real_trainers_learn_through_the_plain_functions(trainer_on, method, function):
    stand_in = Mock(wraps=function.plain)
    with replacing({function: stand_in}):
        trainer = trainer_on(topics(60), method=method, dim=4, epochs=2, subsample=0)
        train(trainer)
    vectors = WordVectors(trainer.text.words, trainer.save().weights["vectors"])
    assert stand_in.called
    assert all(vectors.neighbours(word, 1)[0].word[0] == word[0] for word in vectors.words)


@pytest.mark.parametrize(
    "text",
    [
        "a b",
        "a b " * 3000,
        " ".join("the" if n % 20 else f"w{n % 700}" for n in range(9000)),
        topics(200) + "".join(f"\n{f'ha{n} ' * 40}" for n in range(30)),
    ],
    ids=["two words", "two words often", "one word is 95%", "bursts"],
)
@pytest.mark.parametrize("given", [{}, {"subsample": 0, "batch_words": 8000, "window": 10}])
def test_skipgram_is_stable_on_tiny_and_skewed_vocabularies(trainer_on, text, given):
    trainer = trainer_on(text, dim=16, epochs=25, **given)
    losses = [result.values["loss"] for result in train(trainer)]
    assert max(losses) < 1.1 * 6 * math.log(2)  # that of vectors which know nothing
    assert abs(trainer.save().weights["vectors"]).max() < 5


def test_epochs_are_exact_passes(trainer_on):
    trainer = trainer_on(topics(), epochs=3, batch_words=100)
    assert sum(result.items for result in train(trainer)) == 3 * 300 * 12


@pytest.mark.parametrize("method", ["skipgram", "svd"])
def test_resuming_gives_the_same_vectors(trainer_on, tmp_path, method):
    whole, first, second = (
        trainer_on(topics(), method=method, dim=8, epochs=5, batch_words=200) for _ in range(3)
    )
    train(whole)
    train(first, stop=3)
    first.save().write(tmp_path / "saved")
    second.load(Checkpoint.read(tmp_path / "saved"))
    train(second, start=3)
    assert (whole.save().weights["vectors"] == second.save().weights["vectors"]).all()


def test_a_resumed_run_keeps_its_own_words(tmp_path):
    """Release 0.1 cut full-width text into other words, and each has its row of the table."""
    (tmp_path / "text.txt").write_text("ＮＢＡ fans buy tickets")
    earlier = Checkpoint({}, {"words": ["tickets", "ｎｂａ", "buy"]})
    job = Job(VectorSettings(), Source(str(tmp_path / "text.txt")), checkpoint=earlier)
    assert make_trainer(job).text.by_paragraph() == [[2, 0]]


def test_a_text_with_nothing_to_learn_is_refused(trainer_on):
    with pytest.raises(InputError, match="Lower --min-count"):
        trainer_on("one two three", min_count=2)
    with pytest.raises(InputError, match="two different words"):
        trainer_on("one\ntwo\nthree")


def test_neighbours_analogies_and_spellings(royals):
    vectors = load_vectors(royals)
    (nearest,) = vectors.neighbours("KING", 1)
    assert (nearest.word, nearest.similarity) == ("queen", pytest.approx(5 / 30**0.5, abs=1e-4))
    assert [match.word for match in vectors.analogy("man", "king", "woman")] == ["queen", "apple"]
    assert vectors.neighbours("ｋｉｎｇ", 1) == [nearest]
    full_width = "ｍａｎ：king＝woman：？", "man，king，woman", "king－man＋woman＝？"
    for typed in ("man king woman", "man : king = woman : ?", "king - man + woman", *full_width):
        assert ask_analogy(royals, typed).links == [("man", "King"), ("woman", "queen")]
    with pytest.raises(InputError, match="Close spellings: queen"):
        vectors.neighbours("qeuen")


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=3))
@settings(max_examples=25)
@pytest.mark.filterwarnings("ignore:An input array is constant")
def test_spearman_is_scipys(pairs):
    one, other = zip(*pairs, strict=True)
    assert spearman(one, other) == pytest.approx(spearmanr(one, other)[0], nan_ok=True)


def test_scores_come_with_coverage(royals, tmp_path):
    (tests := tmp_path / "tests").mkdir()
    (tests / "pairs.tsv").write_text("king\tqueen\t9\nman\twoman\t7\nman\tapple\t1\nman\tpear\t2\n")
    (tests / "four.txt").write_text(": a\nman king woman queen\nman king woman apple\na b c d\n")
    assert score(royals, Source(str(tests))).scores == pytest.approx(
        {"four_accuracy": 50, "four_coverage": 200 / 3, "pairs_spearman": 100, "pairs_coverage": 75}
    )


@pytest.mark.parametrize(
    "text",
    [
        "# note\nold\tnew\t1.5\nsmart\tclever\t9\n",
        "Word 1,Word 2,Human (mean)\nold,new,1.5\n\nsmart,clever,9",
        "My ratings\nword1;word2;score\nold;new;1,5\nsmart;clever;9\n",
        "score,word1,word2\n1.5,old,new\n9,smart,clever\n",
        "old new 1.5 \nsmart  clever 9\n",
        "word1\tword2\tPOS\tSimLex999\tSD\nold\tnew\tA\t1.5\t0.4\nsmart\tclever\tA\t9\t0.6\n",
    ],
)
def test_word_pairs_as_people_save_them(text):
    pairs = parse_questions(text, "name", "file")
    assert (pairs.words, pairs.similarities) == ([["old", "new"], ["smart", "clever"]], [1.5, 9])


@pytest.mark.parametrize(
    "text", ["a b c d\na b c\n", "a,b,1\nTotal,,1\n", "a\tb\t1\nc\td\thigh\ne\tf\t2\n"]
)
def test_a_bad_question_is_named_by_its_line(text):
    with pytest.raises(InputError, match="line 2"):
        parse_questions(text, "name", "file")


def test_vector_files_round_trip_and_bear_odd_words(tmp_path):
    words, vectors = (
        ["#", "我", "\x85", "1990"],
        np.random.default_rng(0).random((4, 3), np.float32),
    )
    (path := tmp_path / "v.txt").write_bytes(formats.word2vec_text(words, vectors))
    read = formats.read_vectors(path)
    assert read.meta["words"] == words
    assert read.weights["vectors"] == pytest.approx(vectors)
    path.write_bytes(b"\xef\xbb\xbfa\t1\t2 \r\n\r\n. . . 3 4\r\na 5 6")
    read = formats.read_vectors(path)
    assert (read.meta["words"], read.weights["vectors"].tolist()) == (
        ["a", ". . ."],
        [[1, 2], [3, 4]],
    )
    assert "1 line(s) that repeat" in read.meta["notes"][0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a 1 2\nb 1\n", "line 2: expected a word and 2"),
        ("a 1 2\nb 1 2 3\n", "line 2: expected a word and 2"),
        ("a 1 2\nb\n", "line 2"),
        ("a 1 2\n\nb nan 2\n", "line 3: a number here is not finite"),
        ("a 0.1 0.2\nb 0.1 0.2 0.3\n", "line 2: expected a word and 2"),
        ("3 2\n", "no word vectors"),
        ("a 1 2\n" + "b" * (1 << 20), "line 2: this is far too long"),
        ("\n", "no word vectors"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_vector_file_is_named_by_its_line(tmp_path, text, cause):
    (tmp_path / "v.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        formats.read_vectors(tmp_path / "v.txt")


@pytest.mark.parametrize("header", ["", "3 2\n"])
@pytest.mark.parametrize("place", [0, 2])
@pytest.mark.parametrize(
    "odd", [" ", "\xa0", "\u3000", "\x0c", "\u2028", ". . .", "at a@b.com", "apollo 11", "to nan"]
)
def test_blanks_and_phrases_are_words(tmp_path, header, place, odd):
    words = ["cat", "1990"]
    words.insert(place, odd)
    lines = (f"{word} {n}.5 -1.0 \n" for n, word in enumerate(words))
    (tmp_path / "v.vec").write_text(header + "".join(lines))
    read = formats.read_vectors(tmp_path / "v.vec")
    assert read.meta == {"words": words, "notes": []}
    assert read.weights["vectors"].tolist() == [[0.5, -1], [1.5, -1], [2.5, -1]]


@pytest.mark.parametrize("end", [b"", b"c 0.5", b"c 0.5 -", "猫".encode()[:2]])
def test_a_file_cut_by_head_gives_the_words_that_are_left(tmp_path, end):
    (tmp_path / "v.vec").write_bytes(b"2000000 2\na 1 2 \nb 3 4 \n" + end)
    read = formats.read_vectors(tmp_path / "v.vec")
    assert (read.meta["words"], read.weights["vectors"].tolist()) == (["a", "b"], [[1, 2], [3, 4]])
    assert "promises 2,000,000 words; took the 2" in read.meta["notes"][-1]
    assert ("line 4, which is cut short" in read.meta["notes"][0]) == bool(end)


@pytest.mark.parametrize(("name", "pack"), [("v.txt", bytes), ("v.txt.gz", gzip.compress)])
def test_of_a_huge_file_only_the_commonest_words_are_read(tmp_path, monkeypatch, name, pack):
    for constant, value in {"MAX_TEXT_BYTES": 900, "COMMONEST": 20, "CHUNK": 64}.items():
        monkeypatch.setattr(formats, constant, value)
    text = "".join(f"w{n} {n} 1\n" for n in range(200)) + "never reached\n"
    (tmp_path / name).write_bytes(pack(text.encode()))
    read = formats.read_vectors(tmp_path / name)
    assert read.meta["words"] == [f"w{n}" for n in range(20)]
    assert read.weights["vectors"].tolist() == [[n, 1] for n in range(20)]
    assert "first 20 words" in read.meta["notes"][0]


def test_cased_vectors_are_scored_by_gensims_rules(tmp_path):
    """The commonest spelling asks, any spelling answers, and none of the question's own may."""
    lines = "man 1 0 0", "woman 1 1 0", "King 1 0 2", "queen 0 1 2", "apple -1 0.5 0"
    rarer = "KING 0.16 0.7 0.9", "Queen 0.2 0.6 0.9", "king -1 0 -1"
    (tmp_path / "v.txt").write_text("\n".join(lines + rarer))
    (tests := tmp_path / "tests").mkdir()
    (tests / "four.txt").write_text("： royals\nman，king，woman，queen\n")
    (tests / "pairs.txt").write_text("king queen 9\nman king 5\nking apple 1\n")
    scores = score(find_model(str(tmp_path / "v.txt"), "vectors"), Source(str(tests))).scores
    assert (scores["four_accuracy"], scores["pairs_spearman"]) == (100, pytest.approx(100))


def test_batched_analogies_are_the_plain_ones_and_those_are_brute_forces():
    random = np.random.default_rng(0)
    units = WordVectors([""] * 30, random.standard_normal((30, 4))).units
    questions = random.integers(30, size=(50, 3))
    for (a, b, c), answer in zip(questions, best_answers(units, questions, {}), strict=True):
        scores, target = analogy_scores(units, a, b, c), units[b] - units[a] + units[c]
        expected = [-np.inf if w in (a, b, c) else 1 - cosine(units[w], target) for w in range(30)]
        assert scores == pytest.approx(expected)
        assert answer == scores.argmax()


def test_a_map_does_not_flip_when_the_space_is_turned():
    random = np.random.default_rng(0)
    vectors, words = random.standard_normal((9, 5)), list("abcdefghi")
    first = projection.project(words, [0] * 9, vectors)
    flipped = 0
    for _ in range(10):
        turned = projection.project(
            words, [0] * 9, vectors @ np.linalg.qr(random.random((5, 5)))[0]
        )
        flipped += not np.allclose(turned.points, first.points, atol=1e-4)
        assert turned.aligned_to(first).points == pytest.approx(first.points, abs=1e-4)
    assert flipped
