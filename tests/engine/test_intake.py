"""The policy that every lab shares, tried with the simplest reader, and runs that never train."""

import gzip
import os
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.intake import Intake
from nlplab.engine.data.reader import Reader, UnlabelledError, text_key
from nlplab.engine.data.record import Record
from nlplab.engine.data.sources import Source, hold_out
from nlplab.engine.errors import InputError
from nlplab.engine.labs import all_labs, entry
from nlplab.engine.runs.config import Config
from nlplab.engine.runs.data import scored_examples, training_splits
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.run import Run
from nlplab.engine.settings import build

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-0.1"


class Rows(Reader):
    task, headings, suffixes = "classes", ("text", "label"), (".tsv",)

    def read(self, file):
        rows = [tuple(line.split("\t")) for line in file.text().splitlines()]
        if any(len(row) < 2 for row in rows):
            raise UnlabelledError(f"{file} has no labels.")
        return rows

    def demo(self, split):
        return []

    def key(self, example):
        return text_key(example[0])

    def first_key(self, example):
        return example[0]

    def content(self, example):
        return example

    def labels(self, example):
        return example[1:]


def rows(start, end):
    return "".join(f"film {n} is fine .\t{'yes' if n % 2 else 'no'}\n" for n in range(start, end))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = text.encode()
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return folder


def splits(path):
    return Intake(Source.named(str(path)), Rows()).splits(with_test=True)


@pytest.fixture
def data(tmp_path):
    return write(tmp_path / "data", {"all.tsv": rows(0, 200)}) / "all.tsv"


def trained(tmp_path, path, with_record=True):
    """A model, and the splits that it was trained with."""
    run = Run(tmp_path / "run")
    (run.folder / "checkpoints").mkdir(parents=True)
    Config("parser", {}, Source.named(str(path)).spec, created=2e9).write(run.config_path)
    found = training_splits(run, Rows()) if with_record else None
    Checkpoint({}, {}).write(run.checkpoint_path(1))
    return Model.of(run), found


@pytest.mark.parametrize(
    "uses",
    [
        {"train.tsv": "train", "more_reviews.tsv": "gives no split", "test.tsv": "test"},
        {"a.tsv": "train", "b.tsv": "train", "val.tsv": "dev", "notes.doc": "plain text"},
        {"x/train/1.tsv": "train", "x/test/test/1.tsv": "test", "README.md": "about"},
        {"train.tsv": "train", "backup/train.tsv": "below", "train.tsv.gz": "packed copy"},
        {"TrainSet.tsv": "train", "testdata.tsv": "test", "验证集.tsv": "dev", "a.py": "kind"},
        {"license_plates.tsv": "train", "sample_submission.tsv": "form", "._a.tsv": "hidden"},
        {"testing/train/dev_1.tsv": "train", "testing/valid/1.tsv": "dev"},
    ],
)
@pytest.mark.parametrize("zipped", [False, True])
def test_every_file_is_used_or_left_out_with_a_reason(tmp_path, uses, zipped):
    path = write(tmp_path / "d", {name: rows(n * 9, n * 9 + 9) for n, name in enumerate(uses)})
    if zipped:
        with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
            for name in uses:
                archive.write(path / name, name)
        path = tmp_path / "d.zip"
    report = splits(path).report
    assert {file.name for file in report.files} == set(uses)
    for file in report.files:
        assert uses[file.name] in (file.reason if file.use == "left out" else file.use)
        assert file.use != "left out" or file.name in " ".join(report.summary())


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_a_zip_that_does_not_mark_the_encoding_of_its_names(tmp_path, encoding):
    path, name = tmp_path / "d.zip", "验证集".encode(encoding)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("train.tsv", rows(0, 9))
        archive.writestr("Q" * len(name) + ".tsv", rows(9, 12))
    path.write_bytes(path.read_bytes().replace(b"Q" * len(name), name))
    assert len(Intake(Source(str(path), encoding), Rows()).read("dev")) == 3


def test_links_that_lead_nowhere_or_in_a_circle_are_named(data):
    (data.parent / "gone.tsv").symlink_to("nowhere")
    (data.parent / "again").symlink_to(".")
    files = splits(data.parent).report.files
    assert [file.name for file in files if "link" in file.reason] == ["again", "gone.tsv"]


