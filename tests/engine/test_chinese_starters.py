"""The Chinese parser, BERT and vectors, and what they are made with."""

import json

import numpy as np
import pytest
import torch

from nlplab.engine.data.intake import Intake
from nlplab.engine.data.pieces import OwnPieces, pieces_from_json
from nlplab.engine.data.sources import Source
from nlplab.engine.data.stream import Stream
from nlplab.engine.data.texts import TextReader
from nlplab.engine.data.treebank import Sentence, Tree
from nlplab.engine.inspect.protocols import FillsMasks, Tokenizes
from nlplab.engine.labs.parser import pud
from nlplab.engine.labs.parser.data import TreeReader
from nlplab.engine.labs.parser.lab import ParserSettings
from nlplab.engine.labs.parser.numpy_network import NumpyNetwork
from nlplab.engine.labs.parser.segmenter import cuts, learn_boundaries
from nlplab.engine.labs.parser.text import parse_text
from nlplab.engine.labs.parser.trainer import ParserTrainer
from nlplab.engine.labs.vectors.model import WordVectors
from nlplab.engine.models import open_model
from nlplab.engine.training.trainer import Job

JOINED = Source("ud-chinese-gsdsimp+ud-chinese-pud+uner-gsdsimp-train")


def tree(text):
    words, heads, labels = zip(*(word.split("/") for word in text.split()), strict=True)
    return Tree(list(words), ["X"] * len(words), list(map(int, heads)), list(labels))


