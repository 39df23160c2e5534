"""Dialogs and fields, as they are used over a slow link: many keys arrive at once."""

import pytest
from textual import events
from textual.app import App

from nlplab.engine.settings import Setting
from nlplab.tui.app import LabApp
from nlplab.tui.capture import screen_rows
from nlplab.tui.widgets import prompt
from nlplab.tui.widgets.dialogs import Ask, Choose, Page, SaveAs
from nlplab.tui.widgets.file_picker import FilePicker
from nlplab.tui.widgets.settings_form import SettingsForm

FIELDS = [Setting(f"field_{n}", 0, f"About {n}.") for n in range(40)]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    folder = tmp_path / "here"
    (folder / "数据 [x]").mkdir(parents=True)
    (folder / "数据 [x]" / "train.csv").touch()
    for number in range(60):
        (folder / f"file-{number:02}.txt").touch()
    monkeypatch.chdir(folder)
    return folder


async def together(pilot, *keys):
    for key in keys:
        pilot.app.post_message(events.Key(key, key if len(key) == 1 else None))
    for _ in range(3):
        await pilot.pause()


def shown(app):
    return "\n".join(row.text for row in screen_rows(app))


class Bare(App):
    CSS_PATH = LabApp().css_path


@pytest.mark.parametrize("keys", [["enter"] * 3, ["escape"] * 3, ["enter", "escape", "down"]])
async def test_every_dialog_closes_once_and_acts_at_most_once(keys):
    async with Bare().run_test() as pilot:
        acts = []
        for dialog in (
            Choose("", "", {"a": "a", "b": "b"}),
            Ask("", "", "text", acts.append),
            SaveAs("", "", "a.svg", acts.append),
            SettingsForm("", FIELDS[:3], {}, acts.append),
            Page("", "help"),
            FilePicker(),
            FilePicker(folders=True),
        ):
            results = []
            acts.clear()
            await pilot.app.push_screen(dialog, results.append)
            await pilot.pause()
            await together(pilot, *keys)
            assert len(pilot.app.screen_stack) == len(results) == 1, dialog
            assert len(acts) <= 1


@pytest.mark.parametrize("opener", ["n", "o", "e", "w", "question_mark", "ctrl+p"])
async def test_keys_that_arrive_with_the_one_that_opens_a_dialog(open_app, opener):
    async with open_app("grid") as user:
        await together(user.pilot, opener, "enter", "enter", opener, "down", "tab", "enter")
        await together(user.pilot, "enter", "enter", "escape", "escape")
        await user.press("escape", "escape")
        assert len(user.app.screen_stack) == 1


async def test_down_moves_the_focus_which_stays_in_sight():
    async with Bare().run_test(size=(80, 24)) as pilot:
        given = []
        await pilot.app.push_screen(SettingsForm("", FIELDS, {}, given.append))
        await pilot.pause()
        await together(pilot, *["down"] * 20, "7", *["down"] * 15, "8")
        assert "field 35 " in shown(pilot.app) and "About 35." in shown(pilot.app)
        pilot.app.screen.query_one("VerticalScroll").scroll_home(animate=False)
        await pilot.pause()
        await together(pilot, "9")
        assert "field 35 " in shown(pilot.app)
        await together(pilot, "enter")
        assert given == [{"field_20": "7", "field_35": "89"}]


async def test_a_paste_keeps_every_line_and_says_what_does_not_fit(monkeypatch):
    async with Bare().run_test() as pilot:
        await pilot.app.push_screen(Ask("", "", "old", print))
        await pilot.pause()
        field = pilot.app.focused
        pilot.app.post_message(
            events.Paste("\r\n第一行\r\n\r\nsecond\x1b line\r" + "word\n" * 4000)
        )
        await together(pilot)
        assert field.value == "第一行 second␛ line" + " word" * 4000
        assert not pilot.app._notifications
        monkeypatch.setattr(prompt, "MAX_CHARACTERS", len(field.value) + 2)
        pilot.app.post_message(events.Paste("abcde"))
        await together(pilot)
        assert field.value.endswith("wordab")
        assert "last 3 were left out" in next(iter(pilot.app._notifications)).message


@pytest.mark.parametrize(
    ("keys", "chosen"),
    [
        ([*"{here}/数据 [x]/train.csv"], "数据 [x]/train.csv"),
        ([*"'file-07.txt'"], "file-07.txt"),
        ([*"E-4", "down"], "file-41.txt"),
        ([*"数据", "enter"], "数据 [x]"),
        ([*"../here/数", "tab", "down"], "数据 [x]/train.csv"),
        (["down"] * 51, "file-49.txt"),
    ],
)
async def test_the_picker_takes_a_typed_path_and_keeps_its_selection_in_sight(here, keys, chosen):
    if keys[0] == "{":
        keys = "".join(keys).format(here=here)
    async with Bare().run_test(size=(80, 24)) as pilot:
        results = []
        await pilot.app.push_screen(FilePicker(folders=True), results.append)
        await together(pilot)
        await together(pilot, *keys)
        assert (here / chosen).name in shown(pilot.app)
        await together(pilot, "enter")
        assert results == [here / chosen]


async def test_a_paste_outside_the_prompt_goes_into_it(open_app):
    async with open_app("vectors") as user:
        user.app.post_message(events.Paste("king\nqueen"))
        await together(user.pilot)
        await user.press("enter")
        assert user.pane.text == "king queen"
