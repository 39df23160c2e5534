"""The preview, used as a person would: from a file that cannot be read to a run."""

import pytest

from nlplab.engine import launch
from nlplab.engine.data.report import Guess
from nlplab.engine.data.sources import Source
from nlplab.engine.labs import find_lab
from nlplab.engine.picks import Picks
from nlplab.engine.preview import Unreadable, try_preview
from nlplab.engine.runs.run import State, Status, list_runs
from nlplab.tui.widgets.preview import Preview


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    monkeypatch.setattr(launch, "_spawn", lambda run: run.write_status(Status(State.STOPPED)))


@pytest.fixture
def table(tmp_path):
    rows = [f"第{n}句 [/x],line {n},ligne {n},{'好' if n % 2 else '差'}" for n in range(40)]
    path = tmp_path / "句子.csv"
    path.write_bytes("\n".join(["甲,乙,丙,丁", *rows]).encode("gb18030"))
    return path


async def read(user, *keys):
    await user.press(*keys)
    await user.until(lambda: isinstance(user.app.screen, Preview) and not user.app.screen.reading)
    await user.pilot.pause()
    assert "--" not in user.screen


async def click(user, row, text):
    picker = next(each for each in user.app.screen.pickers if each.guess.setting == row)
    line = picker.render_line(0)
    x = next(x for x in range(picker.size.width) if line.crop(x, x + 9).text.startswith(text))
    await user.pilot.click(picker, offset=(x + 1, 0))
    await read(user)


async def test_encoding_and_columns_are_picked_by_key_and_mouse_and_t_trains(open_app, table):
    async with open_app("translator", table) as user:
        await read(user)
        assert "not utf-8" in user.screen and "甲,乙,丙,丁" in user.screen
        await user.press("t")
        await read(user, "right")
        assert "cannot tell which columns" in user.screen and "ligne 0" in user.screen
        await click(user, "source", "乙")
        await read(user, "down", "right")
        assert "第0句 [/x]" in user.screen and "ligne" not in user.screen
        await read(user, "right")  # past 乙, which is the source
        assert "ligne" in user.screen and "第0句" not in user.screen
        await user.press("t")
        config = user.pane.timeline.followed.config
        assert (config.data, config.encoding) == (str(table), "gb18030")
        assert (config.settings["source"], config.settings["target"]) == ("乙", "丙")
        assert user.pane.training.carried_over() == {"data": str(table)}


async def test_only_data_that_can_be_read_is_kept_on_closing(open_app, table, tmp_path):
    good = tmp_path / "points.csv"
    good.write_text("x,y,label\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n")
    async with open_app("images", good) as user:
        await read(user)
        await user.press("escape")
        user.pane.open_path(table)
        await read(user)
        await user.press("t", "escape")
        assert not list_runs() and user.pane.training.data == str(good)


def test_a_column_that_two_settings_claim_goes_to_the_later_and_rows_outlive_an_error():
    picks = Picks(find_lab("translator"), {})
    picks.learn(Unreadable("", guesses=[Guess(s, "", ["a", "b"]) for s in ("source", "target")]))
    picks.pick("source", "a")
    picks.pick("target", picks.neighbour("target", 1))
    picks.learn(Unreadable("something else"))
    values = {name: each.value for name, each in picks.guesses.items()}
    assert values == {"source": "", "target": "a", "encoding": "utf-8"}


@pytest.mark.parametrize("encoding", ["gb18030", "big5", "utf-16", "shift_jis"])
def test_a_wrong_encoding_shows_the_text_in_the_right_one(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes(("plain\n" * 3 + "今天下雨\n" * 50).encode(encoding))
    answer = try_preview("vectors", Source(str(tmp_path / "a.txt")), {})
    assert "今天下雨 今天下雨" in dict(answer.rows)[encoding]


def test_a_base_that_does_not_know_the_text_is_named_and_another_is_offered(table):
    picks = Picks(find_lab("finetune"), {"base": "bert-en"})
    source = Source(str(table), "gb18030")
    for column, suits in (("甲", False), ("乙", True)):
        columns = {"text_column": column, "label_column": "丁"}
        picks.learn(report := try_preview("finetune", source, picks.given | columns))
        assert any("bert-en knows" in each for each in report.warnings) != suits
        assert bool(picks.offer) != suits


@pytest.mark.parametrize("pane", ["parser", "translator"])
async def test_prose_in_another_encoding_is_shown_as_text(open_app, tmp_path, pane):
    (tmp_path / "a.txt").write_bytes("今天下雨。\n".encode("gb18030"))
    async with open_app(pane, tmp_path / "a.txt") as user:
        await user.until(lambda: "gb18030    今天下雨。" in user.screen)
        await user.press("enter")
        await user.until(lambda: user.pane.text == "今天下雨。")
