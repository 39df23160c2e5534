"""`python tour.py PANE[=RUN] ...` visits every view at 80×24, and prints a line of JSON for each.

It is a program because a process has one language.
"""

import asyncio
import json
import sys

from nlplab.tui.app import LabApp
from nlplab.tui.capture import screen_rows, settled
from nlplab.tui.widgets.bar import Bar


def report(app, name):
    rows = [row.text.rstrip() for row in screen_rows(app)]
    bars = [bar for bar in app.screen.query(Bar) if bar.size]
    left_out = [item.label.plain for bar in bars for item in bar.left[len(bar.fitting()) :]]
    print(json.dumps({"name": name, "rows": rows, "left_out": left_out}), flush=True)


async def visit_dialog(app, key):
    app.simulate_key(key)
    await settled(app.screen)
    if len(app.screen_stack) > 1:
        await settled(app.screen)
        report(app, f"{app.current}: key {key}")
        await app.pop_screen()


async def tour(stops):
    app, seen = LabApp("runs"), set()
    async with app.run_test(size=(80, 24)):
        await settled(app.screen)
        for name, _, run in (stop.partition("=") for stop in stops):
            pane = await app.action_pane(name, run or None)
            await settled(pane)
            for view in pane.views:
                if view not in seen:
                    pane.select(type(view))
                    await settled(pane)
                    report(app, f"{name}: {view.NAME}")
                if view not in pane.dimmed:
                    seen.add(view)
            for key in ("question_mark", "s", "e"):
                if (name, key) not in seen:
                    seen.add((name, key))
                    await visit_dialog(app, key)


asyncio.run(tour(sys.argv[1:]))
