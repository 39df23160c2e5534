"""Users' files as examples, and the scores."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlplab.engine.data.intake import Intake
from nlplab.engine.data.labels import label_key
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.coverage import MULTILINGUAL
from nlplab.engine.labs.finetune.data import ExampleReader
from nlplab.engine.labs.finetune.demo import demo_examples
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.unlabelled import file_examples
from nlplab.engine.labs.finetune.lab import TASKS, FinetuneSettings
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
        reader = ExampleReader(FinetuneSettings(task, "random", *columns))
        examples = Intake(Source(str(tmp_path / name)), reader).require("train")
        return examples, reader.kind, reader

    return reading


@pytest.fixture
def splits(tmp_path):
    def splitting(files, **settings):
        folder = tmp_path / "data"
        folder.mkdir(exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, "utf-8")
        reader = ExampleReader(FinetuneSettings(**settings))
        return Intake(Source(str(folder)), reader).splits(with_test=True)

    return splitting


def table(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [header.split(), *rows])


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
        (
            "text,labels\n去北京,O B-LOC I-LOC\n",
            "tag",
            Example.of_words("去北京", ["O", "B-LOC", "I-LOC"]),
        ),
        ("PhraseId,Phrase,toxic\n7,So so,0\n8,Bad,1\n", "classify", Example("So so", "", ("0",))),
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
    text = "id,title,body,stars\n1,Hi all,Long text,5\n2,Oh no,More text,1\n"
    with pytest.raises(InputError, match=r"2 'title', 3 'body', 4 'stars'.*--text-column"):
        read(text)
    assert read(text, columns=("BODY", "", "4"))[0][1] == Example("More text", labels=("1",))


@pytest.mark.parametrize("header", ["review_text,stars", "Message Body,Kind"])
def test_a_header_of_unusual_names_is_no_example(read, header):
    rows = "".join(f"film {n},{'good' if n % 2 else 'bad'}\n" for n in range(4))
    examples, _, reader = read(f"{header}\n{rows}", columns=("1", "", "2"))
    assert len(examples) == 4
    assert reader.notes == ["data.txt: took line 1 for a header."]


def test_rows_without_a_label_are_counted(read):
    examples, _, reader = read("text,label\na,1\nb,-\n,0\nc,0\n")
    assert [each.text for each in examples] == ["a", "c"]
    assert +reader.skipped == {
        "rows with no text or no label": 1,
        "rows labelled '-', which stands for none": 1,
    }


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


def test_questions_are_held_out_by_article(splits):
    def article(number):
        item = {"question": "Who?", "answers": [{"text": "Ann", "answer_start": 0}]}
        passages = [{"context": f"Ann {number} {n}", "qas": [item]} for n in range(3)]
        return {"title": f"t{number}", "paragraphs": passages}

    found = splits({"q.json": json.dumps({"data": list(map(article, range(30)))})})
    assert len(found.dev) == 18
    assert not {each.article for each in found.train} & {each.article for each in found.dev}


@pytest.mark.parametrize("second", ["", "it was so"])
def test_what_an_uncased_model_sees_as_equal_stays_on_one_side(splits, second):
    texts = [f"film number {n} was fine" for n in range(100)]
    copies = [*texts, *map(str.upper, texts), *(f"{text} ." for text in texts)]
    rows = [(text, second, n % 2) if second else (text, n % 2) for n, text in enumerate(copies)]
    found = splits({"a.csv": table("premise hypothesis label" if second else "text label", rows)})
    train, dev = ({each.text.split()[2] for each in side} for side in (found.train, found.dev))
    assert (len(train), len(dev), train & dev) == (90, 10, set())


@pytest.mark.parametrize(
    "test",
    [
        "id,row,body\n1,7,so good\n",
        "row,body\n7,so good\n",
        "body\nso good\n",
        "id,body,verdict\n1,so good,\n",
        "id,body,verdict\n1,so good,-1\n",
    ],
)
def test_a_competitions_folder_trains_without_its_unlabelled_files(splits, test):
    files = {"train.csv": table("id body verdict", [(n, f"film {n}", n % 2) for n in range(40)])}
    files |= {"test.csv": test, "sample_submission.csv": "id,verdict\n1,0\n"}
    report = splits(files, text_column="body").report
    uses = {file.name: file.use for file in report.files}
    assert uses == {
        "train.csv": "train",
        "test.csv": "left out",
        "sample_submission.csv": "left out",
    }
    assert set(report.classes) == {"0", "1"}


@pytest.mark.parametrize(
    ("header", "labels", "is_a_class"),
    [
        ("premise hypothesis label", [0, 1, 2] * 20 + [-1] * 3, False),
        ("premise hypothesis label", ["yes", "no"] * 20 + [-1], False),
        ("text other label", [0, 1, 2] * 40 + [-1.0], False),
        ("text other label", [0, 1] * 40 + [-1], True),
        ("text other label", [1] * 80 + [-1], True),
        ("text other label", [0, 1, 2] * 20 + [-1] * 6, True),
    ],
)
def test_minus_one_is_a_class_or_no_label_and_the_report_says_which(
    splits, header, labels, is_a_class
):
    files = {"a.csv": table(header, [(f"text {n}", "more", each) for n, each in enumerate(labels)])}
    report = splits(files).report
    assert ("-1" in map(label_key, report.classes)) == is_a_class
    assert ("which stands for none" in " ".join(report.summary())) != is_a_class
    assert "-1" in map(label_key, splits(files, skip_label="none").report.classes)


def test_a_label_in_the_other_script_is_said(splits):
    labels = ["好评", "差评"] * 100 + ["好評"] * 3
    report = splits(
        {"a.csv": table("评论 标签", [(f"第{n}条评论", x) for n, x in enumerate(labels)])}
    ).report
    assert "好評" in " ".join(report.warnings + report.notes)


@pytest.mark.parametrize("header", ["sentence1 sentence2 label", "s1 s2 score", ""])
def test_scores_are_not_classes(splits, header):
    rows = [(f"one {n}", f"two {n}", f"{n % 26 / 5:.3f}") for n in range(9, 69)] + [
        ("a b", "c d", "NA")
    ]
    report = splits({"a.csv": table(header, rows).lstrip()}).report
    assert (report.task, report.classes) == ("pair scoring (regression)", {})
    assert "scores from 0 to 5, not classes" in " ".join(report.summary())


@pytest.mark.parametrize(
    ("text", "given", "known", "value", "first_choice"),
    [
        ("the film was a good one", "auto", "100%", "bert-en", "bert-en"),
        ("这家饭馆的菜很好吃", "auto", "100%", "bert-zh", "bert-zh"),
        ("這家飯館的菜很好吃", "auto", "100%", "bert-zh", "bert-zh"),
        ("这家饭馆的菜很好吃", "bert-en", " 0%", "bert-en", "bert-zh"),
        ("ፊልሙ በጣም ጥሩ", "auto", " 0%", "bert-en", MULTILINGUAL),
    ],
)
def test_the_report_says_what_the_base_knows_and_offers_another(
    splits, text, given, known, value, first_choice
):
    files = {"a.csv": table("text label", [(text, 0), (f"{text} {text}", 1)])}
    report = splits(files, base=given).report
    [base] = (guess for guess in report.guesses if guess.setting == "base")
    assert (base.value, base.choices[0]) == (value, first_choice)
    assert f"{known} of this text" in " ".join(report.notes if known == "100%" else report.warnings)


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


def test_a_resumed_run_describes_its_data_in_the_same_words(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nA fine film,pos\nA dull film,neg\n", "utf-8")
    readers = (ExampleReader(FinetuneSettings(base="bert-en"), new_run=n) for n in (True, False))
    first, again = (Intake(Source(str(tmp_path / "a.csv")), each).splits() for each in readers)
    assert set(again.report.summary()) <= set(first.report.summary())
