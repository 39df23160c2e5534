"""What all panes and views share: tabs, errors, and which model is open."""

import re
import shutil
from pathlib import Path

import pytest
from rich.cells import cell_len
from textual import events
from textual.app import App

from nlplab.engine.models import find_model
from nlplab.engine.runs.run import list_runs
from nlplab.tui.capture import screen_rows
from nlplab.tui.panes import PANES, PaneEntry
from nlplab.tui.views.beam import BeamView
from nlplab.tui.views.model_view import Subject
from nlplab.tui.widgets.picture import Picture
from nlplab.tui.wording import without_options

RUNS = Path(__file__).parents[1] / "fixtures" / "release-0.1" / "runs"


@pytest.fixture
def stored(home, monkeypatch):
    """Makes a tiny released run one of the user's."""
    monkeypatch.chdir(RUNS.parent)

    def store(run, name=None):
        shutil.rmtree(home / "runs" / (name or run), ignore_errors=True)
        shutil.copytree(RUNS / run, home / "runs" / (name or run))
        return name or run

    return store


async def test_twelve_tabs_fit_80_columns_and_can_be_clicked(open_app, monkeypatch):
    for key, name, title in (("0", "learn", "Learn"), ("ctrl+g", "gpt", "GPT")):
        if name not in PANES:
            monkeypatch.setitem(PANES, name, PaneEntry(key, name, title, title))
    async with open_app("ratio") as user:
        asked = []
        monkeypatch.setattr(user.app, "action_pane", asked.append)
        monkeypatch.setattr("nlplab.engine.runs.run.list_runs", list)
        user.app.count_runs()
        tabs = user.screen.split("\n")[0]
        assert len(PANES) == 12 and cell_len(tabs.rstrip()) <= 80 - len(" ●1")
        for entry in PANES.values():
            key = entry.key.replace("ctrl+", "^")
            x = tabs.index(f" {key}") + 1
            assert tabs[x + len(key) :].lstrip().startswith(entry.short)
            await user.pilot.click("#tabs", offset=(x + 2, 0))
        await user.settle()
        assert asked == list(PANES)


async def test_keys_go_from_pane_to_pane(open_app):
    async with open_app("ratio") as user:
        for key, pane in (("tab", "runs"), ("6", "grid"), ("tab", "ratio"), ("shift+tab", "grid")):
            await user.press(key)
            assert (user.app.current, user.app.focused) == (pane, user.view)


async def test_a_view_that_does_not_apply_offers_a_starter_and_swaps_nothing(open_app):
    async with open_app("translator") as user:
        await user.press("ctrl+v")
        assert "has no gates" in user.screen and "g opens translator-zh-en-lstm" in user.screen
        await user.press("v")
        assert user.pane.model.name == "translator-zh-en" and "cross-attention" in user.screen
        await user.press("ctrl+v", "g")
        assert user.pane.model.name == "translator-zh-en-lstm" and "forget" in user.screen


async def test_a_view_needs_no_pane(open_app, stored):
    model = find_model(stored("translator-lstm"))
    async with open_app("runs") as user:
        user.pane.display, view = False, BeamView()
        await user.app.stage.mount(view)
        view.show(Subject(model, "他今天跳舞了。"), moment=2)
        view.focus()
        await user.settle()
        assert "translator-lstm at step" in user.screen and view.stepper.position == 2
        await user.press("left", "w")
        assert "step 1 " in view.main.text and view.found.search.width == 5


async def test_a_refused_run_keeps_the_model_and_the_base_and_its_error_stays(
    open_app, stored, tmp_path
):
    base = stored("bert", "mine")
    (tmp_path / "bad.csv").write_text("text,label\n")
    async with open_app("finetune", base) as user:
        user.pane.training.values["data"] = str(tmp_path / "bad.csv")
        await user.press("t")
        await user.until(lambda: "esc dismisses" in user.screen)
        await user.settle()
        assert [each.run.name for each in list_runs()] == [base]
        assert user.pane.model.name == user.pane.timeline.followed.run.name == base
        await user.press("v", "s")
        assert user.app.screen.query_one("#field-base").placeholder.endswith("mine@30")
        await user.press("escape")
        assert "esc dismisses" in user.screen
        await user.press("escape")
        assert "esc dismisses" not in user.screen


