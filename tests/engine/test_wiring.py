"""Release 0.1 set BERT's first attention by hand. Every look at such a model must say so."""

from pathlib import Path

import pytest

from nlplab.engine.data.treebank import Tree
from nlplab.engine.encoders.answers import OpenEncoder
from nlplab.engine.encoders.wiring import WIRED
from nlplab.engine.models import open_model

RUNS = Path(__file__).parents[1] / "fixtures" / "release-0.1" / "runs"


@pytest.mark.parametrize(
    ("spec", "wired"), [(RUNS / "bert", True), (RUNS / "finetune-qa", True), ("bert-en", False)]
)
def test_only_a_wired_model_says_that_it_is(spec, wired):
    model = open_model(str(spec), OpenEncoder)
    results = (
        model.attention("the dog"),
        model.walk("the dog", "encoder", 0, 0, 0),
        model.head_scores([Tree(["the", "dog"], ["DET", "NOUN"], [2, 0], ["det", "root"])], 1e9),
    )
    assert [WIRED in result.notes for result in results] == [wired] * 3
