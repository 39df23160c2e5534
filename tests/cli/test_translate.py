import json

import pytest

from nlplab.commands import build_app
from nlplab.engine.errors import InputError

TEXT = "我不知道他住在哪里。"


@pytest.fixture
def command(capsys):
    """In this process, where torch is loaded already."""

    def run(*arguments):
        arguments = list(map(str, arguments))
        build_app(arguments)(arguments, standalone_mode=False)
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in arguments else printed.out

    return run


def test_train_translate_and_eval_on_ones_own_file(nlplab, command, tmp_path):
    data = tmp_path / "我的 pairs.csv"
    data.write_text("English,German\none two,eins zwei\ntwo,zwei\n[b]three,drei\n")
    options = "--source", "de", "--target", "en", "--width", 32, "--rate", 0.02
    nlplab("train", "translator", "--data", data, *options, "--steps", 60, "--name", "own")
    assert nlplab("translate", "--model", "own", input="drei\n\nzwei").stdout == "[b]three\n\ntwo\n"
    assert command("eval", "own", "--json")["chrf"] == 100
    with pytest.raises(InputError, match="has no gates"):
        command("attend", "drei", "--model", "own", "--kind", "gates")


def test_eval_finds_which_column_the_model_reads(command, tmp_path):
    line = TEXT, command("translate", TEXT).strip()
    for order in (1, -1):
        (path := tmp_path / f"{order}.tsv").write_text("\t".join(line[::order]), "utf-8")
        assert command("eval", "translator-zh-en", "--data", path, "--json")[
            "bleu"
        ] == pytest.approx(100)


def test_the_trace_shows_the_steps_and_judges_a_reference(command, tmp_path):
    plain = command("translate", TEXT).strip()
    assert "know" in plain
    printed = command("translate", TEXT, "--reference", "Cats fly.", "--export", tmp_path / "a.txt")
    assert all(part in printed for part in ("step 2", "kept", "pruned", plain, "Model error"))
    assert plain in (tmp_path / "a.txt").read_text()
    assert command("translate", TEXT, "--trace", "--json")["finished"][0]["text"] == plain
    assert command("translate", TEXT, "--prefix", "Where").startswith("Where")


def test_attend(command):
    maps = command("attend", TEXT, "--words", "--json")["maps"]
    assert [each["kind"] for each in maps] == ["cross", "encoder", "decoder"]
    assert "知道" in maps[0]["keys"]["pieces"]
    assert sum(maps[0]["weights"][1][3][0]) == pytest.approx(1, abs=1e-4)
    assert "╱" in command("attend", TEXT, "--kind", "decoder", "--layer", 1, "--head", 2)
    assert "off" in command("attend", TEXT, "--all", "--off", "cross:2:1")
    assert "forget" in command(
        "attend", TEXT, "--kind", "gates", "--model", "translator-zh-en-lstm"
    )


def test_tokenize(command):
    pieces = command("tokenize", "An unbelievable [CLS]", "--json")["pieces"]
    assert "".join(pieces).startswith("▁An▁unbelievable")
    last = command("tokenize", "An unbelievable [CLS]", "--trace").splitlines()[-1]
    assert last.split()[2:] == pieces


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("translate", TEXT, "--beam", 0), "--beam goes from 1"),
        (("translate", " ", "--trace"), "no text"),
        (("translate", TEXT, "--export", "a.svg"), "Add --trace"),
        (("attend", TEXT, "--layer", 9), "from 1 to 2"),
        (("attend", TEXT, "--off", "cross:9:1"), "no head of this model"),
    ],
)
def test_bad_usage(command, arguments, message):
    with pytest.raises(InputError, match=message):
        command(*arguments)
