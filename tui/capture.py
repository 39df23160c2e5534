"""The screen as rows of styled text, for animations of the app and for its tests."""

import asyncio
from contextlib import suppress
from typing import Any

from textual.app import App
from textual.errors import NoWidget
from textual.strip import Strip
from textual.widget import Widget

from nlplab.tui.app import shell_of

ROUNDS = 3  # a move is answered, the answer painted, and the pane laid out again


def screen_rows(app: App[Any]) -> list[Strip]:
    return widget_rows(app.screen)


def widget_rows(root: Widget) -> list[Strip]:
    """Without whatever covers it, such as a dialog."""
    screen, placed = root.screen, []
    for widget in root.walk_children(Widget, with_self=True):
        for part in (
            (widget, widget.vertical_scrollbar) if widget.show_vertical_scrollbar else (widget,)
        ):
            with suppress(NoWidget):  # it is not on show
                placed.append((screen.find_widget(part), part))
    rows = [Strip.blank(screen.size.width)] * screen.size.height
    for place, widget in sorted(placed, key=lambda each: each[0].order):
        if widget.visible and (seen := place.visible_region):
            lines = widget.render_lines(seen.translate(-place.region.offset))
            for y, line in enumerate(lines, seen.y):
                rows[y] = Strip.join([rows[y].crop(0, seen.x), line, rows[y].crop(seen.right)])
    area = root.region
    return [row.crop(area.x, area.right) for row in rows[area.y : area.bottom]]


async def settled(root: Widget) -> None:
    """Wait until it shows the effect of whatever was just done to it."""
    for _ in range(ROUNDS):
        await shell_of(root).background.idle()
        refreshed = asyncio.Event()
        if root.call_after_refresh(refreshed.set):
            await refreshed.wait()
