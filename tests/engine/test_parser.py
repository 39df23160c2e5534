import io
import random
from dataclasses import replace
from pathlib import Path

import conllu
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from udtools import udeval

from nlplab.engine.data import demo
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.language import half_width, main_script, split_sentences, split_words
from nlplab.engine.data.sources import Source
from nlplab.engine.data.treebank import Sentence, read_conllu
from nlplab.engine.errors import InputError
from nlplab.engine.labs.parser.arc_standard import oracle, transition
from nlplab.engine.labs.parser.counting_oracle import gold_choices
from nlplab.engine.labs.parser.crossing import has_crossing, projectivise
from nlplab.engine.labs.parser.data import TreeReader
from nlplab.engine.labs.parser.examples import played_choices
from nlplab.engine.labs.parser.lab import ParserSettings
from nlplab.engine.labs.parser.parser import Parser
from nlplab.engine.labs.parser.scoring import tree_scores
from nlplab.engine.labs.parser.text import parse_text
from nlplab.engine.labs.parser.trace import first_mistake, trace
from nlplab.engine.labs.parser.trainer import ParserTrainer
from nlplab.engine.labs.parser.transitions import (
    HYBRID,
    SYSTEMS,
    Move,
    gold_moves,
)
from nlplab.engine.models import find_model, open_model
from nlplab.engine.nn.devices import weights_of
from nlplab.engine.training.trainer import Job
from nlplab.engine.versions import replacing

TREEBANK = Path(__file__).parents[1] / "fixtures" / "tiny.conllu"
TEXT = TREEBANK.read_text()


@pytest.fixture(scope="module")
def starter():
    return open_model("parser-en", Parser)


def untrained(source=TREEBANK, **settings):
    return ParserTrainer(Job(ParserSettings(**settings), Source(str(source))))


def parser_of(trainer):
    return Parser(trainer.save().weights, trainer.vocabulary, trainer.settings)


def as_conllu(tree):
    return Sentence.from_words(tree.words, " ".join(tree.words), 1).conllu(tree)


def official_scores(gold_text, system_text, names=("LAS", "UAS", "UPOS")):
    kinds = {"no_gapping": 0, "no_shared_parents_in_coordination": 0, "no_control": 0}
    kinds |= {"no_shared_dependents_in_coordination": 0, "no_case_info": 0}
    kinds |= {"no_external_arguments_of_relative_clauses": 0}
    kinds |= {"no_empty_nodes": False, "multiple_roots_okay": False}
    gold, system = (
        udeval.load_conllu(io.StringIO(t), "-", kinds) for t in (gold_text, system_text)
    )
    found = udeval.evaluate(gold, system)
    return {name.lower(): pytest.approx(100 * found[name].f1) for name in names}


@pytest.mark.parametrize(("system", "residual"), list(zip(SYSTEMS, (True, False), strict=True)))
def test_numpy_and_torch_compute_the_same_network(system, residual):
    sizes = {"hidden": 16, "embedding": 12, "batch_words": 100}
    trainer = untrained(transitions=system, residual=residual, **sizes)
    for step in range(5):
        trainer.step(step, 0.1)
    fast, members = parser_of(trainer).network, np.array([0])
    batch, encoded = trainer.examples.batch(members, "cpu"), trainer.examples.encoded
    with torch.no_grad():
        plain = trainer.network.eval()(batch)
    reading = fast.read(fast.embed(encoded.features), encoded.padded(members), np.array([5]))
    moves = fast.move_scores(reading, *batch.states[:, :4].T.numpy())
    np.testing.assert_allclose(moves, plain.moves, atol=1e-4)
    np.testing.assert_allclose(
        reading.head_probabilities[0, 1:-1], plain.heads.softmax(-1), 0, 1e-5
    )
    assert reading.tags[0, 1:-1].tolist() == plain.tags.argmax(-1).tolist()
    labels = fast.label_scores(reading, *batch.words[:, [0, 2, 1]].T.numpy())
    allowed = np.isfinite(labels)
    np.testing.assert_allclose(labels[allowed], plain.labels.numpy()[allowed], atol=1e-4)


