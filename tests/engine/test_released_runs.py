"""Runs that release 0.1.0 stored, one of each lab and architecture, with the scores it gave them.

The data is synthetic. Each config names its file by a relative path.
"""

import json
import shutil
from pathlib import Path

import pytest

from nlplab import api
from nlplab.engine import launch
from nlplab.engine.models import find_model
from nlplab.engine.runs.config import Budget
from nlplab.engine.runs.events import History
from nlplab.engine.runs.run import State, find_run

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-0.1"
SCORES = json.loads((RELEASE / "scores.json").read_text("utf-8"))

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(params=SCORES)
def run(request, home, monkeypatch):
    """Only this run is there: a fine-tuned one must do without its base."""
    monkeypatch.chdir(RELEASE)
    shutil.copytree(RELEASE / "runs" / request.param, home / "runs" / request.param)
    return find_run(request.param)


def test_it_opens_and_scores_the_same(run):
    assert (run.config().format, run.status().state) == (1, State.FINISHED)
    if run.config().lab == "vectors":
        scores = {match.word: match.similarity for match in api.neighbours("the", run.name, 3)}
    else:
        scores = api.evaluate(run.name)
    stored = SCORES[run.name]
    assert {name: scores[name] for name in stored} == pytest.approx(stored, abs=1e-3)


def test_it_forks_and_resumes(run):
    losses, [early, last] = History(run.events_path).train["loss"], run.checkpoints()
    fork = launch.fork(find_model(f"{run.name}@{early}"), {}, Budget(steps=2))
    launch.resume(run, Budget(steps=2))
    for each, start in ((fork, early), (run, last)):
        status = launch.wait(each)
        assert (status.state, status.step) == (State.FINISHED, start + 2), status.message
        assert History(each.events_path).train["loss"][:start] == losses[:start]
