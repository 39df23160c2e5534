"""What a GPT wrote: a prompt's continuations, one under another, each with a label."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console

from nlplab.engine.data.batching import spread
from nlplab.tui.render.canvas import Canvas, Drawing
from nlplab.tui.render.prose import Line, put_line, wrap

PROMPT_SHOWN = 40  # characters, from its end


@dataclass(frozen=True)
class Passage:
    label: str
    prompt: str
    continuation: str
    ended: bool = False  # by its end token
    brief: bool = False  # a line or two, with no prompt, and its line breaks only marked
    current: bool = False

    def lines(self, width: int) -> list[Line]:
        prompt = self.prompt
        if self.brief and cell_len(prompt + self.continuation) > width // 2:
            prompt = "…"
        elif len(prompt) > PROMPT_SHOWN:
            prompt = "…" + prompt[-PROMPT_SHOWN:]
        return wrap((prompt, self.continuation, " ■" if self.ended else "…"), width, not self.brief)

    def ink_of(self, part: int) -> str:
        return ("accent.bold" if self.current else "accent", "text", "muted")[part]


@dataclass(frozen=True)
class Passages(Drawing):
    passages: Sequence[Passage]

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        """The brief ones come first, and share what the first whole one leaves them."""
        gutter = max((cell_len(each.label) for each in self.passages), default=0) + 3
        brief = [each for each in self.passages if each.brief]
        whole = [each for each in self.passages if not each.brief]
        room = height // 2 if whole else height
        brief = spread(brief, max(1, room))
        each_brief = max(1, min(4, room // max(1, len(brief))))
        spaced = each_brief > 2
        blocks = [(each, each.lines(width - gutter)[: each_brief - spaced]) for each in brief]
        blocks += [(each, each.lines(width - gutter)) for each in whole]
        gaps = [spaced if each.brief else len(lines) > 1 for each, lines in blocks]
        canvas, y = Canvas(width, sum(len(lines) for _, lines in blocks) + sum(gaps[:-1])), 0
        for (passage, lines), gap in zip(blocks, gaps, strict=True):
            canvas.put(0, y, passage.label, "gold.bold" if passage.current else "muted")
            for line in lines:
                canvas.put(gutter - 2, y, "│", "gold" if passage.current else "faint")
                put_line(canvas, gutter, y, line, passage.ink_of)
                y += 1
            y += gap
        return canvas