@pytest.fixture
def joined(tmp_path, monkeypatch):
    def conllu(text):
        return Sentence.from_words(tree(text).words, "", 1).conllu(tree(text))

    files = {
        "ud-chinese-gsdsimp/zh_gsdsimp-ud-dev.conllu": conllu("猫/2/nsubj 睡觉/0/root"),
        "ud-chinese-gsdsimp/zh_gsdsimp-ud-test.conllu": conllu("狗/2/nsubj 跑/0/root"),
        f"ud-chinese-pud/{pud.FILE}": conllu("今天/2/obl:tmod 颳風/0/root"),
        "uner-gsdsimp-train/train.iob2": "# a\n1\t猫\tO\n2\t睡觉\tO\n\n1\t鸟\tO\n2\t飞\tO\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    monkeypatch.setenv("NLPLAB_DATA", str(tmp_path))


@pytest.mark.parametrize(
    ("text", "words", "arcs"),
    [
        ("请把窗户关上", "请 把 窗户 关上", {"窗户": "关上 obl:patient"}),
        (
            "我们学校有两千个学生",
            "我们 学校 有 两千 个 学生",
            {"学校": "有 nsubj", "学生": "有 obj"},
        ),
        (
            "我們學校有兩千個學生",
            "我們 學校 有 兩千 個 學生",
            {"學校": "有 nsubj", "學生": "有 obj"},
        ),
        ("护照被小偷偷了", "护照 被 小偷 偷 了", {"护照": "偷 nsubj:pass", "小偷": "偷 nsubj"}),
    ],
)
def test_the_starter_cuts_and_parses_everyday_sentences(text, words, arcs):
    [found] = parse_text(text).trees
    assert found.words == words.split()
    heads = (["", *found.words][head] for head in found.heads)
    described = dict(zip(found.words, map("{} {}".format, heads, found.labels), strict=True))
    assert arcs.items() <= described.items()


def test_the_segmenter_learns_where_a_treebank_differs_from_the_dictionary():
    assert cuts("他在图书馆", {}) == [0, 1, 2, 5]
    weights = learn_boundaries([["我", "去", stem, "馆"] for stem in ("博物", "体育", "美术")] * 30)
    assert cuts("他在图书馆", weights) == [0, 1, 2, 4, 5]


def test_pud_takes_the_conventions_of_gsd():
    theirs = tree(
        "他/3/nsubj 也/3/advmod 买/0/root 一/5/nummod 本/7/clf 历史/7/compound 小说/3/obj"
    )
    ours = tree("他/3/nsubj 也/3/mark 买/0/root 一/7/nummod 本/4/clf 历史/7/nmod 小说/3/obj")
    changed = pud.in_gsd_conventions(theirs)
    assert (changed.heads, changed.labels) == (ours.heads, ours.labels)


def test_joined_treebanks_keep_a_test_file_that_has_a_dev_file_beside_it(joined):
    splits = Intake(JOINED, TreeReader()).splits(with_test=True)
    assert [(each.words[0], each.labels[:1]) for each in splits.train] == [
        ("猫", ["nsubj"]),
        ("今天", ["nmod:tmod"]),
        ("鸟", []),
    ]
    assert [each.words for each in splits.examples["test"]] == [["狗", "跑"]]


def test_a_parser_borrows_trees_and_vectors_and_resumes_without_the_vectors(joined):
    given = {"hidden": 8, "embedding": 8, "simplify": True, "teacher": "parser-zh"}
    trainer = ParserTrainer(Job(ParserSettings(vectors="vectors-zh", **given), JOINED))
    assert [each.words[0] for each in trainer.examples.trees[:3]] == ["猫", "今天", "鸟"]
    borrowed = trainer.save().weights["pretrained"]
    trainer.step(0, 0.5)
    saved = trainer.save()
    assert np.array_equal(saved.weights["pretrained"], borrowed)

    encoded = trainer.vocabulary.encode([["電腦", "咖啡"]])
    fast = NumpyNetwork(saved.weights, trainer.vocabulary, trainer.settings)
    by_numpy = fast.lstm.read(fast.embed(encoded.features), encoded.tokens[None], encoded.sizes)
    by_torch = trainer.network.eval().read(torch.tensor(encoded.features[encoded.tokens, None]))
    assert trainer.vocabulary.vector_words[encoded.features[encoded.tokens[1], -1] - 1] == "电脑"
    assert np.allclose(by_numpy[0], by_torch[:, 0].detach(), atol=1e-5)

    ParserTrainer(Job(ParserSettings(vectors="gone", **given), JOINED, checkpoint=saved)).load(
        saved
    )


def test_a_stored_vocabulary_still_reads_traditional_as_simplified():
    pieces = pieces_from_json(OwnPieces.learn(["學習电脑"] * 3, 50, simplify=True).to_json())
    [traditional], [plain] = pieces.split(["電腦學習"]), pieces.split(["电脑学习"])
    assert traditional == plain
    assert pieces.labels(plain.ids) == list("电脑学习")


def test_the_text_of_a_squad_file_is_its_passages(tmp_path):
    paragraphs = [
        {"context": text, "qas": [{"question": "谁？"}]} for text in ("甲来了。", "乙走了。")
    ]
    (tmp_path / "a.json").write_text(json.dumps({"data": [{"paragraphs": paragraphs}]}))
    train = Intake(Source(str(tmp_path / "a.json")), TextReader()).splits().train
    assert [each.text for each in train] == ["甲来了。", "乙走了。"]


def test_documents_of_one_sentence_are_read_beside_a_longer_one():
    stream = Stream.of([["ab"], ["cd"], ["ef", "gh"]], lambda texts: [t.encode() for t in texts])
    assert set(stream.random_starts(np.random.default_rng(0), 99, 3)) == {0, 2, 4, 6}


def test_the_vectors_answer_in_either_script():
    vectors = open_model("vectors-zh", WordVectors)
    assert vectors.neighbours("紅色") == vectors.neighbours("红色")
    assert "蓝色" in [match.word for match in vectors.neighbours("红色", 3)]


def test_the_bert_completes_a_word():
    [blank] = open_model("bert-zh", FillsMasks).fill("我不知[MASK]他在哪裡。").blanks
    assert blank.candidates[0].label == "道"


def test_english_may_be_typed_with_a_chinese_input_method():
    plain, wide = "Well, how much does this jacket cost?", "Well，how much does this jacket cost？"
    translator = open_model("translator-en-zh", Tokenizes)
    assert translator.tokenize(wide) == translator.tokenize(plain)
    bert = open_model("bert-en", FillsMasks)
    assert bert.read(wide).row.ids == bert.read(plain.replace(", ", ",")).row.ids
    [one], [other] = parse_text(plain).trees, parse_text(wide).trees
    assert (one.heads, one.labels) == (other.heads, other.labels)
    assert other.words[-1] == "？"


def test_chinese_may_be_typed_with_english_marks():
    [one], [other] = (parse_text(each).trees for each in ("你好，吃饭了吗？", "你好,吃饭了吗?"))
    assert (one.heads, one.labels) == (other.heads, other.labels)
