import csv
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from nlplab.engine.errors import InputError
from nlplab.engine.experiments.design import SHIPPED, SIZES, find_design
from nlplab.engine.experiments.trial import Trial
from nlplab.engine.experiments.verdict import Cell, judge
from nlplab.engine.launch import wait
from nlplab.engine.runs.run import State, list_runs

FIXTURES = Path(__file__).parents[1] / "fixtures"
FILE = """
claim = "<script>[b]Learning[/b] needs a rate."
lab = "parser"
data = "tiny.conllu"
metric = "las"
smallest_effect = 2
seeds = [1]
expect = ["moving > frozen"]
settings = { hidden = 16, embedding = 8, layers = 1 }
quick.steps = 40
full.seconds = 5
[arms.moving]
[arms.same]
read = "upos"
[arms.frozen]
settings.rate = 0
"""


@pytest.fixture
def file(tmp_path):
    shutil.copy(FIXTURES / "tiny.conllu", tmp_path)
    (tmp_path / "mine.toml").write_text(FILE)
    return tmp_path / "mine.toml"


@pytest.mark.parametrize(
    ("moving", "frozen", "verdict"),
    [
        ([80, 81, 82], [70, 71, 72], "supported"),
        ([70, 71, 72], [80, 81, 82], "refuted"),
        ([90, 91], [10, 11, 12], "unclear"),  # two seeds
        ([71.5, 71.5, 71.5], [70, 70, 70], "unclear"),  # real, but too small to matter
        ([70, 80, 90], [70, 71, 72], "unclear"),  # within the spread
        ([], [70, 71, 72], "unclear"),
    ],
)
def test_the_verdict(file, moving, frozen, verdict):
    arms = {"moving": moving, "frozen": frozen}
    cells = [Cell(arm, n, {"las": v}, []) for arm in arms for n, v in enumerate(arms[arm])]
    assert judge(find_design(str(file)), cells).verdict == verdict


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("moving > frozen", "moving > melted", "with two of: moving, same, frozen"),
        ("seeds = [1]", "seeds = [1, 1, 1]", "different whole numbers"),
        ("settings.rate", "settings.speed", "No setting is called 'speed'"),
        ("settings.rate", "rate", r"\[arms.frozen\] has 'rate'"),
        ('metric = "las"', "metric = ", "line 5"),
        ("[arms.same]", '[arms."=cmd"]', "cannot name an arm"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(file, old, new, message):
    file.write_text(FILE.replace(old, new))
    with pytest.raises(InputError, match=message):
        find_design(str(file))


def test_an_interrupted_experiment_resumes_then_exports_and_compares(file, nlplab, tmp_path):
    trial = Trial(find_design(str(file)))
    trial.start()
    wait(trial.job, until=lambda _: bool(list_runs()))
    queue = subprocess.run(["pgrep", "-f", f"queue {file}"], capture_output=True)
    os.kill(int(queue.stdout), signal.SIGKILL)
    assert wait(trial.job).state is State.INTERRUPTED

    result = json.loads(nlplab("experiment", "run", file, "--json").stdout)
    means = {arm: scores["las"]["mean"] for arm, scores in result["arms"].items()}
    assert means["moving"] > means["frozen"] + 20
    assert (result["complete"], result["verdict"]) == (True, "unclear")
    runs = {each.run.name.split("-")[0]: each for each in list_runs()}
    assert runs.keys() == {"moving", "frozen"}  # `same` shares a run
    assert means["same"] == pytest.approx(runs["moving"].status.scores["upos"])

    nlplab("runs", "export", file, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;[b]Learning[/b]" in page
    assert "<script" not in page
    nlplab("runs", "export", file, tmp_path / "scores.csv")
    rows = csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())
    assert {row["arm"]: float(row["las"]) for row in rows} == means

    names = runs["moving"].run.name, runs["frozen"].run.name
    compared = json.loads(nlplab("runs", "compare", *names, "--json").stdout)
    assert compared["differences"] == {"rate": [0.008, 0]}
    assert "dev LAS" in nlplab("runs", "compare", *names, "--by", "time").stdout


@pytest.mark.parametrize("size", SIZES)
def test_the_shipped_experiments_are_valid(size):
    for path in SHIPPED.glob("*.toml"):
        design = find_design(path.stem, size)
        assert size == "quick" or not design.synthetic or design.name == "induction"  # by design
        assert size == "full" or len(design.seeds) >= 3
        recorded = Trial(design).progress()  # it is dropped if the arms change
        assert size == "quick" or (recorded.recorded and recorded.status.progress == 1)
