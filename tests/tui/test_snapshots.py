"""Every view of every pane at 80×24. After a change that is meant, run `make snapshots`.

A pane's snapshot holds its views one under another. They show the tiny runs that release 0.1.0
stored, which never change, and have no colour, so that glyphs carry the pictures and a change
can be read in a diff.
"""

import inspect
import shutil
from html import escape
from pathlib import Path

import pytest

from nlplab.tui.app import LabApp
from nlplab.tui.panes import PANES

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-0.1"
LATER = {"gpt": RELEASE.with_name("gpt")}  # of a lab that the release did not have
EXPERIMENT = """
claim = "More hidden units fit the spirals better."
lab = "images"
metric = "accuracy"
smallest_effect = 1.0
expect = ["wide > narrow"]
quick.steps = 10
full.steps = 100
arms.narrow.settings = { hidden = 2 }
arms.wide.settings = { hidden = 50 }
"""
# Each view is shown on the first of these that it applies to. Any other pane opens as it likes.
TARGETS = {
    "vectors": ["vectors-svd"],
    "parser": ["parser"],
    "translator": ["translator-transformer", "translator-lstm"],
    "bert": ["bert", "finetune-tag"],
    "finetune": ["bert", "finetune-classify"],
    "images": ["images-spirals"],
    "runs": ["parser"],
    "gpt": ["gpt"],
}


class Album(LabApp):
    """Its screenshot is the text of the screens that it was given."""

    CSS_PATH = Path(inspect.getfile(LabApp)).with_name("app.tcss")

    def __init__(self, pane, target):
        super().__init__(pane, target and (lambda each: each.open_target(target)))
        self.screens = {}

    def export_screenshot(self, **_):
        views = self.panes[self.current].views
        shown = (self.screens[view.NAME] for view in views if view.NAME in self.screens)
        lines = [line for screen in shown for line in (*screen, "")]
        rows = (
            f'<text y="{18 * y}">{escape(line.rstrip(), quote=False)}</text>\n'
            for y, line in enumerate(lines, 1)
        )
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 740 {18 * len(lines)}" '
            f'font-family="monospace" font-size="15" xml:space="preserve">\n{"".join(rows)}</svg>\n'
        )


async def at_rest(user):
    """The screen, once a view that has just been mounted has its size and has drawn itself."""
    await user.until(lambda: user.view.main.text.strip())
    before = None
    while before != (before := user.screen):
        await user.pilot.pause(0.05)
        await user.settle()
    return before


@pytest.mark.parametrize("name", PANES)
def test_views(name, snap_compare, user_of, home, tmp_path, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.chdir(RELEASE)
    design = tmp_path / "width.toml"
    design.write_text(EXPERIMENT)
    monkeypatch.setattr("nlplab.engine.experiments.design.SHIPPED", tmp_path)
    targets = TARGETS.get(name, [None])
    for run in filter(None, targets):
        shutil.copytree(LATER.get(run, RELEASE / "runs" / run), home / "runs" / run)
    app = Album(name, targets[0])

    async def photograph(pilot):
        user = user_of(app, pilot)
        await user.settle()
        for target in targets:
            if target != targets[0]:
                user.pane.open_target(target)
                await user.settle()
            for view in user.pane.views:
                applies = view not in user.pane.dimmed or target == targets[-1]
                if applies and view.NAME not in app.screens:
                    await user.choose(view.NAME)
                    screen = await at_rest(user)
                    app.screens[view.NAME] = screen.split("\n")[1:]  # the tabs have a test

    assert snap_compare(app, terminal_size=(80, 24), run_before=photograph)


def test_a_wrong_answer(snap_compare, user_of, tmp_path, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    answer = tmp_path / "softmax.py"
    answer.write_text("def softmax(scores):\n    return scores / scores.sum(-1, keepdims=True)\n")
    app = Album("learn", str(answer))

    async def photograph(pilot):
        user = user_of(app, pilot)
        await user.until(lambda: "✕ softmax" in user.screen)
        boxes, _, _path = (await at_rest(user)).rpartition("╯")
        app.screens[user.view.NAME] = f"{boxes}╯".split("\n")[1:]

    assert snap_compare(app, terminal_size=(160, 30), run_before=photograph)
