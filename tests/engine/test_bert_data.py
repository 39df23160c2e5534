"""Users' files as examples, and the scores."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlplab.engine.data.sources import Source
from nlplab.engine.encoders.samples import find_uses, read_rows
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.data import Reader
from nlplab.engine.labs.finetune.demo import demo_examples
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.unlabelled import file_examples
from nlplab.engine.labs.finetune.lab import TASKS
from nlplab.engine.labs.finetune.metrics import (
    answer_scores,
    chinese_match,
    class_scores,
    english_match,
)

DNA = "CCAGCTGCATCACAGGAGGCC", "AGACCCGCCGGGAGGCGGAGN", "GAGGTGAAGGACGTCCTTCCC"
QUESTION = Example("Who?", "Ann met Ann.", ("Ann",), start=8)
TAGGED = [Example.of_words(["Dogs", "bark"], ["N", "V"]), Example.of_words(["Hi"], ["X"])]


@pytest.fixture
def read(tmp_path):
    def reading(text, task="auto", columns=("", "", ""), name="data.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        notes = []
        reader = Reader(Source(str(tmp_path / name)), task, columns, notes.append)
        return reader.read([tmp_path / name]), reader.task, notes

    return reading


@pytest.mark.parametrize(
    ("text", "task", "first"),
    [
        ("Label;Review\n1;好吃, 快\n0;慢\n", "classify", Example("好吃, 快", labels=("1",))),
        (
            "so good\tpos\nso bad\tneg\nfine, yes\tpos\n",
            "classify",
            Example("so good", "", ("pos",)),
        ),
        ('{"premise": "a", "hypothesis": "b", "label": 2}', "pair", Example("a", "b", ("2",))),
        ("question,context,answer,answer_start\nWho?,Ann met Ann.,Ann,7\n", "qa", QUESTION),
        (
            '{"question": "Who?", "context": "Ann met Ann.", '
            '"answers": {"text": ["Ann"], "answer_start": [8]}}',
            "qa",
            QUESTION,
        ),
        ('{"tokens": ["Dogs", "bark"], "ner_tags": ["N", "V"]}', "tag", TAGGED[0]),
        ("words,tags\nDogs bark,N V\n", "tag", TAGGED[0]),
        ("tokens\ttags\n['Dogs', 'bark']\t['N', 'V']\n", "tag", TAGGED[0]),
        ("tokens,tags\n['Dogs' 'bark'],['N' 'V']\n", "tag", TAGGED[0]),
        ("-DOCSTART- -X- O\n\nDogs NNS N\nbark VB V\n\nHi UH X\n", "tag", TAGGED[0]),
        (
            "question\tcontext\tanswers\nWho?\tAnn met Ann.\t"
            "{'text': array(['Ann'], dtype=object), 'answer_start': array([8], dtype=int32)}\n",
            "qa",
            QUESTION,
        ),
        (
            "A b\tC d\tyes\nE f\tG h\tno\nI j\tK l\tno\n",
            "pair",
            Example("A b", "C d", ("yes",)),
        ),
        ("word\ttag\nDogs\tN\nbark\tV\n\nHi\tX\n", "tag", TAGGED[0]),
        (
            "1-2\tx\t_\t_\t_\t_\t_\t_\t_\t_\n"
            "1\tDogs\t_\tN\t_\t_\t_\t_\t_\t_\n2\tbark\t_\tV\t_\t_\t_\t_\t_\t_\n",
            "tag",
            TAGGED[0],
        ),
        (
            "".join(f"{c},  id-{n}, {DNA[n]}\n" for n, c in enumerate("NEN")),
            "classify",
            Example(DNA[0], labels=("N",)),
        ),
    ],
)
def test_the_task_and_columns_are_found(read, text, task, first):
    examples, found, _ = read(text)
    assert (found, examples[0]) == (task, first)


def test_unknown_columns_are_listed_and_can_be_chosen(read):
    text = "id,title,body,stars\n1,Hi,Long text,5\n2,Yo,More text,1\n"
    with pytest.raises(InputError, match=r"2 'title', 3 'body', 4 'stars'.*--text-column"):
        read(text)
    assert read(text, columns=("BODY", "", "4"))[0][1] == Example("More text", labels=("1",))


@pytest.mark.parametrize("header", ["review_text,stars", "Message Body,Kind"])
def test_a_header_of_unusual_names_is_no_example(read, header):
    rows = "".join(f"film {n},{'good' if n % 2 else 'bad'}\n" for n in range(4))
    examples, _, notes = read(f"{header}\n{rows}", columns=("1", "", "2"))
    assert len(examples) == 4
    assert notes == ["data.txt: took line 1 for a header."]


def test_rows_without_a_label_are_counted(read):
    examples, _, notes = read("text,label\na,1\nb,-\n,0\nc,0\n")
    assert [each.text for each in examples] == ["a", "c"]
    assert notes == ["data.txt: skipped 2 row(s) with no text or no label, the first at line 3."]


@pytest.mark.parametrize(
    ("text", "task", "message"),
    [
        ("words,tags\na b,X Y\na b c,X Y\n", "tag", "line 3: there are 3 words and 2 tags"),
        ('{"data": [{"paragraphs": [{"qas": [{}]}]}]}', "qa", "'question' is missing"),
        ('{"data": [{"paragraphs": [{"qas": []}]}]}', "classify", "for --task qa"),
        ("text,label\na,1\n", "pair", "cannot tell which column"),
    ],
)
def test_bad_files_name_the_cause(read, text, task, message):
    with pytest.raises(InputError, match=message):
        read(text, task)


def test_questions_are_held_out_by_article(tmp_path):
    def article(number):
        item = {"question": "Who?", "answers": [{"text": "Ann", "answer_start": 0}]}
        passages = [{"context": f"Ann {number} {n}", "qas": [item]} for n in range(3)]
        return {"title": f"t{number}", "paragraphs": passages}

    (tmp_path / "q.json").write_text(json.dumps({"data": list(map(article, range(30)))}))
    reader = Reader(Source(str(tmp_path / "q.json")), "auto")
    train, dev = reader.training()
    assert len(dev) == 18
    assert not {each.article for each in train} & {each.article for each in dev}
    assert reader.scoring(trained_on=True) == ({"q.json": dev}, "held-out examples")


@pytest.mark.parametrize("task", TASKS)
def test_demo_splits_share_nothing(task):
    train, dev, test = (set(demo_examples(task, split)) for split in ("train", "dev", "test"))
    assert len(train | dev | test) == len(train) + len(dev) + len(test) > 3000


def test_a_file_to_predict_gives_one_example_a_line_or_row():
    def texts(content, name, task="classify"):
        return [each and each.text for each in file_examples(task, content, name, ("", "", ""))]

    assert texts("good, really\n\nbad, so bad\n", "a.txt") == ["good, really", None, "bad, so bad"]
    assert texts("id,Text\n1,good\n2,\n", "a.csv") == ["good", None]
    assert texts("a\tb\nc\td\n", "a.tsv", "pair") == ["a", "c"]
    assert texts("word\ttag\nAnn\tN\nran\tV\n\nHi\tX\n", "a.tsv", "tag") == ["Ann ran", "Hi"]
    with pytest.raises(InputError, match="line 2: This model needs two sentences"):
        texts("a || b\nc\n", "a.txt", "pair")


def test_senses_find_the_word_and_its_place():
    rows = read_rows("river\tThe embankment by the Bank\nA bank, *the bank*\n", "f")
    assert find_uses("bank", rows).spans == ((22, 26), (8, 16))
    assert find_uses("", read_rows("I saw a bat. The bat flew.", "f")).word == "bat"
    assert read_rows("Sense;Sentence\nx;a bat\ny;the bat\n", "f") == [
        ("x", "a bat"),
        ("y", "the bat"),
    ]
    assert len(find_uses("果").sentences) == len(find_uses("bank").sentences) == 10


ANSWERS = st.lists(st.sampled_from(["The", "a", "cat", "Cat,", "U.S.", "it's", "—", "3.5"]))


@given(ANSWERS, ANSWERS)
def test_english_scores_equal_the_squad_script_in_transformers(answer, guess):
    official = pytest.importorskip("transformers.data.metrics.squad_metrics")
    answer, guess = " ".join([*answer, "dog"]), " ".join(guess)
    f1, exact = english_match(answer, guess)
    assert f1 == pytest.approx(official.compute_f1(answer, guess))
    assert exact == official.compute_exact(answer, guess)


def test_chinese_scores_count_the_longest_common_run():
    assert chinese_match("《光荣》和Omega", "光荣和omega。") == (1, True)
    assert chinese_match("北京大学", "大学北京") == (0.5, False)  # a bag of characters would give 1
    assert chinese_match("1990年5月", "1990年")[0] == pytest.approx(2 / 3)
    scores = answer_scores(
        ["北京很大", "It is big"], [["上海", "北京"], ["big"]], ["北", "the big"]
    )
    assert scores == pytest.approx({"f1": 100 * (2 / 3 + 1) / 2, "exact_match": 50})


def test_macro_f1():
    scores = class_scores("aaab", "aabb")
    assert scores == pytest.approx({"accuracy": 75, "f1": 100 * (4 / 5 + 2 / 3) / 2})
