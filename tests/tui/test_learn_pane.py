import os
import shlex
import sys
from contextlib import nullcontext
from pathlib import Path
from pkgutil import resolve_name

import pytest

from nlplab.engine.exercises.catalogue import all_sheets
from nlplab.engine.exercises.progress import read_progress
from nlplab.engine.stand_ins import STAND_INS
from nlplab.tui.editor import editor_command
from nlplab.tui.own_code import BY_NAME, place_of
from nlplab.tui.render.workbook import Code, statement_picture

OVERFLOWING = """import numpy as np
def softmax(scores):  # [/x] 我
    return np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)
"""
RIGHT = OVERFLOWING.replace(
    "    return", "    scores = scores - scores.max(-1)[..., None]\n    return"
)
BFS = """import heapq, math
def distances(edges, start):
    found, waiting = [math.inf] * len(edges), [(0, start)]
    while waiting:
        cost, node = heapq.heappop(waiting)
        if found[node] == math.inf:
            found[node] = cost
            for other, weight in edges[node]:
                heapq.heappush(waiting, (cost + weight, other))
    return found
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("VISUAL", raising=False)


async def test_from_the_skeleton_to_a_pass_and_no_process_is_left(open_app, monkeypatch):
    answer = Path("softmax.py")
    async with open_app("learn", "softmax", size=(160, 48)) as user:
        await user.press("enter", "enter")
        assert "NotImplementedError" in answer.read_text("utf-8")
        assert str(answer.absolute()) in user.screen
        answer.write_text(OVERFLOWING, "utf-8")
        await user.until(lambda: "✕ softmax  overflow" in user.screen)
        assert "[/x] 我" in user.screen
        await user.press("h")
        assert "Hint 1" in user.screen and "Hint 2" not in user.screen

        Path("right.txt").write_text(RIGHT, "utf-8")
        copy = "import shutil, sys; shutil.copy('right.txt', sys.argv[1])"
        monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", copy]))
        monkeypatch.setattr(user.app, "suspend", nullcontext)
        await user.press("i")
        await user.until(lambda: "✓ passes" in user.screen)
        assert "1/4" in user.screen and read_progress()["softmax"].passed
        monkeypatch.setenv("EDITOR", "no-such-editor")
        await user.press("i")
        assert "Cannot start the editor no-such-editor" in user.screen
        server = user.view.checking._checker._server.pid
    with pytest.raises(ProcessLookupError):
        os.kill(server, 0)


async def test_a_file_that_exists_is_kept_and_the_solution_is_asked_for_twice(open_app):
    Path("softmax.py").write_text("mine")
    async with open_app("learn", "softmax") as user:
        await user.press("enter", "enter")
        assert "exists already" in " ".join(user.screen.split())
        await user.press("escape", "s", "enter")
        assert len(user.app.screen_stack) == 1
        await user.press("s", "down", "enter")
        assert "def softmax" in user.screen and "np.exp" in user.screen
    assert Path("softmax.py").read_text() == "mine" and read_progress() == {}


async def test_an_answer_goes_into_its_lab_follows_each_save_and_comes_out(open_app):
    answer = Path("mine.py")
    answer.write_text(BFS)
    async with open_app("learn", answer) as user:
        await user.until(lambda: "✓ passes" in user.screen)
        await user.press("r")
        await user.until(lambda: user.app.current == "grid" and STAND_INS[0].used)
        first = STAND_INS[0].credit
        await user.until(lambda: first.version in user.screen)
        answer.write_text(BFS + "# again\n")
        await user.until(lambda: any(each.used and each.credit != first for each in STAND_INS))
        await user.press("0", "r")
        assert STAND_INS == []
        await user.press("r")
        answer.write_text("def distances(:\n")
        await user.until(lambda: "line 1: SyntaxError" in user.screen)
        assert STAND_INS == []


def test_every_place_exists():
    assert BY_NAME.keys() <= all_sheets().keys()
    for place in filter(None, map(place_of, all_sheets().values())):
        pane = resolve_name(f"nlplab.tui.panes.{place.pane}:{place.pane.title()}Pane")
        assert place.view in ["", *(view.NAME for view in pane.VIEWS)]


def test_no_statement_loses_a_word_in_a_narrow_box(drawn):
    for sheet in all_sheets().values():
        shown = "".join("".join(drawn(statement_picture(sheet, 0), 48)).split())
        assert shown == "".join((sheet.title + sheet.statement).replace("`", "").split())


def test_code_keeps_its_line_numbers_and_an_editor_is_sent_to_the_line(drawn, monkeypatch):
    lines = drawn(Code.of_answer('"""Title\n"""\n\nx = 1\n\ny = "\x1b"\n', 6))
    assert lines == [" 4 x = 1", " 5", '▶6 y = "␛"']
    monkeypatch.setenv("EDITOR", "nano -l")
    assert editor_command(Path("a b.py"), 6)[1:] == ["-l", "+6", "a b.py"]