@pytest.mark.parametrize("system", SYSTEMS)
def test_five_sentences_are_learnt_by_heart_but_for_the_crossing_arc(system):
    sizes = {"hidden": 32, "embedding": 16, "batch_words": 100}
    trainer = untrained(dropout=0, word_dropout=0, transitions=system, **sizes)
    for step in range(80):
        trainer.step(step, step / 80)
    assert trainer.evaluate(final=True)["las"] == pytest.approx(100 * 17 / 18)


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("scale", [1, 1e20, np.nan])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_any_weights_give_one_root_and_no_cycle(scale, system):
    parser = parser_of(untrained(hidden=8, embedding=8, transitions=system))
    parser.network.weights["move_scores.weight"] *= scale
    sentences = [random.Random(n).choices(["I", "tea", "?", "我"], k=n) for n in range(1, 40)]
    for words, tree in zip(sentences, parser.parse(sentences), strict=True):
        assert read_conllu(as_conllu(tree), "-")[0].tree == tree  # the reader checks trees
        assert (tree.words, tree.labels.count("root")) == (words, 1)


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_batch_the_single_sentence_and_the_stepper_agree(starter, system):
    # With the other system's weights the parser errs, and so meets states of every kind.
    settings = ParserSettings(system, residual=False)
    parser = Parser(starter.network.weights, starter.vocabulary, settings)
    sentences = [each.english.words for each in demo.generate(30, seed=5)] + [["Hi"]]
    sentences += [random.Random(0).sample(words, len(words)) for words in sentences[:10]]
    together = parser.parse(sentences)
    assert together == [parser.parse([words])[0] for words in sentences]
    assert together == [trace(parser, words).tree for words in sentences]


def test_the_parser_runs_through_a_learners_transition():
    played, trainer = [], untrained(hidden=8, embedding=8)
    parser = Parser(weights_of(trainer.network), trainer.vocabulary, trainer.settings)

    def theirs(stack, buffer, move):
        played.append(Move[move])
        return transition.plain(stack, buffer, move)

    with replacing({transition: theirs}):
        trees = parser.parse([["Dogs", "bark"]])
    assert (trees, set(played)) == (parser.parse([["Dogs", "bark"]]), set(Move))


@pytest.mark.parametrize("system", SYSTEMS)
@given(st.randoms(use_true_random=False), st.integers(1, 12))
def test_counting_gives_the_oracles_moves(system, dice, length):
    heads, attached = [0] * length, []
    for word in dice.sample(range(1, length + 1), length):
        heads[word - 1] = dice.choice(attached or [0])
        attached.append(word)
    heads = projectivise(heads)
    assert gold_choices(heads, system) == played_choices(heads, system)


def test_a_learners_oracle_is_told_of_an_illegal_move():
    trainer = untrained(hidden=8, embedding=8)
    with replacing({oracle: lambda *_: "SHIFT"}), pytest.raises(ValueError, match="not legal"):
        trainer.step(0, 0)


def test_the_first_losing_move_is_found(starter):
    gold = read_conllu(TEXT, "-")[0].tree
    perfect = [move for _, move in gold_moves(gold.heads, starter.system)]
    assert first_mistake(trace(starter, gold.words, perfect), gold) is None
    opening = [Move.SHIFT, Move.SHIFT, Move.RIGHT]
    mistake = first_mistake(trace(starter, gold.words, opening), gold)
    assert (mistake.index, mistake.lost) == (2, [(4, 2)])


def test_a_run_of_the_first_release_is_arc_hybrid():
    model = find_model(str(TREEBANK.parent / "release-0.1" / "runs" / "parser"))
    settings = model.settings(ParserSettings)
    assert (settings.transitions, settings.momentum, settings.embedding_boost) == (HYBRID, 0.9, 4)
    assert trace(open_model(model, Parser), ["Hi"]).system == HYBRID


def test_a_vocabulary_of_the_first_release_keeps_its_full_width_words(starter):
    assert starter.vocabulary.knows("ｔｈｅ")
    old = replace(starter.vocabulary, features=["word ２０１２"])
    assert old.knows("２０１２")


