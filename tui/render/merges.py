"""Byte-pair encoding at work: a text's pieces after each merge."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.text import Text

from nlplab.engine.data.subwords import Merge, MergeStep, shown
from nlplab.engine.messages import _
from nlplab.tui.render.canvas import Canvas, Drawing, fit
from nlplab.tui.render.text import visible


def _rule(merge: Merge) -> str:
    return f"{shown(merge.left)} + {shown(merge.right)} → {shown(merge.left + merge.right)}"


def _ink(step: MergeStep, index: int) -> str:
    piece = step.pieces[index]
    if index in step.made:
        return "selected"
    return "warm" if piece.startswith("<0x") else "text" if len(piece) == 1 else "good"


@dataclass(frozen=True)
class MergesPicture(Drawing):
    """The pieces in boxes and, below them, the merges so far."""

    steps: Sequence[MergeStep]
    position: int

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        step = self.steps[self.position]
        labels = [fit(shown(piece), max(1, width - 3)) for piece in step.pieces]
        places, x, y = [], 0, 0
        for label in labels:
            if x and x + cell_len(label) + 2 > width:
                x, y = 0, y + 3
            places.append((x, y))
            x += cell_len(label) + 1
        canvas = Canvas(width, max(height, y + 4))
        for index, (label, (x, top)) in enumerate(zip(labels, places, strict=True)):
            rule, (upper, lower) = "─" * cell_len(label), "┬┴" if x else "╭╰"
            canvas.put(x, top, f"{upper}{rule}╮", "faint")
            canvas.put(x, top + 1, f"│{' ' * len(rule)}│", "faint")
            canvas.put(x, top + 2, f"{lower}{rule}╯", "faint")
            canvas.put(x + 1, top + 1, label, _ink(step, index))
        if not self.position:
            about = _("Nothing is merged yet. → makes the earliest-learnt merge that fits.")
            canvas.put(
                0, y + 3, about if len(self.steps) > 1 else _("No merge fits here."), "muted"
            )
        for row, past in enumerate(self.steps[self.position : 0 : -1], y + 3):
            if past.merge:
                canvas.put(0, row, _("merge {rank:>6,}", rank=past.merge.rank + 1), "muted")
                canvas.put(14, row, _rule(past.merge), "accent.bold" if past is step else "muted")
        return canvas


def whole_merges(steps: Sequence[MergeStep]) -> RenderableType:
    """A line for each step, for printing."""
    lines = []
    for step in steps:
        line = Text.assemble(
            (_("merge {rank:>6,} ", rank=step.merge.rank + 1) if step.merge else " " * 13, "muted")
        )
        for index, piece in enumerate(step.pieces):
            line.append(" ").append(visible(shown(piece)), _ink(step, index))
        lines.append(line)
    return Group(*lines)
