"""What every command that asks a model shares: protocols, limits and full-width input."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from nlplab import api
from nlplab.commands import build_app
from nlplab.engine.data.lines import MAX_LINE, check_lines
from nlplab.engine.data.pieces import OwnPieces, pieces_from_json
from nlplab.engine.errors import InputError
from nlplab.engine.labs.translator.lab import TranslatorSettings
from nlplab.engine.labs.translator.pairs import Pair
from nlplab.engine.labs.translator.vocabulary import Vocabulary

FULL, HALF = "他在２０１２年买了ＮＢＡ门票。", "他在2012年买了NBA门票。"


def run(*arguments):
    words = [*map(str, arguments), "--json"]
    return json.loads(CliRunner().invoke(build_app(words), words, catch_exceptions=False).stdout)


@pytest.mark.parametrize(
    "command",
    ["attend", "tokenize", "translate", "fill-mask", "senses", "parse", "predict", "neighbours"],
)
def test_an_endless_line_is_refused_by_its_number(tmp_path, command):
    (file := tmp_path / "long.txt").write_text("short\n\n" + 'a "b" ' * MAX_LINE + "\nshort")
    with pytest.raises(InputError, match="line 3: it is over the limit of 1,000,000"):
        run(command, "--file", file)


@pytest.mark.parametrize(
    "call",
    [
        *(api.parse, api.translate, api.attend, api.fill_mask, api.neighbours),
        lambda text: api.translate(["a", text]),
        lambda text: api.attend("a", second=text),
        lambda text: api.predict("a", "bert-en", text),
        lambda text: api.analogy("a", "b", text),
    ],
)
def test_the_api_refuses_it_too(call):
    with pytest.raises(InputError, match="over the limit of 1,000,000"):
        call("a" * (MAX_LINE + 1))


def test_the_limit_is_exact_and_spares_a_data_set_in_json():
    check_lines(("a" * MAX_LINE + "\n") * 3 + "a" * MAX_LINE, "x")
    check_lines(json.dumps(["a passage"] * MAX_LINE), "x", or_json=True)
    for text in (json.dumps(['a "b"' * MAX_LINE]), '["a"] ' * MAX_LINE):
        with pytest.raises(InputError):
            check_lines(text, "x", or_json=True)


@pytest.mark.parametrize(("model", "note"), [("bert-en", "has over"), ("translator-zh-en", "part")])
def test_a_picture_reads_only_the_start_of_a_book(model, note):
    with pytest.warns(UserWarning, match=note):
        maps = api.attend("我 爱 the cat。\n" * 500_000, model)
    assert len(maps["encoder"].keys.pieces) <= 512


@pytest.mark.parametrize("model", ["translator-zh-en", "bert-en"])
def test_full_width_is_read_as_half_width_and_printed_as_typed(model):
    ids = [run("tokenize", text, "--model", model)["ids"] for text in (FULL, HALF)]
    assert ids[0] == ids[1]
    full, half = (run("attend", text, "--model", model, "--words") for text in (FULL, HALF))
    assert full["maps"][0]["weights"] == half["maps"][0]["weights"]
    assert "ＮＢＡ" in full["maps"][0]["keys"]["words"]


def test_full_width_translates_fills_and_compares_as_half_width():
    assert run("translate", FULL) == run("translate", HALF) | {"source": FULL}
    full, half = (
        run("fill-mask", "ｂｏｒｎ in ［ＭＡＳＫ］ York"),
        run("fill-mask", "born in [MASK] York"),
    )
    assert full["blanks"] == half["blanks"] and full["parts"][0] == "ｂｏｒｎ in "
    full, half = (
        run("senses", "a ｂａｎｋ loan｜river bank"),
        run("senses", "a bank loan|river bank"),
    )
    assert full["similarity"] == half["similarity"] and full["sentences"][0] == "a ｂａｎｋ loan"


@pytest.mark.parametrize(
    ("full", "half"),
    [
        (["我爱你", "--off", "cross：２：1"], ["我爱你", "--off", "cross:2:1"]),
        (
            ["a cat｜｜it sat", "--model", "bert-en＠1，000"],
            ["a cat || it sat", "--model", "bert-en"],
        ),
        (["a cat［SEP］it sat", "--model", "bert-en"], ["a cat || it sat", "--model", "bert-en"]),
    ],
)
def test_full_width_marks_mean_what_ours_do(full, half):
    assert run("attend", *full) == run("attend", *half)


def test_a_new_vocabulary_is_learnt_folded_and_a_released_one_stays_as_it_was():
    stored = OwnPieces.learn([FULL] * 3, 100).to_json()
    new = pieces_from_json(stored)
    assert new.ids([FULL]) == new.ids([HALF]) and new.unknown.isdisjoint(new.ids([HALF])[0])
    del stored["folds"]
    old = pieces_from_json(stored)
    assert old.ids([FULL]) != old.ids([HALF]) and old.to_json() == stored

    stored = Vocabulary.learn([Pair(FULL, "tickets")] * 3, TranslatorSettings()).to_json()
    new = Vocabulary.from_json(stored)
    assert new.source_ids(FULL) == new.source_ids(HALF) and "N" in new.source.letters
    del stored["folds"]
    old = Vocabulary.from_json(stored)
    assert old.source_ids(FULL) != old.source_ids(HALF) and old.to_json() == stored


def test_the_app_and_the_light_commands_load_no_torch():
    """Every module of the app is imported, so an indirect import is caught too."""
    script = """
import importlib, pkgutil, sys
import nlplab.tui
from nlplab.commands import build_app
for module in pkgutil.walk_packages(nlplab.tui.__path__, "nlplab.tui."):
    importlib.import_module(module.name)
    assert "torch" not in sys.modules, module.name
assert "nlplab.tui.panes.translator" in sys.modules
light = "tokenize a", "tokenize a --model bert-en --trace", "parse a", "neighbours king"
for line in (*light, "translate a", "translate a --trace", "attend a"):
    build_app(line.split())(line.split(), standalone_mode=False)
    assert "torch" not in sys.modules, line
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
