"""Every view's first frame once its model is loaded, and the worst frame of every stepper.

python bench/frames.py [PANE]...

A frame lasts from the action until the whole screen's lines are ready, in true colour. It is
timed on a sentence that the view has not seen, by the process's CPU time.
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time

import harness  # noqa: F401  (for its limit on threads)

from nlplab.tui.app import LabApp
from nlplab.tui.capture import settled
from nlplab.tui.panes import PANES

SIZES = (80, 24), (200, 60)
STEPS = 40
ENGLISH = "After the long meeting, my old friend said that she would send the new report on Monday."
SENTENCES = {
    "parser": ENGLISH,
    "translator": "我昨天在图书馆借了三本关于历史的书，可是还没有开始看。",
    "bert": ENGLISH.replace("report", "[MASK]"),
    "gpt": "One day, a little dog found a big red ball in the park.",
}


async def frame(app: LabApp, action, argument) -> float:
    started = time.process_time()
    action(argument)
    await settled(app.screen)
    return 1000 * (time.process_time() - started)


async def measure(name: str, size: tuple[int, int]) -> list[tuple[str, float, list[float]]]:
    app, rows = LabApp(name), []
    async with app.run_test(size=size) as pilot:
        while name not in app.panes:
            await pilot.pause(0.01)
        pane = app.panes[name]
        await settled(pane)
        for kind in pane.VIEWS:  # each loads what it needs of the model
            await frame(app, pane.select, kind)
        for kind in reversed(pane.VIEWS):
            if type(pane.view) is kind and name in SENTENCES:
                first = await frame(app, pane.submit, SENTENCES[name])
            else:
                first = await frame(app, pane.select, kind)
            stepper = pane.view.stepper
            stepper.play(False)
            await pilot.pause()
            moments = range(0, stepper.length + 1, stepper.length // STEPS + 1)
            steps = [await frame(app, stepper.seek, at) for at in moments if pane.view.sheet.steps]
            rows.append((f"{name} {kind.NAME} {size[0]}×{size[1]}", first, steps))
    return rows


def main(names: list[str]) -> None:
    rows = [row for name in names for size in SIZES for row in asyncio.run(measure(name, size))]
    for label, first, steps in rows:
        stepping = (
            f"; a step {statistics.median(steps):.0f}, worst {max(steps):.0f}" if steps else ""
        )
        print(f"{label}: first frame {first:.0f} ms{stepping}")
    print(f"worst first frame {max(first for _, first, _ in rows):.0f} ms")
    print(f"worst step {max(max(steps, default=0) for _, _, steps in rows):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(NLPLAB_HOME=home, COLORTERM="truecolor")
        main(sys.argv[1:] or list(PANES))
