"""A thin widget around a Rich renderable. It scrolls, and repaints only the rows that changed."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.text import Text
from textual import events
from textual.app import App
from textual.content import Content
from textual.geometry import Offset, Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from nlplab.tui.render.credit import in_place_of_a_picture
from nlplab.tui.render.text import visible
from nlplab.tui.render.theme import DARK, LIGHT, Palette, make_console


def palette_of(app: App[Any]) -> Palette:
    return DARK if app.current_theme.dark else LIGHT


def console_of(app: App[Any]) -> Console:
    """A console with the app's colours, which knows whether the real terminal has any."""
    return _console(palette_of(app), app.console.color_system, app.no_color)


@cache
def _console(palette: Palette, color_system: str | None, no_color: bool) -> Console:
    return make_console(palette, color_system=color_system, no_color=no_color)


def as_content(app: App[Any], text: str | Text) -> Content:
    """For Textual's own widgets, which would read a bare string as markup and drop `[CLS]`."""
    if isinstance(text, str):
        return Content(visible(text))
    return Content.from_rich_text(Text.assemble(text), console_of(app))  # or its own style is lost


class Picture(ScrollView, can_focus=False, inherit_bindings=False):
    class Pointed(Message):
        """The mouse was pressed or dragged at a cell of the renderable."""

        def __init__(self, picture: "Picture", at: Offset, button: int, dragging: bool) -> None:
            super().__init__()
            self.picture, self.at, self.button, self.dragging = picture, at, button, dragging

        @property
        def control(self) -> "Picture":
            return self.picture

    def __init__(self, id: str | None = None, classes: str | None = "box") -> None:
        super().__init__(id=id, classes=classes)
        self.renderable: RenderableType = ""
        self._rows: list[Strip] = []
        self._drawn_at = Size()
        self._titles: tuple[str | Text, str | Text] = "", ""

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._retheme())

    def show(
        self, renderable: RenderableType, title: str | Text = "", subtitle: str | Text = ""
    ) -> None:
        self.renderable = renderable
        if (title, subtitle) != self._titles:
            self._titles = title, subtitle
            self._write_titles()
        self._redraw()

    def reveal(self, row: int) -> None:
        """Scroll just far enough to show this row of the renderable, and its neighbours."""
        top = min(max(self.scroll_offset.y, row + 2 - self.size.height), row - 1)
        self.scroll_to(y=max(0, top), animate=False)

    def title_text(self) -> Text:
        title = self._titles[0]
        return Text(visible(title), "accent.bold") if isinstance(title, str) else title

    @property
    def text(self) -> str:
        return "\n".join(row.text.rstrip() for row in self._rows)

    def _write_titles(self) -> None:
        self.border_title, self.border_subtitle = (as_content(self.app, t) for t in self._titles)

    def _retheme(self) -> None:
        self._write_titles()
        self._redraw()

    def on_resize(self) -> None:
        self._redraw()

    def _redraw(self) -> None:
        width, height = self._drawn_at = self.size
        if not (width and height):  # hidden: it is drawn when it gets a size
            return
        rows = self._render_rows(width, height)
        if len(rows) > height and width > 1 and self.styles.overflow_y != "hidden":
            rows = self._render_rows(width - 1, height)  # the scroll bar takes a column
        old, self._rows = self._rows, rows
        if self.virtual_size.height != max(len(rows), height):
            self.virtual_size = Size(0, max(len(rows), height))
        top = self.scroll_offset.y
        for y in range(top, top + height):
            if old[y : y + 1] != rows[y : y + 1]:
                self.refresh_line(y)

    def _render_rows(self, width: int, height: int) -> list[Strip]:
        console = console_of(self.app)
        options = console.options.update_dimensions(width, height).reset_height()
        try:
            lines = console.render_lines(self.renderable, options)
        except Exception as error:
            lines = console.render_lines(in_place_of_a_picture(error), options)
        return [Strip(line, width) for line in lines]

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.size != self._drawn_at:
            self.call_later(self._catch_up)
        return super().render_lines(crop)

    def _catch_up(self) -> None:
        """Textual sends no Resize if anything has asked for a size just before its layout."""
        if self.size != self._drawn_at:
            self._redraw()

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        row = self._rows[y] if y < len(self._rows) else Strip.blank(self.size.width)
        return row.apply_style(self.rich_style).adjust_cell_length(self.size.width, self.rich_style)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._point(event, dragging=False)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self._point(event, dragging=True)

    def _point(self, event: events.MouseEvent, dragging: bool) -> None:
        if (at := event.get_content_offset(self)) is not None:
            self.post_message(self.Pointed(self, at + self.scroll_offset, event.button, dragging))


class Lines(Picture):
    """A few lines of text, which take only the height that they need."""

    MOST = 5

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id, classes=None)

    def show_lines(self, lines: Sequence[RenderableType], width: int) -> None:
        """`width` is given, because a hidden widget has none."""
        self.display = bool(lines)
        if lines:
            self.renderable = Group(*lines)
            rows = self._render_rows(max(1, (width or self.app.size.width) - 2), 1)
            self.styles.height = min(self.MOST, len(rows))
            self._redraw()
