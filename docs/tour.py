"""Records the README's animation from the real app: `make animation`."""

import asyncio
import os
import tempfile
from itertools import chain
from pathlib import Path

from textual.pilot import Pilot

from nlplab.engine.destination import Destination
from nlplab.tui.app import LabApp
from nlplab.tui.capture import screen_rows, settled
from nlplab.tui.render.animation import Frame, kept_steps
from nlplab.tui.render.export import export_animation

SIZE = 104, 33
MOST_BYTES = 1_500_000
PAUSE = 1.8  # seconds, at the end of a scene
# The pane, its view, the most frames, and the seconds for each.
SCENES = [
    ("parser", "your sentence", 30, 0.3),
    ("gpt", "sampling", 10, 0.7),
    ("gpt", "lens", 1, 0),
    ("grid", "search", 45, 0.12),
]


async def scene(pilot: Pilot[None], name: str, view: str, most: int, seconds: float) -> list[Frame]:
    app = pilot.app
    await app.action_pane(name)
    pane = app.panes[name]
    await settled(pane)
    pane.select(next(kind for kind in pane.VIEWS if view == kind.NAME))
    await settled(pane)
    while pane.view.sheet.steps and not pane.view.stepper.length:  # it is recording the search
        await pilot.pause(0.1)
    stepper, screens = pane.view.stepper, []
    stepper.play(False)
    for step in kept_steps(stepper.length + 1, most):
        stepper.seek(step)
        await settled(pane)
        await pilot.pause(0.05)
        screens.append([list(row) for row in screen_rows(app)])
    return [*(Frame(rows, seconds) for rows in screens[:-1]), Frame(screens[-1], PAUSE)]


async def main(path: Path) -> None:
    async with LabApp("parser").run_test(size=SIZE) as pilot:
        await pilot.pause()
        scenes = [await scene(pilot, *each) for each in SCENES]
    opening = Frame(scenes[0][-1].rows, 1)  # a viewer that does not play shows only this one
    frames = [opening, *chain.from_iterable(scenes)]
    export_animation(frames, Destination(path, force=True))
    if (size := path.stat().st_size) > MOST_BYTES:
        raise SystemExit(f"{path} has {size:,} bytes: over {MOST_BYTES:,}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"NLPLAB_HOME": home, "COLORTERM": "truecolor", "TERM": "xterm-256color"}
        os.environ.pop("NO_COLOR", None)
        asyncio.run(main(Path(__file__).with_suffix(".gif")))
