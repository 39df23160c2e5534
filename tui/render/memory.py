"""What is left of one token in an LSTM's cell: in all, and unit by unit."""

from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from rich.console import Console, RenderableType

from nlplab.engine.inspect.attention_map import Floats
from nlplab.engine.inspect.memory import Memory
from nlplab.engine.messages import _
from nlplab.tui.render.canvas import Canvas, Drawing, bar, fit
from nlplab.tui.render.curve import Curve, Series
from nlplab.tui.render.heatmap import heat_levels, window
from nlplab.tui.render.text import percent
from nlplab.tui.render.theme import heat_shade, heat_style, is_plain

LABEL = 12
CURVE_ROWS = 10  # with so many to spare, the curve goes underneath


@dataclass(frozen=True)
class MemoryPicture(Drawing):
    memory: Memory
    token: int
    read: int  # how many tokens after it

    @property
    def held(self) -> Floats:
        return self.memory.held(self.token)

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        table = self._table(width, height, is_plain(console))
        if (spare := height - table.height - 2) < CURVE_ROWS:
            return table
        canvas = Canvas(width, height)
        canvas.paste(table, 0, 0)
        canvas.put(0, table.height + 1, _("still held (%)"), "muted")
        canvas.paste(self.curve().draw(width, spare, console), 0, table.height + 2)
        return canvas

    def _table(self, width: int, height: int, plain: bool) -> Canvas:
        tokens, held = self.memory.tokens[self.token :], self.held
        surviving = self.memory.surviving(self.token)
        surviving = surviving[:, np.argsort(-surviving.sum(0))]
        bars = 6 + max(4, *(cell_len(fit(token, LABEL)) for token in self.memory.tokens))
        strip = bars + (width - bars) * 2 // 5 + 2
        # Each column of the strip is the mean of a few units, or a unit has a few columns.
        units, columns = surviving.shape[1], max(1, width - strip)
        starts = np.arange(columns) * units // columns
        counts = np.maximum(1, np.diff(starts, append=units))
        levels = heat_levels(np.add.reduceat(surviving, starts, axis=1) / counts)

        pitch = max(1, min(3, (height - 1) // len(self.memory.tokens)))
        shown = window(len(tokens), (height - 1) // pitch, 0, self.read)
        canvas = Canvas(width, 1 + pitch * len(shown))
        canvas.put(0, 0, _("has read"), "muted")
        canvas.put(bars, 0, _("still held"), "muted")
        canvas.put(strip, 0, _("{count} units, longest memory first", count=units), "muted")
        for place, distance in enumerate(shown):
            top = 1 + pitch * place
            y, ink = top + (pitch - 1) // 2, "text" if distance <= self.read else "muted"
            canvas.put_right(3, y, f"+{distance}" if distance else "", "muted")
            canvas.put(4, y, fit(tokens[distance], LABEL), ink if distance else "selected")
            if distance > self.read:
                continue
            canvas.put_right(bars + 5, y, percent(held[distance]), "accent.bold")
            canvas.put(bars + 6, y, bar(held[distance], strip - bars - 8), "accent")
            for line in range(top, top + pitch):
                for x, level in enumerate(levels[distance].tolist(), strip):
                    cell = (heat_shade(level), "") if plain else (" ", heat_style(level))
                    canvas.put(x, line, *cell)
        return canvas

    def curve(self) -> Curve:
        held, name = 100 * self.held[: self.read + 1], self.memory.tokens[self.token]
        return Curve(
            [Series(held, range(len(held)), marker="●", name=name)],
            x_end=len(self.held) - 1,
            x_name=_("tokens read since"),
            y_name=_("still held (%)"),
            y_spans=[0],
        )

    def plots(self) -> list[RenderableType]:
        return [self.curve()]
