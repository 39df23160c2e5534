"""Regenerates the README's picture from the real app: `make screenshot`."""

import asyncio
import os
import tempfile
from pathlib import Path

from nlplab.tui.app import LabApp
from nlplab.tui.capture import screen_rows
from nlplab.tui.render.svg import to_svg
from nlplab.tui.render.theme import DARK

WIDTH, HEIGHT = 124, 33


async def main() -> None:
    app = LabApp("parser")
    async with app.run_test(size=(WIDTH, HEIGHT)) as pilot:
        while "parser" not in app.panes or not app.panes["parser"].view.found:
            await pilot.pause(0.1)
        await pilot.pause(0.5)
        rows = [list(row) for row in screen_rows(app)]
    Path(__file__).with_suffix(".svg").write_text(to_svg(rows, WIDTH, DARK), "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"NLPLAB_HOME": home, "COLORTERM": "truecolor"}
        asyncio.run(main())
