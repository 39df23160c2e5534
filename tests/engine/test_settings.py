import json
from pathlib import Path

import pytest

from nlplab.engine import launch
from nlplab.engine.errors import InputError
from nlplab.engine.labs import all_labs, find_lab
from nlplab.engine.runs.config import FORMAT, Budget, Config
from nlplab.engine.settings import build, describe, stored

RELEASED = Path(__file__).parents[1] / "fixtures" / "release-0.1" / "runs"


@pytest.mark.parametrize(
    ("lab", "key", "given", "expected"),
    [
        ("images", "rate", "AUTO", "auto"),
        ("images", "rate", "0", "auto"),
        ("images", "l2", "-1", "auto"),
        ("images", "l2", "-0.5", "auto"),
        ("images", "l2", "0", 0.0),
        ("images", "init_std", "0", 0.0),
        ("finetune", "dropout", -1, "auto"),
        ("finetune", "batch_tokens", 0, "auto"),
        ("vectors", "min_count", "0", "auto"),
        ("vectors", "epochs", "3", 3),
        ("parser", "rate", "0", 0.0),
    ],
)
def test_auto_has_one_spelling_and_the_released_ones_still_work(lab, key, given, expected):
    assert launch.configure(lab, {key: given}).settings[key] == expected


@pytest.mark.parametrize("spelling", ["rate", "learning_rate", "--learning-rate"])
def test_the_learning_rate_answers_to_both_its_names(spelling):
    assert build(find_lab("translator").settings, {spelling: "0.5"}).learning_rate == 0.5


@pytest.mark.parametrize(
    ("lab", "given", "message"),
    [
        ("parser", {"rate": "auto"}, "takes a number, not"),
        ("vectors", {"epochs": "1.5"}, "takes a whole number or auto"),
        ("images", {"l2": -2}, "goes from 0"),
    ],
)
def test_a_bad_number_is_refused(lab, given, message):
    with pytest.raises(InputError, match=message):
        launch.configure(lab, given)


@pytest.mark.parametrize("lab", all_labs().values(), ids=all_labs())
def test_every_default_is_a_value_that_could_be_given(lab):
    defaults = {key: each.default for key, each in describe(lab.settings).items()}
    assert stored(build(lab.settings, defaults)) == defaults


def test_format_1_is_read_with_auto_and_written_as_the_newest(tmp_path):
    released = json.loads((RELEASED / "images-spirals" / "config.json").read_text())
    released["settings"] |= {"init_std": 0.0, "rate": 0.0, "l2": -1.0, "momentum": 0.0}
    (path := tmp_path / "config.json").write_text(json.dumps(released))
    Config.read(path).write(path)
    config = Config.read(path)
    values = [config.settings[key] for key in ("init_std", "rate", "l2", "momentum")]
    assert (config.format, values) == (FORMAT, ["auto", "auto", "auto", 0.0])


def test_a_run_records_what_auto_became():
    run = launch.start(launch.configure("images", {"demo": "spirals"}, budget=Budget(steps=1)))
    launch.wait(run)
    settings = run.config().settings
    assert settings["l2"] == 2e-5 and 0 < settings["rate"] <= 0.05
