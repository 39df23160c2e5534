"""A board under a camera: zooming and panning, and the mouse turned into cells."""

from dataclasses import replace

from textual import events
from textual.geometry import Offset
from textual.message import Message

from nlplab.tui.render.field import FieldPicture
from nlplab.tui.render.viewport import Camera, Viewport
from nlplab.tui.widgets.film import Film
from nlplab.tui.widgets.picture import Picture


class Board(Film):
    class Looked(Message):
        """The camera has moved."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, Board.Looked)

    class Touched(Message):
        """The left button was pressed on a cell, or dragged to one."""

        def __init__(self, cell: tuple[int, int], dragging: bool) -> None:
            super().__init__()
            self.cell, self.dragging = cell, dragging

    def __init__(self, classes: str) -> None:
        super().__init__(classes)
        self.styles.padding = 0
        self.camera = Camera()
        self._held_at, self._panning = Offset(), True

    def _layout(self) -> tuple[Viewport, list[tuple[int, int]]] | None:
        if not isinstance(self.renderable, FieldPicture):
            return None
        return replace(self.renderable, camera=self.camera).layout(*self.size)

    def viewport(self) -> Viewport | None:
        return layout[0] if (layout := self._layout()) else None

    def _in_panel(self, at: Offset) -> Offset:
        """From a place in the picture to the same place in whichever panel holds it."""
        corners = layout[1] if (layout := self._layout()) else []
        holders = [corner for corner in corners if corner[0] <= at.x and corner[1] <= at.y]
        return at - (holders or [(0, 0)])[-1]

    def look(self, camera: Camera) -> None:
        self.camera = camera
        self.post_message(self.Looked())

    def keep_in_sight(self, node: int) -> None:
        if view := self.viewport():
            self.camera = view.showing(node % view.board.cells)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._zoom_at(event, closer=True)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._zoom_at(event, closer=False)

    def _zoom_at(self, event: events.MouseEvent, closer: bool) -> None:
        if (view := self.viewport()) and (at := event.get_content_offset(self)) is not None:
            self.look(view.zoomed(closer, self._in_panel(at)))

    def on_picture_pointed(self, event: Picture.Pointed) -> None:
        """The left button touches cells, if they are large enough to aim at. Otherwise it pans."""
        if (view := self.viewport()) is None:
            return
        moved, self._held_at = self._held_at - event.at, event.at
        cell = view.cell_at(*self._in_panel(event.at))
        if not event.dragging:
            self._panning = not (cell and event.button == 1 and view.side == 1)
        if self._panning and event.dragging:
            self.look(view.panned(*moved))
        elif cell and not self._panning:
            self.post_message(self.Touched(cell, event.dragging))
