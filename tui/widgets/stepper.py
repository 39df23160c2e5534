"""The one transport for every steppable algorithm: play, pause, step both ways, seek, speed."""

import time

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.content import Content
from textual.message import Message
from textual.timer import Timer
from textual.widget import Widget

from nlplab.engine.messages import _, pgettext
from nlplab.tui.render.text import compact
from nlplab.tui.widgets.picture import as_content

FRAMES_PER_SECOND = 10
BUTTONS = " ◀ ", " ▶ "
TRACK_START = 13


class Stepper(Widget):
    """Holds a position from 0 to `length`. The view draws whatever that position means."""

    class Moved(Message):
        """Read the stepper's `position`: a burst of moves is announced once."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, Stepper.Moved)

    def __init__(self) -> None:
        super().__init__()
        self.length = self.position = 0
        self.speed = 2.0  # steps a second
        self.unit = pgettext("unit", "step")
        self.playing = False
        self.on_result = False  # the view shows its outcome, and the steps are still to be taken
        self.wraps = True  # from the end to the start
        self._owed = self._last_tick = 0.0
        self._timer: Timer | None = None

    def load(
        self, length: int, position: int | None = None, speed: float = 0, unit: str = ""
    ) -> None:
        """Take a new length, without announcing a move. By default it rests on the result."""
        self.on_result = position is None and length > 0
        self.length, self.position = length, length if position is None else min(position, length)
        self.speed, self.unit = speed or self.speed, unit or self.unit
        self.refresh()

    def seek(self, position: int) -> None:
        position = max(0, min(self.length, position))
        if position != self.position or self.on_result:
            self.position, self.on_result = position, False
            self.post_message(self.Moved())
            self.refresh()

    def step(self, by: int) -> None:
        """From the result, → takes the first step. From the end, it goes back to the start."""
        self.play(False)
        if by > 0 and self.on_result:
            self.seek(1)
        elif by > 0 and self.wraps and self.position == self.length:
            self.seek(0)
        else:
            self.seek(self.position + by)

    def play(self, playing: bool = True) -> None:
        self.playing = playing and self.length > 0
        if self._timer:
            self._timer.stop()
        if self.playing:
            if self.on_result or self.position == self.length:
                self.seek(0)
            self._owed, self._last_tick = 0.0, time.monotonic()
            self._timer = self.set_interval(1 / FRAMES_PER_SECOND, self._tick)
        self.refresh()

    def change_speed(self, factor: float) -> None:
        self.speed = max(0.25, min(1e7, self.speed * factor))
        self.refresh()

    def _tick(self) -> None:
        now = time.monotonic()
        whole, self._owed = divmod(self._owed + (now - self._last_tick) * self.speed, 1)
        self._last_tick = now
        self.seek(self.position + int(whole))
        if self.position == self.length:
            self.play(False)

    def _figures(self) -> str:
        total = f"{self.length:,}"
        if self.on_result:
            return f" {_('the result; → for {unit} 1/{total}', unit=self.unit, total=total)} "
        place = f"{self.position:>{len(total)},}/{total}"
        return _(
            " {unit} {place}  {speed}/s ", unit=self.unit, place=place, speed=compact(self.speed)
        )

    def _track_width(self) -> int:
        return max(2, self.size.width - TRACK_START - cell_len(self._figures()))

    def render(self) -> Content:
        width = self._track_width()
        done = 0 if self.on_result else round((width - 1) * self.position / max(1, self.length))
        line = Text.assemble(
            (BUTTONS[0], "muted"),
            (_(" pause") if self.playing else _(" play "), "accent.bold"),
            (BUTTONS[1] + " ", "muted"),
            ("━" * done + "●", "accent"),
            ("─" * (width - done - 1), "faint"),
            (self._figures(), "muted"),
        )
        return as_content(self.app, line)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.x < 3:
            self.step(-1)
        elif event.x < 9:
            self.play(not self.playing)
        elif event.x < TRACK_START:
            self.step(1)
        else:
            self.on_mouse_move(event)

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if event.button and TRACK_START <= event.x <= TRACK_START + self._track_width():
            self.seek(round((event.x - TRACK_START) / (self._track_width() - 1) * self.length))