@pytest.mark.parametrize(
    ("key", "expected"), [("left_square_bracket", "parser-en at step"), ("v", "another run's")]
)
async def test_a_runs_name_may_be_reused_by_another_lab(open_app, stored, key, expected):
    async with open_app("parser", stored("parser", "mine")) as user:
        stored("translator-lstm", "mine")
        await user.press(key)
        assert expected in user.screen
        await user.press("8", "2")
        assert user.pane.model.name == "parser-en"


async def test_a_sentence_typed_at_a_view_without_a_prompt_finds_one_that_takes_it(
    open_app, stored
):
    async with open_app("finetune", stored("finetune-classify")) as user:
        await user.press("v")
        assert "precision" in user.screen and not user.pane.prompt.display
        await user.press("T", "o", "t", "enter")
        assert user.view.found.prediction.text == "Tot" and len(list_runs()) == 1


async def test_a_text_is_remembered_for_a_model_with_the_same_task(open_app, stored):
    run = stored("finetune-classify")
    async with open_app("finetune", run) as user:
        await user.press("enter", "ctrl+u", "ctrl+k")
        await user.type("Owls hunt")
    async with open_app("finetune", run) as user:
        assert user.view.found.prediction.text == "Owls hunt"
    async with open_app("finetune", stored("finetune-pair")) as user:
        assert "gold:" in user.screen


async def test_bert_hands_its_model_and_a_table_to_fine_tuning(open_app, stored):
    async with open_app("bert", stored("bert", "mine")) as user:
        user.pane.open_path(Path("data/classify.csv"))
        await user.until(lambda: "positive" in user.screen)
        await user.press("escape")
        assert user.app.current == "finetune"
        assert "mine@30" in user.screen and "classify.csv" in user.screen
        assert "positive" in user.screen


@pytest.mark.parametrize(
    ("pane", "run"),
    [
        ("vectors", "vectors-skipgram"),
        ("parser", "parser"),
        ("translator", "translator-transformer"),
        ("bert", "finetune-tag"),
        ("images", "images-table"),
    ],
)
async def test_every_view_compares_two_checkpoints(open_app, stored, pane, run):
    async with open_app(pane, stored(run)) as user:
        early, last = user.pane.timeline.followed.checkpoints
        for view in user.pane.views:
            if view not in user.pane.dimmed:
                await user.choose(view.NAME)
                user.pane.timeline.go_to(last)
                await user.press("k", "left_square_bracket")
                assert f"{run}@{last}" in view.main.text and f"{run}@{early}" in view.main.text


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Lower --min-count, or try --device cpu.", "Lower “min count”, or try “device” cpu."),
        ("--rate takes a number.", "“learning rate” takes a number."),
        ("Use `nlplab train vectors --method svd`.", "Use “train” (key s)."),
        ("No such set. `nlplab data list` shows them.", "No such set. The catalogue shows them."),
        ("Name a run (`nlplab runs list`), or a starter.", "Name a run, or a starter."),
        ("It's no word: '--help'. See well--known.", "It's no word: '--help'. See well--known."),
    ],
)
def test_no_message_asks_for_a_command_line_option(message, shown):
    assert without_options(message) == shown


def test_every_command_that_the_engine_names_is_reworded():
    sources = (Path(__file__).parents[2] / "engine").rglob("*.py")
    texts = "\n".join(path.read_text("utf-8") for path in sources)
    commands = set(re.findall(r"`nlplab (?!solve)[a-z][^`]*`", texts))
    assert commands and not [each for each in commands if "`" in without_options(each)]


async def test_a_picture_that_never_hears_of_its_size_is_drawn_all_the_same():
    async with App().run_test() as pilot:
        picture = Picture()
        picture.disable_messages(events.Resize)
        picture.show("the tree")
        await pilot.app.mount(picture)
        await pilot.pause()
        screen_rows(pilot.app)
        await pilot.pause()
        assert screen_rows(pilot.app)[0].text.strip() == "the tree"
