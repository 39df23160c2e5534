"""`python tour.py PANE[=RUN] ...` visits every view at 80×24, and prints a line of JSON for each.

It is a program because a process has one language.
"""

import asyncio
import json
import sys

from textual.screen import Screen

from nlplab.tui.app import LabApp
from nlplab.tui.capture import screen_rows, settled
from nlplab.tui.widgets.bar import Bar

FOOTER_KEYS = 6  # that must fit; it leaves the others to the help, as in English
DIALOG_KEYS = "?s"  # help, and a lab's form


def report(app, name):
    rows = [row.text.rstrip() for row in screen_rows(app)]
    bars = [bar for bar in app.screen.query(Bar) if bar.size]
    left_out = [
        item.label.plain
        for bar in bars
        for item in bar.left[len(bar.fitting()) : FOOTER_KEYS if bar is app.keys else None]
    ]
    print(json.dumps({"name": name, "rows": rows, "left_out": left_out}))


async def visit_dialogs(app, pilot):
    for key in DIALOG_KEYS:
        await pilot.press(key)
        if len(app.screen_stack) > 1:
            await settled(app.screen)
            report(app, f"{app.current}: key {key}")
            await pilot.press("escape")


async def tour(stops):
    app, seen = LabApp("runs"), set()
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.pause()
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
            if name not in seen:
                seen.add(name)
                await visit_dialogs(app, pilot)


Screen._compositor_refresh = lambda screen: None  # only the screens that are reported get drawn
asyncio.run(tour(sys.argv[1:]))
