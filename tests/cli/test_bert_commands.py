"""The BERT lab through its commands. Only training starts a process: torch loads slowly."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nlplab.commands import build_app
from nlplab.engine.errors import InputError


def run(*arguments):
    words = list(map(str, arguments))
    return CliRunner().invoke(build_app(words), words, catch_exceptions=False).stdout


def test_fill_mask_with_the_starter(tmp_path):
    text = "He was born in [MASK] York in the [mask] century."
    found = json.loads(run("fill-mask", text, "--json", "--top", 3))
    assert found["parts"] == ["He was born in ", " York in the ", " century."]
    assert found["blanks"][0]["candidates"][0]["label"] == "new"
    assert [len(blank["candidates"]) for blank in found["blanks"]] == [3, 3]
    printed = run("fill-mask", "[/x] \x1b[31m in [MASK] York", "--export", tmp_path / "a.txt")
    assert printed.startswith("[/x] ␛[31m in [new] York")
    assert "by word frequency alone" in (tmp_path / "a.txt").read_text("utf-8")
    (tmp_path / "lines.txt").write_text("a [MASK]\n\nnothing\n")
    with pytest.raises(InputError, match=r"line 3: Put \[MASK\]"):
        run("fill-mask", "--file", tmp_path / "lines.txt")


def test_senses_of_an_example_and_of_typed_sentences():
    found = json.loads(run("senses", "--json"))
    assert (found["word"], len(found["similarity"][0])) == ("bank", 10)
    assert len(found["within"]) == len(found["across"]) == len(found["similarity"])
    assert run("senses", "bat", "A bat flew.", "He swung the bat.").startswith("bat · layer")
    found = json.loads(run("senses", "花：我花了十块钱｜这朵花很美", "--json"))
    assert found["sentences"] == ["我花了十块钱", "这朵花很美"]
    with pytest.raises(InputError, match=r"Sentence 2, 'No\.', has no 'bat'"):
        run("senses", "bat", "A bat flew.", "No.")


def test_attend_and_tokenize_reach_this_lab():
    assert "[SEP]" in run("attend", "the man || he said", "--model", "bert-en")
    assert "the" in run("tokenize", "The man", "--model", "bert-en")


def test_the_starter_is_scored_on_masks_and_on_a_treebank(tmp_path):
    (tmp_path / "a.txt").write_text("He was born in New York. It was the first of the year.\n")
    scores = json.loads(run("eval", "bert-en", "--data", tmp_path / "a.txt", "--json"))
    assert scores["loss"] < scores["baseline_loss"]
    rows = ["1\tThe\t_\tDET\t_\t_\t2\tdet\t_\t_", "2\tman\t_\tNOUN\t_\t_\t0\troot\t_\t_"]
    (tmp_path / "a.conllu").write_text("\n".join(rows))
    scores = json.loads(run("eval", "bert-en", "--data", tmp_path / "a.conllu", "--json"))
    assert (scores["uas"], scores["baseline_uas"], scores["arcs"]) == (100, 100, 1)


def test_fine_tune_on_a_file_then_predict_and_score(nlplab, tmp_path):
    with pytest.raises(InputError, match="Nothing is fine-tuned yet"):
        run("predict", "good")
    data = tmp_path / "评论 1.csv"
    data.write_text("Reviews\n\nBody;Stars\ngood film;[/Top]\nbad film;low\ngood;[/Top]\n", "utf-8")
    options = "--text-column", "body", "--label-column", "stars", "--steps", 40, "--name", "own"
    nlplab("train", "finetune", "--data", data, *options)
    (tmp_path / "new.txt").write_text("good film\n\nbad film\n")
    assert run("predict", "--file", tmp_path / "new.txt") == "[/Top]\n\nlow\n"
    assert run("predict", "--model", "own", "--file", data) == "[/Top]\nlow\n[/Top]\n"
    found = json.loads(run("predict", "bad film", "--json"))
    assert (found["label"], sum(found["probabilities"].values())) == ("low", pytest.approx(1))
    assert run("predict", "good film").startswith("[/Top]")
    scores = json.loads(run("eval", "own", "--json"))
    assert (scores["accuracy"], scores["baseline_accuracy"]) == (100, pytest.approx(200 / 3))
    with pytest.raises(InputError, match="not been fine-tuned"):
        run("predict", "good", "--model", "bert-en")


def test_an_exported_picture_of_wired_attention_says_so(tmp_path):
    wired = Path(__file__).parents[1] / "fixtures" / "release-0.1" / "runs" / "bert"
    run("attend", "the dog", "--model", wired, "--export", tmp_path / "a.txt")
    assert "Not all learnt" in (tmp_path / "a.txt").read_text("utf-8")
