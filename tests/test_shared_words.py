"""A word that happens to spell a message gets no translation that was meant for another."""

import pytest

from nlplab.engine import messages
from nlplab.engine.data.sources import Source
from nlplab.engine.experiments.design import find_design
from nlplab.engine.models import find_model, score_model

OWN_EXPERIMENT = """
claim = "Runs"
about = "loss"
lab = "images"
metric = "accuracy"
smallest_effect = 1
expect = ["plain > random"]
arms = { plain = {}, random = {} }
"""


@pytest.fixture
def in_chinese(monkeypatch):
    """Only for modules that are imported already: the rest would keep their Chinese."""
    monkeypatch.setattr(messages, "_language", messages.CHINESE)
    monkeypatch.setattr(messages, "_catalogue", None)


@pytest.fixture
def own_experiment(tmp_path):
    (path := tmp_path / "mine.toml").write_text(OWN_EXPERIMENT)
    find_design(str(path)), find_design("attention")  # which import their labs
    return str(path)


def test_only_our_experiments_are_translated(own_experiment, in_chinese):
    theirs, ours = find_design(own_experiment), find_design("attention")
    assert (theirs.claim, theirs.about, theirs.arm_name("plain")) == ("Runs", "loss", "plain")
    assert ours.arm_name("plain") == "无注意力" and "注意力" in ours.claim


@pytest.fixture
def score_pairs(tmp_path):
    (path := tmp_path / "pairs.txt").write_text("cat dog 8\ncat king 2\nking queen 9\n")

    def score():
        return score_model(find_model("vectors-en"), Source.named(str(path)))

    score()  # which imports the lab
    return score


def test_pairs_of_words_are_not_pairs_of_sentences(score_pairs, in_chinese):
    report = score_pairs()
    assert report.counts == {"pairs": 3} and report.unit_name("pairs") == "词对"
