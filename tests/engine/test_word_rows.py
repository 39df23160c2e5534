"""A word in each row, in every usual layout, and entity F1."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.data import ExampleReader
from nlplab.engine.labs.finetune.entities import entity_scores, scores_by_type
from nlplab.engine.labs.finetune.examples import Example
from nlplab.engine.labs.finetune.formats.columns import NONE_CHOSEN
from nlplab.engine.labs.finetune.formats.unlabelled import file_examples
from nlplab.engine.labs.finetune.lab import FinetuneSettings
from nlplab.engine.labs.finetune.results import Tagged
from nlplab.engine.labs.finetune.tasks import make_task

AWKWARD = [
    '"',
    "#",
    ",",
    "NA",
    "text",
    "word",
    "#nlp",
    "1,000",
    ";",
    "|",
    "'",
    "O",
    "7",
    "[",
    "{",
    "-",
    "好",
]
ENTITIES = ("O", "B-PER", "I-PER", "B-LOC")
CLASSES = ("X", "PROPN", "PART", "NOUN")


def sentences(word, tags):
    other, first, second, third = tags
    return [
        [(word, other), ("Ann", first), ("Lee", second), ("saw", other), (word, other)],
        [("Rome", third), (word, other), ("fell", other), (".", other)],
        [(word, other), ("Bob", first), ("left", other), ("Paris", third)],
    ]


def plain(row, header="", before="", after="\n"):
    def write(data):
        blocks = (
            before.format(s=s)
            + "".join(row.format(w=w, t=t, n=n, s=s) + "\n" for n, (w, t) in enumerate(rows, 1))
            for s, rows in enumerate(data, 1)
        )
        return header + after.join(blocks)

    return write


def spreadsheet(header, cells, between=(), **dialect):
    def write(data):
        text = io.StringIO()
        writer = csv.writer(text, **{"lineterminator": "\n"} | dialect)
        writer.writerows([header] if header else [])
        for s, rows in enumerate(data, 1):
            writer.writerows([*(cells(w, t, n, s) for n, (w, t) in enumerate(rows, 1)), *between])
        return text.getvalue()

    return write


def json_lines(data):
    rows = ({"sentence_id": s, "word": w, "tag": t} for s, each in enumerate(data) for w, t in each)
    return "\n".join(map(json.dumps, rows))


KAGGLE = ["Sentence #", "Word", "POS", "Tag"]
LAYOUTS = {
    "tabs": plain("{w}\t{t}"),
    "spaces": plain("{w} {t}"),
    "aligned": plain("{w:12} {t} "),
    "bare commas": plain("{w},{t}"),
    "header": plain("{w}\t{t}", "word\ttag\n"),
    "header and spaces": plain("{w} {t}", "Token Label\n"),
    "header of a classifier": plain("{w}\t{t}", "text\tlabel\n"),
    "unknown header": plain("{w}\t{t}", "mot\tétiquette\n"),
    "title": plain("{w}\t{t}", "My tagged data\n\nword\ttag\n"),
    "tag first": plain("{t}\t{w}"),
    "index": plain("{n}\t{w}\t{t}"),
    "index alone parts them": plain("{n}\t{w}\t{t}", after=""),
    "sentence numbers": plain("{s}\t{w}\t{t}", after=""),
    "comments": plain("{w}\t{t}", before="# sent_id = {s}\n# text = a, b\n"),
    "comments and spaces": plain("{w} {t}", before="# sentence\n# id = {s}\n"),
    "universal ner": plain("{n}\t{w}\t{t}\t-\t-", before="# sent_id = {s}\n"),
    "multiconer": plain("{w} _ _ {t}", before="# id {s}\tdomain=en\n"),
    "docstart": plain("{w} {t}", before="-DOCSTART- -X- -X- O\n\n"),
    "spaces on empty lines": plain("{w}\t{t}", after=" \t\n\n"),
    "every other line empty": plain("{w}\t{t}\n"),
    "csv": spreadsheet(["word", "tag"], lambda w, t, n, s: [w, t], [[]]),
    "excel": spreadsheet([], lambda w, t, n, s: [w, t], [["", ""]], delimiter=";"),
    "quoted tabs": spreadsheet(["word", "tag"], lambda w, t, n, s: [w, t], [[]], delimiter="\t"),
    "all quoted": spreadsheet(["word", "tag"], lambda w, t, n, s: [w, t], [[]], quoting=1),
    "kaggle": spreadsheet(KAGGLE, lambda w, t, n, s: [f"Sentence: {s}" * (n == 1), w, "NN", t]),
    "kaggle, filled": spreadsheet(KAGGLE, lambda w, t, n, s: [f"Sentence: {s}", w, w, t]),
    "pandas": spreadsheet(
        ["", "sentence_id", "words", "labels"], lambda w, t, n, s: [9 * s + n, s, w, t]
    ),
    "number last": spreadsheet(["词", "标签", "句子编号"], lambda w, t, n, s: [w, t, s]),
    "json lines": json_lines,
}


@pytest.fixture
def read(tmp_path):
    def reading(text, **settings):
        (tmp_path / "data.txt").write_text(text, "utf-8")
        reader = ExampleReader(FinetuneSettings(**settings))
        examples = Intake(Source(str(tmp_path / "data.txt")), reader).require("train")
        return [list(zip(e.words, e.labels, strict=True)) if e.words else e.text for e in examples]

    return reading


@pytest.mark.parametrize("tags", [ENTITIES, CLASSES], ids=["entities", "classes"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_word_in_any_layout(read, layout, tags):
    for word in AWKWARD:
        data = sentences(word, tags)
        text = LAYOUTS[layout](data)
        assert read(text) == data, text
        words = [list(each.words) for each in file_examples("tag", text, "a.txt", NONE_CHOSEN)]
        assert words == [[word for word, _ in rows] for rows in data], text


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("EU NNP B-NP B-ORG\nis VBZ B-VP O\n", [[("EU", "B-ORG"), ("is", "O")]]),
        ("1\tFC\tB-ORG\tO\n2\tKöln\tI-ORG\tB-ORG\n", [[("FC", "B-ORG"), ("Köln", "I-ORG")]]),
        ("dogs\tNNS\tdog\nran\tVBD\trun\n", [[("dogs", "NNS"), ("ran", "VBD")]]),
        ("北 B-LOC\n京 E-LOC\n\u3000 O\n好 O\n", [[("北", "B-LOC"), ("京", "E-LOC"), ("好", "O")]]),
        ("我 S\n喜 B\n欢 E\n\n好 S\n", [[("我", "S"), ("喜", "B"), ("欢", "E")], [("好", "S")]]),
        ("Hi\tO\n.\tO\nAnn\tB-PER\n", [[("Hi", "O"), (".", "O")], [("Ann", "B-PER")]]),
        (
            "in O\nNew York B-LOC\nat O\n5 O\n",
            [[("in", "O"), ("New York", "B-LOC"), ("at", "O"), ("5", "O")]],
        ),
        (
            "Ann\t1\nran\t0\n\nBob\t1\nsat\t0\n",
            [[("Ann", "1"), ("ran", "0")], [("Bob", "1"), ("sat", "0")]],
        ),
        (
            "s,word,tag\n1,A,X\n\n1,b,Y\n1,c,Y\n2,D,X\n",
            [[("A", "X"), ("b", "Y"), ("c", "Y")], [("D", "X")]],
        ),
        (
            "Hi UH\n, ,\n# #\n1 CD\n. .\n",
            [[("Hi", "UH"), (",", ","), ("#", "#"), ("1", "CD"), (".", ".")]],
        ),
        (
            "user,tweet,label\nann,so good,fun\nal,so so,sad\n\nbob,so bad,sad\n",
            ["so good", "so so", "so bad"],
        ),
        ("Smith\tEnglish\nLi\tChinese\nWu\tChinese\n", ["Smith", "Li", "Wu"]),
        ("Smith\tEn\nBrown\tEn\n\nLi\tZh\nWu\tZh\n", ["Smith", "Brown", "Li", "Wu"]),
        ("word,label\ngood,pos\nbad,neg\n", ["good", "bad"]),
        (
            "味道很好的\t1\n送得太慢了\t0\n\n再也不来了\t0\n",
            ["味道很好的", "送得太慢了", "再也不来了"],
        ),
    ],
)
def test_other_columns_and_what_is_no_tagging(read, text, wanted):
    assert read(text) == wanted


@pytest.mark.parametrize("layout", ["tabs", "kaggle", "json lines"])
def test_a_file_is_read_beyond_the_part_that_decides(read, layout):
    data = sentences('"', ENTITIES) * 500
    assert read(LAYOUTS[layout](data)) == data


@pytest.mark.parametrize("title", ["我的评论\n\n", "Reviews\n\n"])
def test_a_title_does_not_make_short_texts_a_tagged_sentence(read, title):
    table = "评论;情感\n很好吃;好评\n太咸了;差评\n送得快;好评\n凉了;差评\n"
    assert read(title + table) == read(table)


@pytest.mark.parametrize("separator", ["\t", " ", ","])
@pytest.mark.parametrize(
    "title", ["Corpus\n", "My corpus\n\n", "News, tagged by me\n", "我的语料\n\n"]
)
@pytest.mark.parametrize("tags", [("B-PER", "O", "O"), ("PROPN", "VERB", "PUNCT")])
def test_a_title_without_a_header_is_no_word(read, separator, title, tags):
    data = [list(zip((name, "ran", "."), tags, strict=True)) for name in ("Ann", "Bo", "Cy")]
    text = "\n\n".join("\n".join(map(separator.join, sentence)) for sentence in data)
    assert read(title + text) == data


def test_a_title_that_is_passed_over_is_reported(tmp_path):
    (tmp_path / "data.txt").write_text("My own news\n\nAnn B-PER\nran O\n\nBo B-PER\nsat O\n")
    intake = Intake(Source(str(tmp_path / "data.txt")), ExampleReader(FinetuneSettings()))
    assert "data.txt: took the 1 line(s) above" in " ".join(intake.splits().report.notes)


def test_a_first_word_with_a_rare_tag_is_no_title(read):
    assert read("Hi INTJ\n\nAnn PROPN\nran VERB\n. PUNCT\n")[0] == [("Hi", "INTJ")]


def test_a_column_can_be_chosen_and_a_missing_tag_is_named(read):
    text = "EU NNP B-NP B-ORG\nis VBZ B-VP O\n"
    assert read(text, label_column="2") == [[("EU", "NNP"), ("is", "VBZ")]]
    with pytest.raises(InputError, match="line 4: the word 'sat' has no tag"):
        read("Ann\tB-PER\nran\tO\nand\tO\nsat\nBob\tB-PER\n")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Ann\nran\n\nHi\n,\nBob\n", ["Ann ran", "Hi , Bob"]),
        ("id,Word\n1,Ann\n2,ran\n1,Hi\n2,Bob\n", ["Ann ran", "Hi Bob"]),
        ("Dogs bark\nCats mew\n\nBirds sing\n", ["Dogs bark", "Cats mew", None, "Birds sing"]),
        ("Hello\nBye\n", ["Hello", "Bye"]),
    ],
)
def test_untagged_rows_and_short_lines_to_predict(text, wanted):
    assert [
        each and each.text for each in file_examples("tag", text, "a.txt", NONE_CHOSEN)
    ] == wanted


def test_universal_ner(real_data):
    reader = ExampleReader(FinetuneSettings())
    examples = Intake(Source(str(real_data / "uner-gsdsimp-train")), reader).require("train")
    assert (len(examples), examples[0].words[:2]) == (3997, ("看似", "简单"))
    assert {tag[2:] for each in examples for tag in each.labels} == {"", "PER", "LOC", "ORG"}


@pytest.mark.parametrize("places", ["BI", "IE", "BIES", "BILU", "BMES"])
@given(data=st.data())
def test_entity_scores_equal_seqeval(places, data):
    """By default seqeval counts as conlleval does, and knows the places only as BIES."""
    seqeval = pytest.importorskip("seqeval.metrics")
    tag = st.sampled_from(
        ["O", *(f"{place}-{kind}" for place in places for kind in ("PER", "A-B"))]
    )
    pairs = data.draw(st.lists(st.lists(st.tuples(tag, tag), min_size=1), min_size=1, max_size=4))
    sides = [[[pair[side] for pair in sentence] for sentence in pairs] for side in (0, 1)]
    usual = str.maketrans("MLU", "IES")
    theirs = [[[t[0].translate(usual) + t[1:] for t in tags] for tags in side] for side in sides]
    for name, score in entity_scores(*sides).items():
        wanted = getattr(seqeval, f"{name}_score")(*theirs, zero_division=0)
        assert score == pytest.approx(100 * wanted)
    if by_type := scores_by_type(*sides):
        report = seqeval.classification_report(*theirs, output_dict=True, zero_division=0)
        for each in by_type:
            ours = each.precision / 100, each.recall / 100, each.f1 / 100, each.count
            assert ours == pytest.approx(tuple(report[each.name].values()))


def test_entity_f1_is_the_headline_for_entity_tags_only():
    def scores(gold, guess):
        example = Example.of_words(list("abcde"), gold.split())
        task = make_task("tag", max_tokens=16)
        task.learn([example])
        return task.scores([example], [Tagged([], guess.split(), [])])

    found = scores("B-PER I-PER B-LOC I-LOC I-LOC", "B-PER O B-LOC I-LOC O")
    assert (next(iter(found.items())), found["accuracy"]) == (("f1", 0), 60)
    assert scores("I-PER I-PER O S-LOC O", "B-PER E-PER O B-LOC O")["f1"] == 100
    assert next(iter(scores("N V N S E", "N V N S E"))) == "accuracy"