def test_scores_equal_the_official_scorers_on_each_sentence(starter):
    for sentence in read_conllu(TEXT, "-"):
        tree = starter.parse([sentence.tree.words])[0]
        official = official_scores(sentence.conllu(sentence.tree), sentence.conllu(tree))
        assert tree_scores([sentence.tree], [tree]) == official


def test_the_starter_on_ewt_by_the_official_scorer(starter, real_data):
    text = (real_data / "ud-english-ewt" / "en_ewt-ud-test.conllu").read_text()
    sentences = read_conllu(text, "-")
    golds = [sentence.tree for sentence in sentences]
    trees = starter.parse([gold.words for gold in golds])
    scores = tree_scores(golds, trees)
    assert any(has_crossing(gold.heads) for gold in golds)
    written = "".join(map(Sentence.conllu, sentences, trees))
    assert scores == official_scores(text, written)
    unpredicted = official_scores(text, written, ("ELAS", "EULAS", "XPOS", "AllTags"))
    assert list(unpredicted.values()) == [0, 0, 0, 0]
    assert scores["las"] >= 85.5


def test_the_reader_agrees_with_the_conllu_library():
    for ours, theirs in zip(read_conllu(TEXT, "-"), conllu.parse(TEXT), strict=True):
        words = [token for token in theirs if isinstance(token["id"], int)]
        columns = [[word[key] for word in words] for key in ("form", "upos", "head", "deprel")]
        assert [ours.tree.words, ours.tree.tags, ours.tree.heads, ours.tree.labels] == columns


def test_written_conllu_keeps_the_tokens_and_none_of_the_old_analysis():
    gold = TEXT.replace("PRON\t_\t_\t4\tnsubj\t_", "PRON\tPRP\tCase=Nom\t4\tnsubj\t4:nsubj")
    written = "".join(each.conllu(each.tree) for each in read_conllu(gold, "-"))
    for ours, theirs in zip(conllu.parse(written), conllu.parse(gold), strict=True):
        tokens = [each for each in theirs if isinstance(each["id"], int) or "-" in each["id"]]
        blank = {"lemma": "_", "xpos": None, "feats": None, "deps": None}
        assert (ours.metadata, list(ours)) == (theirs.metadata, [t | blank for t in tokens])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.rstrip("\n"),
        lambda text: "\n\n# a title\n\n" + text.replace("\n\n", "\n \n\t\n\n"),
        lambda text: text.replace("\n", "  \n"),
    ],
)
def test_a_treebank_as_people_save_it(tmp_path, spoil):
    path = tmp_path / "我的 trees.CoNLLU"
    path.write_bytes(spoil(TEXT).encode())
    expected = [sentence.tree for sentence in read_conllu(TEXT, "-")]
    assert Intake(Source(str(tmp_path)), TreeReader()).read("train") == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t4\tnsubj", "\t9\tnsubj", "line 3: the head is '9'"),
        ("\t4\taux\t_\t_", "\t4\taux", "line 5: CoNLL-U has 10"),
        ("\t4\taux", "\t0\taux", "line 3: a tree has one root"),
        ("\t4\taux", "\t2\taux", "line 5: the heads go round"),
        ("punct\t_\t_\n\n", "punct\t_\t_\n", "line 11: expected word 6.*blank line"),
    ],
)
def test_a_bad_treebank_names_its_line(old, new, message):
    with pytest.raises(InputError, match=message):
        read_conllu(TEXT.replace(old, new, 1), "-")


@given(st.integers(0, len(TEXT)), st.integers(0, 12), st.text("0123456789\t\n_-.#²x ", max_size=4))
def test_a_mangled_treebank_is_read_as_trees_or_refused(at, cut, insert):
    try:
        sentences = read_conllu(TEXT[:at] + insert + TEXT[at + cut :], "-")
    except InputError as error:
        assert ", line " in str(error)
    else:
        assert not any(has_crossing(projectivise(each.tree.heads)) for each in sentences)


