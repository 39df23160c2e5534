"""Pictures beside and under each other."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from rich.console import Console, ConsoleOptions, Group, RenderableType
from rich.segment import Segment
from rich.text import Text

from nlplab.tui.render.canvas import fit


def stacked(pictures: Iterable[RenderableType]) -> Group:
    """With an empty line between them."""
    return Group(*[part for picture in pictures for part in (picture, "")][:-1])


@dataclass(frozen=True)
class SideBySide:
    left_title: str
    left: RenderableType
    right_title: str
    right: RenderableType

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        width = max(1, (options.max_width - 3) // 2)
        half = options.update_dimensions(width, max(1, options.max_height - 1)).reset_height()
        sides = (
            (self.left_title, self.left, "warm.bold"),
            (self.right_title, self.right, "accent.bold"),
        )
        columns = [
            console.render_lines(Group(Text(fit(title, width), ink), picture), half)
            for title, picture, ink in sides
        ]
        rule = Segment(" │ ", console.get_style("faint"))
        for left, right in zip_longest(*columns, fillvalue=[Segment(" " * width)]):
            yield from (*left, rule, *right, Segment.line())
