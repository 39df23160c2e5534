"""Confusion matrices and scores by class, against scikit-learn and against `eval`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from nlplab import api
from nlplab.commands.mistakes import mistakes
from nlplab.engine.errors import InputError
from nlplab.engine.inspect.confusion import Graded

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-0.1"

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(autouse=True)
def runs(home, monkeypatch):
    monkeypatch.chdir(RELEASE)
    shutil.copytree(RELEASE / "runs", home / "runs")


def test_the_matrix_and_scores_equal_scikit_learn():
    theirs = pytest.importorskip("sklearn.metrics")
    dice = np.random.default_rng(0)
    labels, guesses = dice.integers(4, size=50), dice.integers(3, size=50)
    graded = Graded(list("abcd"), labels, guesses, dice.random(50))
    np.testing.assert_equal(graded.confusion(), theirs.confusion_matrix(labels, guesses))
    ours = [(s.precision / 100, s.recall / 100, s.f1 / 100, s.count) for s in graded.by_class()]
    wanted = theirs.precision_recall_fscore_support(labels, guesses, zero_division=0)
    np.testing.assert_allclose(np.transpose(ours), wanted)


@pytest.mark.parametrize("run", ["finetune-classify", "finetune-pair", "finetune-tag"])
def test_the_command_counts_the_mistakes_that_eval_does(run, capsys):
    mistakes(run, top=200, as_json=True)
    found = json.loads(capsys.readouterr().out)
    counts = np.array(found["confusion"])
    assert 100 * counts.trace() / counts.sum() == pytest.approx(api.evaluate(run)["accuracy"])
    assert len(found["worst"]) == min(200, counts.sum() - counts.trace())
    sure = [each["probability"] for each in found["worst"]]
    assert sure == sorted(sure, reverse=True)
    mistakes(run, top=1)
    assert found["worst"][0]["text"][:20] in capsys.readouterr().out


@pytest.mark.parametrize(("run", "cause"), [("finetune-qa", "answers"), ("bert", "no classifier")])
def test_other_models_are_refused(run, cause):
    with pytest.raises(InputError, match=cause):
        mistakes(run)
