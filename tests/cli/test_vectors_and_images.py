import json
import subprocess
import sys

import numpy as np
import pytest

from nlplab.engine.models import find_model


def test_vectors_train_export_and_open_again(nlplab, tmp_path):
    (text := tmp_path / "我的 text.txt").write_text("猫喜欢鱼。\n狗喜欢肉。\nCats like fish.\n")
    nlplab("train", "vectors", "--method", "svd", "--data", text, "--dim", 4, "--name", "mine")
    nlplab("runs", "export", "mine", tmp_path / "out.vec", "--format", "word2vec")
    header, *lines = (tmp_path / "out.vec").read_text().splitlines()
    stored = find_model("mine").load()
    assert header == f"{len(lines)} 4"
    assert [line.split(" ")[0] for line in lines] == stored.meta["words"]
    numbers = np.array([line.split(" ")[1:] for line in lines], float)
    assert numbers == pytest.approx(stored.weights["vectors"], abs=1e-5)
    found = nlplab("neighbours", "猫", "--model", tmp_path / "out.vec", "--top", 3, "--json")
    assert len(json.loads(found.stdout)["neighbours"]) == 3


def test_the_starter_answers_and_suggests_spellings(nlplab):
    assert "went" in nlplab("analogy", "take", "took", "go", "--top", 3).stdout
    assert "Close spellings: king" in nlplab("neighbours", "kinng", status=2).stderr


def test_counts_as_json(nlplab):
    grid = json.loads(nlplab("cooccur", "I like NLP. I like cats.", "--json").stdout)
    assert grid["words"] == ["i", "like", "nlp", "cats"]
    assert grid["values"] == [[0, 2, 0, 0], [2, 0, 1, 1], [0, 1, 0, 0], [0, 1, 0, 0]]


def test_images_train_and_eval_match_columns_and_classes_by_name(nlplab, tmp_path):
    rows = [(n % 10, 1000 + n // 10, "[big]" if n % 10 > 4 else "small") for n in range(100)]
    (tmp_path / "a.csv").write_text("x,y,label\n" + "".join(f"{x},{y},{c}\n" for x, y, c in rows))
    (tmp_path / "b.csv").write_text("Label;Y;X\nSmall;1003;1\nsmall;1005;2\n")
    nlplab("train", "images", "--data", tmp_path / "a.csv", "--epochs", 60, "--name", "mine")
    own = json.loads(nlplab("eval", "mine", "--json").stdout)
    other = json.loads(nlplab("eval", "mine", "--data", tmp_path / "b.csv", "--json").stdout)
    assert (own["accuracy"], own["examples"], own["model"]) == (100, 10, "mine@60")
    assert (other["accuracy"], other["examples"]) == (100, 2)
    assert "[big]" in nlplab("mistakes", "--model", "mine@0").stdout
    assert "trained on" in nlplab("runs", "export", "mine", tmp_path / "a.csv", status=2).stderr
    assert "--steps" in nlplab("runs", "fork", "mine@9", "--set", "epochs=90", status=2).stderr


def test_gradient_check_and_baseline(nlplab, tmp_path):
    checked = json.loads(nlplab("gradcheck", "--json", "--export", tmp_path / "g.txt").stdout)
    assert [each["parameter"] for each in checked["parameters"]] == ["w1", "b1", "w2", "b2"]
    assert checked["passed"]
    assert "agrees" in (tmp_path / "g.txt").read_text()
    baseline = json.loads(nlplab("knn", "--metric", "l1", "--limit", 60, "--json").stdout)
    assert baseline["synthetic"]
    assert baseline["accuracy"] > 50  # of eight classes


def test_the_images_lab_and_both_panes_never_import_torch():
    code = """
import sys
import nlplab.tui.panes.images, nlplab.tui.panes.vectors, nlplab.engine.labs.images.scoring
from nlplab.engine.labs.images.trainer import ImageSettings, ImageTrainer, Job
from nlplab.engine.data.sources import Source
ImageTrainer(Job(ImageSettings(demo="spirals"), Source(), device="auto")).step(0, 0)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