def test_demo_data_is_seeded_varied_and_well_formed():
    sentences = demo.generate(1500)
    assert sentences[:50] == demo.generate(50) != demo.generate(50, seed=1)
    assert len({word.lower() for each in sentences for word in each.english.words}) > 400
    trees = [tree for each in sentences for tree in (each.english, each.chinese)]
    assert [each.tree for each in read_conllu("".join(map(as_conllu, trees)), "-")] == trees
    withs = {t.labels[t.heads[t.words.index("with")] - 1] for t in trees if "with" in t.words}
    assert withs == {"obl", "nmod"}
    train = {" ".join(tree.words) for tree in demo.demo_treebank("train")}
    assert not train & {" ".join(tree.words) for tree in demo.demo_treebank("test")}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I can't pay $1,200.50, Mr. Lee's late!", "I ca n't pay $ 1,200.50 , Mr. Lee 's late !"),
        (
            "E-mail a@b.org (well-known) in the U.S. now.",
            "E-mail a@b.org ( well - known ) in the U.S. now .",
        ),
        ("We cannot... they’re gonna win :)", "We can not ... they ’re gon na win :)"),
        ("我爱NLP。", "我 爱 NLP 。"),
    ],
)
def test_words_are_split_the_ud_way(text, words):
    assert split_words(text) == words.split()


@given(st.text())
def test_splitting_loses_no_character(text):
    words = [word for sentence in split_sentences(text) for word in split_words(sentence)]
    assert "".join("".join(words).split()) == "".join(text.split())


def test_splitting_matches_ewt(real_data):
    sentences = read_conllu((real_data / "ud-english-ewt/en_ewt-ud-dev.conllu").read_text(), "-")
    texts = [next(line[9:] for line in s.lines if line.startswith("# text = ")) for s in sentences]
    same = sum(split_words(text) == s.tree.words for text, s in zip(texts, sentences, strict=True))
    assert same / len(sentences) > 0.88


def test_sentences_end_at_full_stops_but_not_at_titles():
    assert split_sentences("Dr. Lee left. Why? 他走了。好！") == [
        "Dr. Lee left.",
        "Why?",
        "他走了。",
        "好！",
    ]


def test_each_sentence_gets_its_languages_starter_and_others_get_a_warning():
    parsed = parse_text("She reads books.\n他看了一本书。")
    assert parsed.warnings == []
    assert [tree.words[tree.heads.index(0)] for tree in parsed.trees] == ["reads", "看"]
    assert parsed.trees[1].words == ["他", "看", "了", "一", "本", "书", "。"]
    assert "parser-zh" in parse_text("我爱你", find_model("parser-en")).warnings[0]
    assert "Cyrillic" in parse_text("Я люблю тебя").warnings[0]
    assert main_script("我爱 NLP") == "Han"


def test_a_chinese_name_leaves_the_english_around_it_whole():
    [tree] = parse_text("I don't know why Mr. 王 left北京 for the U.S. today").trees
    assert " ".join(tree.words) == "I do n't know why Mr. 王 left 北京 for the U.S. today"


def test_a_sentence_past_the_limit_is_refused():
    with pytest.raises(InputError, match="line 2: a sentence has 1,001 words"):
        parse_text("Fine.\n" + "word " * 1001)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("他在２０１２年买了ＮＢＡ门票。", "他在2012年买了NBA门票。"),
        ("价格涨了３．５％，他买了３本书。", "价格涨了3.5%，他买了3本书。"),
        ("Ｄｒ. Ｌｅｅ ｄｉｄｎ＇ｔ pay. Ｗｈｙ?", "Dr. Lee didn't pay. Why?"),
    ],
)
def test_full_width_text_parses_as_half_width_and_keeps_its_spelling(typed, plain):
    ours, theirs = parse_text(typed).trees, parse_text(plain).trees
    assert "".join(word for tree in ours for word in tree.words) == typed.replace(" ", "")
    assert [replace(tree, words=list(map(half_width, tree.words))) for tree in ours] == theirs
