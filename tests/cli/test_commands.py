import csv
import json
import subprocess
import sys
from pathlib import Path

import conllu
import pytest
from typer.main import get_command

from nlplab.commands import build_app

TREEBANK = Path(__file__).parents[1] / "fixtures" / "tiny.conllu"


def test_train_eval_parse_export_and_remove(nlplab, tmp_path):
    options = "--hidden", 16, "--steps", 30, "--name", "我的 run", "--json"
    trained = nlplab("train", "parser", "--data", TREEBANK, *options)
    assert "\x1b" not in trained.stderr
    assert "step      30" in trained.stderr
    result = json.loads(trained.stdout)
    assert (result["state"], result["step"]) == ("finished", 30)
    scores = json.loads(nlplab("eval", "我的 run", "--json").stdout)
    assert scores["las"] == pytest.approx(result["scores"]["las"], abs=1e-3)
    assert "我的 run@12" in nlplab("parse", "Hello", "--model", "我的 run@13").stderr

    nlplab("runs", "export", "我的 run", tmp_path / "curves.csv")
    rows = list(csv.DictReader((tmp_path / "curves.csv").read_text().splitlines()))
    assert [row["step"] for row in rows] == [str(step) for step in range(31)]
    assert float(rows[-1]["dev_las"]) == result["scores"]["las"]
    nlplab("runs", "export", "我的 run", tmp_path / "shared", "--format", "model")
    nlplab("runs", "remove", tmp_path / "shared", status=2)
    nlplab("runs", "remove", "我的 run")
    assert json.loads(nlplab("runs", "list", "--json").stdout) == []
    assert json.loads(nlplab("eval", tmp_path / "shared", "--json").stdout)["words"] == 18


def test_bad_data_exits_2_and_frees_the_name(nlplab, tmp_path):
    (tmp_path / "bad.conllu").write_text("1\tword\n")
    done = nlplab("train", "parser", "--data", tmp_path / "bad.conllu", "--detach", status=2)
    assert "bad.conllu, line 1: CoNLL-U has 10" in done.stderr
    assert json.loads(nlplab("runs", "list", "--json").stdout) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "parser", "--seconds", 1, "--steps", 1], "not both"),
        (["train", "parser", "--dropout", "nan"], "--dropout goes from 0 to 0.9"),
        (["eval", "[b]no\x1b"], "No model is called '[b]no␛'"),
        (["parse", "--file", "missing.txt"], "Cannot read missing.txt"),
        (["tui", "parser"], "needs a terminal"),
    ],
)
def test_bad_usage_gets_a_short_message(nlplab, arguments, message):
    assert message in nlplab(*arguments, status=2).stderr


def test_conllu_keeps_the_tokens_and_the_comments(nlplab):
    def tokens(text):
        rows = [line.split("\t") for line in text.splitlines()]
        return [row[:2] + row[9:] for row in rows if row[0] != "5.1"]

    written = nlplab("parse", "--file", TREEBANK, "--format", "conllu").stdout
    assert tokens(written) == tokens(TREEBANK.read_text())
    typed = conllu.parse(nlplab("parse", "--format", "conllu", input="I don't. Go!").stdout)
    assert [sentence.metadata["text"] for sentence in typed] == ["I don't.", "Go!"]
    assert typed[0][1]["misc"] == {"SpaceAfter": "No"}


def test_a_closed_pipe_is_no_error():
    command = f"yes 'Dogs bark.' | head -1000 | '{sys.executable}' -m nlplab parse | head -1"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("│", "")


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "torch", "textual"}),
        (["runs", "list"], {"numpy", "torch", "textual"}),
        (["parse", "Dogs bark."], {"torch", "textual"}),
    ],
)
def test_start_up_imports_nothing_heavy(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "nlplab", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


def test_every_command_has_an_example():
    commands = list(get_command(build_app([])).commands.values())
    for command in commands:
        assert "Example" in command.help, command.name
        commands += getattr(command, "commands", {}).values()


def test_the_data_list_gives_licence_and_credit(nlplab):
    sets = {each["name"]: each for each in json.loads(nlplab("data", "list", "--json").stdout)}
    assert all(each["licence"] and each["credit"] for each in sets.values())
    assert sets["ud-english-ewt"]["present"] is False
    assert "put the files in" in nlplab("data", "get", "luxun", status=2).stderr


@pytest.mark.parametrize(
    ("typed", "offered"), [("tra", ["train", "translate"]), ("train pa", ["parser"])]
)
def test_shell_completion(nlplab, monkeypatch, typed, offered):
    monkeypatch.setenv("_NLPLAB_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"nlplab {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert sorted(nlplab().stdout.split()) == offered


def test_every_command_is_found_in_the_files_that_are_loaded_for_it():
    for name in get_command(build_app([])).commands:
        assert name in get_command(build_app([name])).commands
