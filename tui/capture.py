"""The screen as rows of styled text, for pictures of the app and for its tests."""

from contextlib import suppress
from typing import Any

from textual.app import App
from textual.errors import NoWidget
from textual.strip import Strip
from textual.widget import Widget


def screen_rows(app: App[Any]) -> list[Strip]:
    screen, placed = app.screen, []
    for widget in screen.walk_children(Widget, with_self=True):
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
    return rows
