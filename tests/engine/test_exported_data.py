"""Data as annotation tools, courses and competitions lay it out. All of it is synthetic."""

import json

import pytest

from nlplab.engine import launch
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.sources import Source
from nlplab.engine.errors import InputError
from nlplab.engine.labs.finetune.data import ExampleReader
from nlplab.engine.labs.finetune.lab import FinetuneSettings
from nlplab.engine.labs.finetune.predicting import predict_text
from nlplab.engine.labs.finetune.scoring import score
from nlplab.engine.preview import preview
from nlplab.engine.runs.config import Budget
from nlplab.engine.runs.models import Model

ROWS = [(f"film {n} was {('awful', 'great')[n % 2]} .", ("neg", "pos")[n % 2]) for n in range(12)]
TEXTS = {label: [text for text, own in ROWS if own == label] for label in ("neg", "pos")}


def lines(rows):
    return "".join(f"{json.dumps(row) if isinstance(row, dict) else row}\n" for row in rows)


def studio(text, *values):
    done = {"result": [{"value": value} for value in values]}
    return {"data": {"text": text}, "annotations": [done, {"result": [], "was_cancelled": True}]}


@pytest.fixture
def saved(tmp_path):
    def save(files):
        for name, text in (files if isinstance(files, dict) else {"data.txt": files}).items():
            (path := tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        return Source(str(tmp_path / "data"))

    return save


@pytest.fixture
def read(saved):
    def reading(files):
        reader = ExampleReader(FinetuneSettings(base="random"))
        return Intake(saved(files), reader).splits(with_test=True)

    return reading


@pytest.mark.parametrize(
    "files",
    [
        lines(f"__label__{label} {text}" for text, label in ROWS),
        lines(f"{text} __label__{label}" for text, label in ROWS),
        lines(f"__label__{label} , {text}" for text, label in ROWS),
        lines(f"{text}@{label}" for text, label in ROWS),
        lines([*({"text": t, "label": [c]} for t, c in ROWS), {"text": "To do", "label": []}]),
        lines(["text,label", *map(",".join, ROWS), "Lost,NaN", "Gone,#N/A"]),
        lines(["v1,v2", *(f"{label},{text}" for text, label in ROWS)]),
        json.dumps([studio(text, {"choices": [label]}) for text, label in ROWS]),
        json.dumps(
            {
                "features": [{"name": "text"}, {"name": "label"}],
                "rows": [{"row_idx": 0, "row": {"text": t, "label": c}} for t, c in ROWS],
            }
        ),
        {f"{label}/{n}.txt": text for n, (text, label) in enumerate(ROWS)},
        {f"news/{label}/{n}": text.replace(" w", "\nw") for n, (text, label) in enumerate(ROWS)},
        {f"rt-polarity.{label}": lines(texts) for label, texts in TEXTS.items()},
        {f"{label}.txt": lines(texts) for label, texts in TEXTS.items()} | {"stopwords.txt": "a"},
        {"reviews.txt": lines(t for t, _ in ROWS), "labels.txt": lines(c for _, c in ROWS)},
        {"train.txt": lines(map("\t".join, ROWS)), "labels.txt": "neg\npos\n", "w.txt": "a\nb\n"},
        {"amazon.txt": lines(map(";".join, ROWS[:6])), "yelp.txt": lines(map(";".join, ROWS[6:]))},
    ],
    ids=range(16),
)
def test_every_layout_gives_the_same_examples(read, files):
    assert sorted((each.text, *each.labels) for each in read(files).train) == sorted(ROWS)


def test_a_number_before_the_text_is_its_class(read):
    train = read(lines(f"{n % 2} the {text}" for n, (text, _) in enumerate(ROWS))).train
    assert (train[1].text, train[1].labels) == ("the film 1 was great .", ("1",))


def test_imdb_has_two_classes_in_two_splits_and_the_rest_is_named(read):
    files = {f"{'train' if n < 8 else 'test'}/{c}/{n}_test.txt": t for n, (t, c) in enumerate(ROWS)}
    report = read(files | {"train/unsup/1.txt": "So so.", "train/urls_pos.txt": "http://x"}).report
    assert report.classes == {label: {"train": 4, "test": 2} for label in TEXTS}
    left_out = [file.name for file in report.files if file.use == "left out"]
    assert left_out == ["train/unsup/1.txt", "train/urls_pos.txt"]


def test_texts_and_labels_of_unequal_length_are_refused(read):
    with pytest.raises(InputError, match=r"12 lines and .* has 2"):
        read({"train_text.txt": lines(t for t, _ in ROWS), "train_labels.txt": "0\n1\n"})


ENGLISH = "Ann/B-PER Lee/I-PER left/O Rome/B-LOC ./O"
CHINESE = "张/B-PER 三/I-PER 在/O 京/B-LOC"


@pytest.mark.parametrize(
    ("record", "tagged"),
    [
        ({"text": "  Ann Lee left Rome.", "label": [[15, 19, "LOC"], [2, 9, "PER"]]}, ENGLISH),
        (
            {"text": "Ann Lee left Rome.", "label": [[0, 3, "X"], [0, 7, "PER"], [13, 17, "LOC"]]},
            ENGLISH,
        ),
        (
            studio(
                "Ann Lee left Rome.",
                {"start": 0, "end": 7, "text": "Ann Lee", "labels": ["PER"]},
                {"start": 14, "end": 18, "text": "Rome", "labels": ["LOC"]},
            ),
            ENGLISH,
        ),
        (
            {
                "text": "张三在京",
                "entities": [
                    {"start_offset": 0, "end_offset": 2, "label": "PER"},
                    {"start_offset": 3, "end_offset": 4, "label": "LOC"},
                ],
            },
            CHINESE,
        ),
        (
            {"text": "张三在京", "label": {"PER": {"张三": [[0, 1]]}, "LOC": {"京": [[3, 3]]}}},
            CHINESE,
        ),
    ],
)
def test_spans_become_tags(read, record, tagged):
    [example] = read({"all.jsonl": lines([record])}).train
    assert " ".join(map("/".join, zip(example.words, example.labels, strict=True))) == tagged


def test_a_span_outside_its_text_is_refused(read):
    with pytest.raises(InputError, match="line 1: the span from 2 to 90"):
        read({"all.jsonl": lines([{"text": "Ann left Rome.", "label": [[2, 90, "PER"]]}])})


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["joy", "love,joy", "joy, love", "anger|joy", "anger"], {"joy", "love", "anger"}),
        (["['a']", "['b', 'c']", "[]"], {"a", "b", "c"}),
        (["8", "8,20", "1,8,20", "1"], {"1", "8", "20"}),
        (["[1, 0, 1]", "[0, 0, 1]"], {"0", "2"}),
        (['{"a": 1, "b": 0}', '{"a": 0, "b": 1}'], {"a", "b"}),
        (["喜", "喜、怒", "怒"], {"喜", "怒"}),
        (["Food, Drink", "Toys", "Yes", "Yes, very"], {"Food, Drink", "Toys", "Yes", "Yes, very"}),
        (["3", "3,5", "5", "5,3"], set()),
    ],
)
def test_several_labels_in_a_cell_are_told_from_one_with_a_comma(read, cells, classes):
    rows = (f"the text number {n}\t{cell}" for n, cell in enumerate(cells * 3))
    assert set(read(lines(["text\tlabel", *rows])).report.classes) == classes


