import sys
from types import SimpleNamespace

import numpy as np
import pexpect
import pytest

from nlplab.engine.decoding.results import Candidate, Fate
from nlplab.engine.experiments.trial import Trial
from nlplab.engine.remembered import recall
from nlplab.tui.render.beam import BeamTree
from nlplab.tui.render.heatmap import Heatmap


def test_the_bare_command_opens_the_app_only_on_a_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    with pexpect.spawn(sys.executable, ["-m", "nlplab"], dimensions=(24, 80), timeout=60) as app:
        app.expect("Ratio")
    assert b"Usage:" in pexpect.run(f"sh -c '{sys.executable} -m nlplab 2>&1 | cat'", timeout=60)


async def test_panes_remember_their_input_privately(open_app, home, tmp_path):
    (tmp_path / "mine.txt").write_text("S###G")
    async with open_app("grid", tmp_path / "mine.txt") as user:
        await user.press("2", "enter", "ctrl+u", "ctrl+k")
        await user.type("Owls hunt")
    assert {path.stat().st_mode & 0o777 for path in (home / "inputs").iterdir()} == {0o600}
    async with open_app("grid") as user:
        assert "mine.txt 3 walls" in user.screen
        await user.press("2")
        await user.until(lambda: "Owls hunt" in user.screen)
    (home / "inputs" / "grid.json").write_text("[")
    assert recall("grid") == {}


@pytest.mark.parametrize("width", [11, 13, 15])
@pytest.mark.parametrize(("value", "shown"), [(0.85, ".85"), (-0.32, "-.32")])
def test_the_heatmaps_cursor_hides_no_part_of_a_number(drawn, width, value, shown):
    heatmap = Heatmap(np.array([[value, -1]]), ["r"], ["a", "b"], low=-1, cursor=(0, 0))
    assert shown in "".join(drawn(heatmap, width, 2))


def test_beam_rows_that_differ_out_of_sight_look_different(drawn):
    paths = [(first, second, *[9] * 12) for first in (1, 2) for second in (3, 4)]
    steps = [
        [
            Candidate(tokens, f"w{tokens[-1]}", -1, -length, Fate.KEPT, [])
            for tokens in dict.fromkeys(path[:length] for path in paths)
        ]
        for length in range(1, 15)
    ]
    trace = SimpleNamespace(steps=steps, search=SimpleNamespace(prefix=()))
    rows = drawn(BeamTree(trace, 13), 60, 5)[1:]
    assert [row.split()[0] for row in rows] == ["…w1…w3…", "…w1…w4…", "…w2…w3…", "…w2…w4…"]


async def test_an_experiment_without_its_data_offers_it_or_the_quick_size(open_app, monkeypatch):
    started = []
    monkeypatch.delenv("NLPLAB_DATA", raising=False)
    monkeypatch.setattr(Trial, "start", lambda trial: started.append(trial.design.size))
    async with open_app("experiments", "attention") as user:
        await user.press("t")
        assert "multi30k is not here yet" in user.screen and "Download it" in user.screen
        await user.press("down", "enter")
        assert started == ["quick"]
