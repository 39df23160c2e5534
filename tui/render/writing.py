"""A text as it is being sampled, over its newest draw; and beam search, to set beside it."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import ClassVar

from rich.console import Console
from rich.style import Style
from rich.text import Text

from nlplab.engine.decoding.results import BeamTrace
from nlplab.engine.decoding.sampling import Sampled
from nlplab.engine.messages import _
from nlplab.engine.nn.softmax import softmax
from nlplab.tui.render.beam import BeamTree
from nlplab.tui.render.canvas import Canvas, Drawing, Ink
from nlplab.tui.render.prose import Line, line_of, put_line, token_at, wrap
from nlplab.tui.render.sampling import DrawPicture
from nlplab.tui.render.text import with_breaks_shown
from nlplab.tui.render.theme import is_plain

PROMPT_SHOWN = 400  # characters, from its end
Spell = Callable[[Sequence[int]], list[tuple[str, int]]]


@dataclass(frozen=True)
class Writing(Drawing):
    prompt: str
    spelt: list[tuple[str, int]]  # runs of tokens that split no character, and their lengths
    position: int  # how many tokens are written; the later ones are faint
    chosen: Collection[int]  # the places of those that the user chose
    step: DrawPicture

    GAP_FROM: ClassVar[int] = 12  # lines

    @cached_property
    def _edges(self) -> list[int]:
        """Part 0 is the prompt, and part n has the tokens from edge n - 1 up to edge n."""
        return list(accumulate((count for _, count in self.spelt), initial=0))

    @cached_property
    def _newest(self) -> int:
        return next(part for part, edge in enumerate(self._edges) if edge >= self.position)

    def text_height(self, width: int, height: int) -> int:
        return max(1, min(4, height // 4))

    def _lines(self, width: int, height: int) -> list[Line]:
        room = self.text_height(width, height)
        parts = self.prompt[-PROMPT_SHOWN:], *(text for text, _ in self.spelt)
        lines = wrap(parts, width, room > 2)
        newest = line_of(lines, max(1, self._newest))
        return lines[max(0, newest - room + 1) :][:room]

    def position_under(self, x: int, y: int, width: int, height: int) -> int | None:
        lines = self._lines(width, height)
        part = token_at(lines[y], x) if y < len(lines) else None
        return None if part is None else self._edges[part]

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        def ink_of(part: int) -> Ink:
            if not part:
                return "accent"
            if part == self._newest:
                return console.get_style("gold.bold") + Style(reverse=True)
            if part > self._newest:
                return Style(dim=True) if is_plain(console) else "faint"
            if any(self._edges[part - 1] <= place < self._edges[part] for place in self.chosen):
                return console.get_style("warm") + Style(underline=True)
            return "text"

        top = self.text_height(width, height) + (height >= self.GAP_FROM)
        step = self.step.draw(width, height - top, console)
        canvas = Canvas(width, top + step.height)
        for y, line in enumerate(self._lines(width, height)):
            put_line(canvas, 0, y, line, ink_of)
        canvas.paste(step, 0, top)
        return canvas


def _rivals(beam: BeamTrace) -> list[tuple[str, str, float, str]]:
    """Each one's name, colour, log-probability and text."""
    best, greedy = beam.finished[0], beam.greedy
    return [
        (
            _("beam {width}", width=beam.search.width),
            "good.bold",
            best.hypothesis.log_probability,
            best.text,
        ),
        (_("greedy"), "muted", greedy.hypothesis.log_probability, greedy.text),
    ]


def rival_lines(beam: BeamTrace) -> list[Text]:
    return [
        Text.assemble((_("{name} writes ", name=name), ink), with_breaks_shown(text), no_wrap=True)
        for name, ink, _total, text in _rivals(beam)
    ]


@dataclass(frozen=True)
class Rivals(Drawing):
    """The beam at the same step; then how likely its text is, beside as much of the sample."""

    beam: BeamTrace
    step: int
    sampled: Sampled | None
    spell: Spell

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        rows = _rivals(self.beam)
        if self.sampled:
            draws = self.sampled.draws[: len(self.beam.steps)]
            total = sum(math.log(softmax(d.logits.astype(float))[d.token] or 1e-300) for d in draws)
            text = "".join(text for text, _ in self.spell([draw.token for draw in draws]))
            rows.append((_("sampled"), "gold.bold", total, text))
        canvas = Canvas(width, height)
        canvas.put(9, 0, _(" log p  of its first tokens"), "muted")
        for number, (name, ink, total, text) in enumerate(rows):
            y = 1 + 2 * number
            canvas.put(0, y, name, ink)
            canvas.put_right(15, y, f"{total:.1f}", "text")
            for below, line in enumerate(wrap((text.lstrip(" "),), width - 17, False)[:2]):
                put_line(canvas, 17, y + below, line, lambda _: "text")
        tree = BeamTree(self.beam, min(self.step, len(self.beam.steps) - 1))
        canvas.paste(tree.draw(width, max(2, height - 8), console), 0, 8)
        return canvas
