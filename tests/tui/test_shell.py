import random
from pathlib import Path

import pytest
from textual.events import Key

from nlplab.engine.labs.parser.transitions import Move
from nlplab.engine.runs.run import State, list_runs
from nlplab.tui.panes import PANES

TREEBANK = Path(__file__).parents[1] / "fixtures" / "tiny.conllu"


async def test_the_app_opens_on_a_tree_and_parses_what_is_typed(open_app):
    async with open_app("parser") as user:
        assert "telescope" in user.view.main.text
        await user.press("enter")
        await user.type("[CLS] dogs \x1b bark [/x]")
        assert "[CLS] dogs ␛ bark [/x]" in user.screen
        await user.press("我")  # no command, so it begins a sentence
        await user.type("我爱学习。")
        assert user.pane.model.name == "parser-zh"
        assert "学习" in user.view.main.text
        user.app.notify("[CLS] stays")
        await user.until(lambda: "[CLS] stays" in user.screen)


async def test_a_sentence_that_arrives_in_one_burst_is_not_taken_for_commands(open_app):
    async with open_app("parser") as user:
        for letter in "\rquiet text":
            user.app.post_message(Key("enter" if letter == "\r" else letter, letter))
        user.app.post_message(Key("enter", "\r"))
        await user.until(lambda: "quiet" in user.view.main.text)
        assert (user.pane.text, list_runs()) == ("quiet text", [])


async def test_stepping_and_playing_moves_on_a_gold_sentence(open_app):
    async with open_app("parser", TREEBANK, size=(130, 40)) as user:
        await user.press("escape")  # the preview
        pane = user.pane
        while pane.view.found.gold.words[0] != "I":
            await user.press("down")
        await user.press("home", "right")
        assert pane.view.pictures[1].text.split()[:4] == ["stack", "ROOT", "I", "buffer"]
        await user.press("w", "a")
        assert "Moves · arc-standard" in user.screen
        assert "Your move 3, arc-standard LEFT, first lost: I ◀─nsubj─ sleep" in user.screen
        await user.press("u", "u")
        assert pane.view.opening == [Move.SHIFT]
        assert "No gold arc lost" in user.screen
        await user.press("a", "d")  # the root has no head, and may not take a word yet
        assert pane.view.opening == [Move.SHIFT]


async def test_training_from_the_pane_then_moving_along_the_run(open_app, tmp_path):
    async with open_app("parser") as user:
        await user.press("t")
        assert "ud-english-ewt is not here yet" in user.screen
        await user.press("escape", "s")
        for name, value in {"data": "demo", "steps": "lots", "hidden": "16"}.items():
            user.app.screen.query_one(f"#field-{name}").value = value
        await user.press("enter")
        assert "“steps” takes a whole number" in user.screen
        user.app.screen.query_one("#field-steps").value = "20"
        await user.press("enter")
        pane = user.pane
        await user.until(lambda: pane.timeline.followed.status.state is State.FINISHED)
        await user.settle()
        assert "synthetic" in user.screen
        assert "parser-1 at step 20" in user.screen

        await user.press("left_square_bracket")
        assert "parser-1 at step 17" in user.screen
        await user.pilot.click("#plot", offset=(3, 2))
        await user.press("k", "right_square_bracket")
        assert "parser-1@0" in pane.view.main.text
        assert "parser-1@1: " in pane.view.main.text
        await user.press("k", "e")
        await user.type(str(tmp_path / "tree.txt"))
        assert "telescope" in (tmp_path / "tree.txt").read_text()

        await user.press(str(list(PANES).index("runs") + 1), "r", "down", "enter")
        assert list_runs() == []


@pytest.mark.parametrize("name", PANES)
async def test_random_keys_and_sizes_break_no_pane(open_app, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("nlplab.engine.launch._spawn", lambda run: None)
    monkeypatch.setattr("nlplab.engine.runs.run.START_GRACE", 0)
    chance = random.Random(name)
    async with open_app(name) as user:
        await user.press("question_mark")
        assert "Keys" in user.app.screen.query_one("Picture").text
        await user.press("escape")
        for _ in range(30):
            ours = user.app.screen.active_bindings.items()
            keys = sorted(key for key, active in ours if active.node in (user.pane, user.view))
            keys = [key for key in keys if "tab" not in key and key != "ctrl+f"] + ["v"] * 6
            await user.press(chance.choice(keys))
            if len(user.app.screen_stack) > 1 or user.app.focused is not user.view:
                await user.press("escape")  # so no download is ever accepted
            if chance.random() < 0.2:
                await user.pilot.resize_terminal(chance.randint(20, 200), chance.randint(6, 60))
        await user.pilot.resize_terminal(80, 24)
        await user.settle()
        assert "? help" in user.screen
