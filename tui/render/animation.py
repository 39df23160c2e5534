"""An animation: which of its steps are kept, and its frames as rows of styled text."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import RenderableType
from rich.segment import Segment

from nlplab.engine.messages import _
from nlplab.tui.render.theme import Palette, colours_of

MOST_FRAMES = 120
WHOLE_SECONDS = 15  # what a long animation takes
LAST_SECONDS = 3.0  # the end stays, before it starts over
Rows = Sequence[Sequence[Segment]]


@dataclass(frozen=True)
class Reel:
    """The steps of a command's trace. Only those that are kept are drawn."""

    count: int
    picture: Callable[[int], RenderableType]
    height: int = 30  # the room that each of its drawings is given

    @property
    def last(self) -> RenderableType:
        return self.picture(self.count - 1)


@dataclass(frozen=True)
class Frame:
    rows: Rows
    seconds: float


def kept_steps(count: int, most: int = MOST_FRAMES) -> list[int]:
    """Evenly spaced, with the first and the last."""
    kept = min(count, most)
    return [round(number * (count - 1) / max(1, kept - 1)) for number in range(kept)]


def sampling_note(count: int) -> str:
    if count <= MOST_FRAMES:
        return ""
    message = _("{most} of {count:,} frames, evenly spaced: an animation holds no more.")
    return message.format(most=MOST_FRAMES, count=count)


def timed(screens: Sequence[Rows]) -> list[Frame]:
    seconds = round(min(1.2, WHOLE_SECONDS / len(screens)), 2)
    return [*(Frame(rows, seconds) for rows in screens[:-1]), Frame(screens[-1], LAST_SECONDS)]


def size_of(frames: Sequence[Frame]) -> tuple[int, int]:
    """The columns and rows that hold every frame."""
    widths = (sum(cell_len(part.text) for part in row) for each in frames for row in each.rows)
    return max(widths, default=1), max(len(frame.rows) for frame in frames)


def to_cast(frames: Sequence[Frame], palette: Palette) -> str:
    """Asciicast version 2: a header, then timed output. Only rows that changed are sent again."""
    width, height = size_of(frames)
    events: list[object] = [{"version": 2, "width": width, "height": height}]
    shown, now, opening = [""] * height, 0.0, "\x1b[?25l\x1b[2J"
    for frame in frames:
        rows = Segment.set_shape([list(row) for row in frame.rows], width, height)
        lines = ["".join(_coloured(run, palette) for run in Segment.simplify(row)) for row in rows]
        changed = (f"\x1b[{y + 1};1H{line}" for y, line in enumerate(lines) if line != shown[y])
        events.append([round(now, 2), "o", opening + "".join(changed)])
        shown, now, opening = lines, now + frame.seconds, ""
    events.append([round(now, 2), "o", "\r\n\x1b[?25h"])
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)


def _coloured(part: Segment, palette: Palette) -> str:
    ink, paper = (";".join(map(str, colour)) for colour in colours_of(part.style, palette))
    bold = "1;" if part.style and part.style.bold else ""
    return f"\x1b[{bold}38;2;{ink};48;2;{paper}m{part.text}\x1b[0m"