def test_a_list_with_a_label_for_each_word_is_tags(read):
    [example] = read({"a.jsonl": lines([{"text": "big red bus", "label": ["A", "A", "N"]}])}).train
    assert (example.words, example.labels) == (("big", "red", "bus"), ("A", "A", "N"))


def test_objects_are_no_classes(read):
    with pytest.raises(InputError, match="is no label"):
        read(lines({"text": text, "label": [{"aspect": label}]} for text, label in ROWS))


def test_several_labels_are_learnt_one_by_one(saved):
    rows = ({"text": text, "label": [label, "film"]} for text, label in ROWS)
    source = saved({"all.jsonl": lines(rows)})
    settings = {"learning_rate": 0.002}
    run = launch.start(launch.configure("finetune", settings, source.spec, budget=Budget(steps=40)))
    launch.raise_if_failed(run, launch.wait(run))
    assert set(predict_text(Model.of(run), "film 3 was great .")[0].labels) == {"film", "pos"}
    scores = score(Model.of(run), None).scores
    assert (scores["f1"], scores["baseline_f1"]) == (100, 75)

    by_class = saved({f"test/{label}.txt": lines(texts) for label, texts in TEXTS.items()})
    assert score(Model.of(run), Source(f"{by_class.spec}/test")).scores.keys() == scores.keys()


@pytest.mark.parametrize(
    ("lab", "header", "row"),
    [
        ("finetune", "text,label", "the film {n},{odd}"),
        ("translator", "left,right", "das Haus {n},the house {n}"),
        ("images", "x,y", "{n}.5,{odd}"),
    ],
)
def test_a_column_of_splits_is_obeyed(saved, lab, header, row):
    splits = ["train"] * 30 + ["val"] * 4 + ["Test"] * 6
    rows = (f"{row.format(n=n, odd=n % 2)},{split}" for n, split in enumerate(splits))
    source = saved({"all.csv": lines([f"{header},split", *rows])})
    assert preview(lab, source, {}).counts == {"train": 30, "dev": 4, "test": 6}


def test_pandas_header_is_no_title(saved):
    source = saved({"a.csv": lines([",Satz,Phrase", "0,Das Haus,The house", "1,Ein Hund,A dog"])})
    assert [guess.value for guess in preview("translator", source, {}).guesses] == [
        "Satz",
        "Phrase",
    ]


def test_a_stray_empty_line_makes_no_sentences_of_a_list(read):
    rows = [
        f"Name{chr(97 + n % 26) * (1 + n // 26)}\t{('Irish', 'Czech')[n % 2]}" for n in range(50)
    ]
    assert read(lines([*rows[:20], "", *rows[20:]])).report.task == "text classification"


def test_the_examples_shown_have_every_class(read):
    rows = [f"the text number {n}\t{'rare' if n == 1 else 'usual'}" for n in range(16)]
    assert {label for _, label in read(lines(rows)).report.examples} == {"rare", "usual"}