def test_training_opens_no_test_file_and_an_unlabelled_one_is_not_scored(tmp_path):
    folder = write(tmp_path / "d", {"train.tsv": rows(0, 100), "test.tsv": "a film\n"})
    model, found = trained(tmp_path, folder)
    assert found.report.files[-1].reason == "opened only by eval"
    assert "unlabelled" in splits(folder).report.files[-1].reason
    scored = scored_examples(model, None, Rows)
    assert (scored.examples, scored.what) == (found.dev, "held-out examples")
    with pytest.raises(InputError, match="has no labels"):
        splits(folder / "test.tsv")


def test_what_the_model_sees_as_equal_stays_on_one_side(data):
    data.write_text(rows(0, 200) + rows(0, 200).upper().replace(" .", "。"))
    found = splits(data)
    assert found.report.counts == {"train": 360, "dev": 40}
    assert set(found.keys["train"]).isdisjoint(found.keys["dev"])
    assert list(found.report.classes) == ["no", "yes"]


@pytest.mark.parametrize(("dev", "counts"), [((90, 120), (90, 30)), ((0, 100), (90, 10))])
def test_a_dev_file_shares_nothing_with_training(tmp_path, dev, counts):
    found = splits(write(tmp_path, {"train.tsv": rows(0, 100), "dev.tsv": rows(*dev).upper()}))
    assert (len(found.train), len(found.dev)) == counts
    assert set(found.keys["train"]).isdisjoint(found.keys["dev"])


def test_phrases_of_one_sentence_and_odd_classes_are_reported(data):
    assert not splits(data).report.warnings
    phrases = (f"{'a very ' * k}long film no. {n} ends\tyes\n" for n in range(60) for k in range(5))
    data.write_text("".join(phrases) + rows(0, 99) + "a\t-1\nb\t-1\nc\t-1\n")
    warnings = " ".join(splits(data).report.warnings)
    assert "Heavy overlap" in warnings and "'-1' (3)" in warnings


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace(" .", "."),
        lambda text: text.replace("1 is fine", "1 is good"),
        lambda text: text.replace("\tyes", "\tno", 1),
        lambda text: text + rows(200, 900),
    ],
)
def test_after_an_edit_no_training_example_is_called_held_out(tmp_path, data, edit):
    model, before = trained(tmp_path, data)
    data.write_text(edit(data.read_text()))
    scored = scored_examples(model, None, Rows)
    numbers = [{text.split()[1] for text, _ in each} for each in (scored.examples, before.dev)]
    assert len(numbers[0]) > 10 and numbers[0] <= numbers[1]
    assert "The data changed" in scored.notes[0]
    with pytest.raises(InputError, match="The data changed"):
        training_splits(model.run, Rows())


def test_data_that_is_all_rewritten_has_nothing_held_out(tmp_path, data):
    model, _ = trained(tmp_path, data)
    data.write_text(data.read_text().replace("film", "movie"))
    with pytest.raises(InputError, match=r"200 new and 200 gone.*None of the examples"):
        scored_examples(model, None, Rows)


def test_data_that_is_saved_again_has_not_changed(tmp_path, data):
    model, before = trained(tmp_path, data.parent)
    lines = sorted(data.read_text().splitlines())
    data.unlink()
    write(data.parent, {"renamed.tsv.gz": "\ufeff" + "\r\n".join(lines)})
    scored = scored_examples(model, None, Rows)
    assert (sorted(scored.examples), scored.notes) == (sorted(before.dev), [])
    assert sorted(training_splits(model.run, Rows()).train) == sorted(before.train)


def test_a_named_file_is_scored_whole_however_it_is_spelt(tmp_path, data, monkeypatch):
    model, _ = trained(tmp_path, data)
    shutil.copy(data, tmp_path / "moved.tsv")
    monkeypatch.chdir(data.parent)
    for path in (data, "all.tsv", "../data/all.tsv", "../moved.tsv"):
        scored = scored_examples(model, Source.named(str(path)), Rows)
        assert (len(scored.examples), scored.trained_on) == (200, 180)
        assert "(90.0%)" in scored.notes[0] and "held" not in scored.what


