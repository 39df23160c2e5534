import json
from pathlib import Path

import pytest
from rich.cells import cell_len

from nlplab.engine.data.sources import Source
from nlplab.engine.export import metric_rows
from nlplab.engine.preview import preview
from nlplab.engine.runs.config import Config
from nlplab.engine.runs.events import DevPoint, EventWriter, Sample
from nlplab.engine.runs.followed import Followed
from nlplab.engine.runs.run import Listing, Run, State, Status
from nlplab.tui.render.comparison import Comparison
from nlplab.tui.render.intake import IntakePicture
from nlplab.tui.render.progress import training_view
from nlplab.tui.render.report import run_report
from nlplab.tui.render.runs import runs_table

TREES = Path(__file__).parents[1] / "fixtures" / "release-0.1" / "data" / "trees.conllu"


@pytest.fixture
def pairs(tmp_path):
    folder = tmp_path / "pairs"
    folder.mkdir()
    rows = "".join(f"[b]句子{n}\x1b{'很长' * 40},Satz {n},line {n}\n" for n in range(100))
    (folder / "train.csv").write_text(f"zh,de,en\n{rows}没有,,\n", "utf-8")
    (folder / "more.csv").write_text("zh,de,en\n")
    return folder


def test_data_show_takes_the_labs_options_and_loads_no_torch(nlplab, pairs, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    options = "--lab", "translator", "--source", "zh", "--target=3", "--no-positions", "--json"
    done = nlplab("data", "show", pairs, *options)
    report = json.loads(done.stdout)
    assert report["counts"] == {"train": 90, "dev": 10}
    assert [guess["value"] for guess in report["guesses"]] == ["zh", "en"]
    assert report["skipped"] == {"pairs with an empty side": 1}
    assert "torch" not in done.stderr


@pytest.mark.parametrize("width", [40, 80])
def test_the_report_fits_and_keeps_text_as_text(drawn, pairs, width):
    report = preview("translator", Source(str(pairs)), {"source": "zh", "target": "de"})
    lines = drawn(IntakePicture(report), width)
    assert max(map(cell_len, lines)) <= width
    assert all(part in "\n".join(lines) for part in ("[b]句子", "␛", "more.csv", "held out"))


def test_an_exported_model_and_a_fork_know_their_training_examples(nlplab, tmp_path):
    data = tmp_path / "trees.conllu"
    data.write_bytes(TREES.read_bytes())
    trained = nlplab("train", "parser", "--data", data, "--steps", 2, "--name", "a")
    assert "54 train, 6 dev (held out)" in trained.stderr
    nlplab("runs", "export", "a", tmp_path / "model", "--format", "model")
    data.write_bytes(data.read_bytes().replace(b"\t.\t", b"\t!\t"))
    assert "data changed" in nlplab("runs", "fork", "a", "--steps", 1, status=2).stderr
    moved = data.rename(tmp_path / "moved.conllu")
    scores = json.loads(nlplab("eval", tmp_path / "model", "--data", moved, "--json").stdout)
    assert (scores["sentences"], scores["trained_on"]) == (60, 54)


def test_scores_from_a_sample_are_shown_with_its_size(drawn, tmp_path):
    run, config, sample = Run(tmp_path), Config("parser", {}), Sample(401, 2001, "sentences")
    config.write(run.config_path)
    run.write_status(Status(State.STOPPED, scores={"las": 50.0}, sample=sample))
    events = EventWriter(run.events_path)
    with events.file:
        events.write_dev(DevPoint(0, 0.0, {"las": 50.0}, sample))
    followed = Followed.open(run)
    status, history = followed.status, followed.history
    for picture in training_view("a", config, status, history, 6), Comparison([followed] * 2):
        assert "401 of 2,001 sentences" in "\n".join(drawn(picture))
    assert "n=401" in drawn(runs_table([Listing(run, config, status)]), 120)[1]
    assert "401 of 2,001 sentences" in run_report(followed)
    assert next(metric_rows(history))["dev_sample_size"] == 401
