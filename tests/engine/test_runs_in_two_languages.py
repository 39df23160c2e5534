"""A run that was made in one language is the same run in the other."""

import json
import pickle

from nlplab.engine import launch
from nlplab.engine.data.record import Record
from nlplab.engine.messages import Phrase
from nlplab.engine.models import find_model, score_model
from nlplab.engine.runs.config import Budget
from nlplab.engine.runs.events import History
from nlplab.engine.runs.run import State


def train(folder, name):
    config = launch.configure("images", {"hidden": 4}, str(folder), budget=Budget(steps=3))
    run = launch.start(config, name)
    assert launch.wait(run).state is State.FINISHED
    return run


def test_both_languages_store_the_same_and_go_on_with_each_others_runs(
    tmp_path, monkeypatch, nlplab
):
    folder = tmp_path / "points"
    folder.mkdir()
    rows = [f"{n},{n % 7},{n % 11},{'ab'[n % 2]}\n" for n in range(200)]
    (folder / "train.csv").write_text("id,x,y,label\n" + "".join(rows))
    (folder / "README.md").write_text("Points.")
    english = train(folder, "english")
    monkeypatch.setenv("NLPLAB_LANG", "zh")  # for workers and commands: this process keeps English
    chinese = train(folder, "chinese")

    stored = [Record.read(run.data_path) for run in (english, chinese)]
    assert stored[0].fingerprint == stored[1].fingerprint
    reports = [vars(record.report) for record in stored]
    assert {key for key in reports[0] if reports[0][key] != reports[1][key]} == {"notes"}
    assert "未使用：README.md（数据的说明文件）。" in History(chinese.events_path).notes

    report = score_model(find_model("chinese"), None)
    printed = json.loads(nlplab("eval", "english", "--json").stdout)
    assert printed["data"] == report.data == "points, held-out test rows"
    assert printed["accuracy"] == report.scores["accuracy"]
    assert "points，留出的测试行" in nlplab("eval", "english").stdout

    launch.resume(english, Budget(steps=2))
    monkeypatch.setenv("NLPLAB_LANG", "en")
    fork = launch.fork(find_model("chinese"), {}, Budget(steps=2))
    for run in (english, fork):
        status = launch.wait(run)
        assert (status.state, status.step) == (State.FINISHED, 5), status.message


def test_a_phrase_comes_back_whole_from_the_previews_process():
    phrase = pickle.loads(pickle.dumps(Phrase("with {partner}", partner="{odd}.txt")))
    assert (phrase, phrase.message) == ("with {odd}.txt", "with {partner}")
    assert phrase.values == {"partner": "{odd}.txt"}