def test_a_test_split_loses_the_examples_that_were_trained_on(tmp_path):
    files = {"train.tsv": rows(0, 100), "dev.tsv": rows(200, 210), "test.tsv": rows(80, 130)}
    model, _ = trained(tmp_path, write(tmp_path / "d", files))
    for source in (None, Source.named(str(write(tmp_path / "copy", files)))):
        scored = scored_examples(model, source, Rows)
        assert (len(scored.examples), scored.trained_on, scored.what) == (30, 0, "test split")


@pytest.mark.parametrize("edited_later", [False, True])
def test_a_run_of_the_first_release_keeps_its_split(tmp_path, data, edited_later):
    model, _ = trained(tmp_path, data, with_record=False)
    if edited_later:
        os.utime(data, (3e9, 3e9))
    train, dev = hold_out(Intake(Source(str(data)), Rows()).read("train"), lambda row: row[0])
    assert dev != splits(data).dev
    for _ in ("before a resume", "after a resume"):
        scored = scored_examples(model, None, Rows)
        assert scored.examples == dev
        assert ("held-out" in scored.what, scored.trained_on == 0) == (not edited_later,) * 2
        assert training_splits(model.run, Rows()).train == train
    assert model.run.data_path.exists() != edited_later  # a guess is never kept as the record


@pytest.mark.parametrize("name", ["images-table", "vectors-skipgram", "vectors-svd"])
def test_the_checksum_of_a_first_release_run_tells_an_edit_from_a_copy(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(RELEASE / "data", "data", copy_function=shutil.copy)
    run = Run(shutil.copytree(RELEASE / "runs" / name, tmp_path / name))
    config = replace(run.config(), created=0.0)
    config.write(run.config_path)
    lab, data = all_labs()[config.lab], Path(config.data)
    settings, original = build(lab.settings, config.settings), data.read_bytes()
    data.write_bytes(original[: original.index(b"\n", len(original) // 2)])
    with pytest.raises(InputError, match="The data changed"):
        training_splits(run, entry(lab.reader)(settings))
    data.write_bytes(original)
    training_splits(run, entry(lab.reader)(settings))
    assert Record.read(run.data_path).certain


def test_a_damaged_record_is_named(tmp_path, data):
    model, _ = trained(tmp_path, data)
    model.run.data_path.write_text('{"report": 1}')
    with pytest.raises(InputError, match=r"data\.json is damaged"):
        scored_examples(model, None, Rows)


FINGERPRINTS = {
    "parser": "09bc3d57",
    "translator-transformer": "7a85cce8",
    "bert": "ea391d8d",
    "vectors-skipgram": "8601a2d5",
    "images-table": "70ebd21c",
    "finetune-classify": "e6802c45",
    "finetune-pair": "6e8481cd",
    "finetune-tag": "2c413e06",
    "finetune-qa": "b9f31030",
}


@pytest.mark.parametrize("run", FINGERPRINTS)
def test_fingerprints_stay_as_stored_runs_have_them(run):
    """A change to a reader's `key` or `content` would make every run say that its data changed."""
    config = Config.read(RELEASE / "runs" / run / "config.json")
    lab = all_labs()[config.lab]
    reader = entry(lab.reader)(build(lab.settings, config.settings))
    found = Intake(Source(str(RELEASE / config.data)), reader).splits()
    assert Record.of(found, reader).fingerprint[:8] == FINGERPRINTS[run]


@pytest.mark.parametrize(
    ("lab", "row"), [("finetune", "{}\tyes\n{}\tno\n"), ("translator", "{}\tone\n{}\ttwo\n")]
)
def test_the_labs_keep_a_respelt_copy_on_the_side_of_its_original(data, lab, row):
    copy = "ＣＡＦＥ NO {}!" if lab == "finetune" else "CAFÉ NO {}!"
    data.write_text(
        "".join(row.format(f"Café no. {n}", copy.format(n)) for n in range(100)), "utf-8"
    )
    reader = entry(all_labs()[lab].reader)(all_labs()[lab].settings())
    found = Intake(Source(str(data)), reader).splits()
    train, dev = (
        {each.strip("!").split()[-1] for each, *_ in map(reader.content, side)}
        for side in (found.train, found.dev)
    )
    assert len(dev) == 10 and not train & dev
