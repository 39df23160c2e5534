"""How alike a word's vectors are in several sentences: a grid of cosines, and its layers."""

from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from rich.console import Console

from nlplab.engine.inspect.results import Senses
from nlplab.engine.messages import _, pgettext, translate_phrase
from nlplab.tui.render.canvas import Canvas, Drawing, fit
from nlplab.tui.render.heatmap import Heatmap, Layout, short_number
from nlplab.tui.render.theme import SERIES, is_plain

MIN_SENTENCE = 16  # cells


def layer_name(layer: int) -> str:
    return _("layer {number}", number=layer) if layer else pgettext("layer", "embeddings")


def verdict(senses: Senses, layer: int) -> str:
    if not senses.within:
        return ""
    message = _("{within:.2f} within a sense, {across:.2f} across")
    return message.format(within=senses.within[layer], across=senses.across[layer])


@dataclass(frozen=True)
class SensesPicture(Drawing):
    senses: Senses
    layer: int
    whole: bool = False  # for printing: with a heading, and never cut to a height

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        senses, count = self.senses, len(self.senses.sentences)
        values = senses.similarity[self.layer]
        numbers = [str(number + 1) for number in range(count)]
        gutter = len(numbers[-1]) + 1
        cell = next((c for c in (9, 7, 5, 4) if count * c + gutter + 46 - 8 * (c == 4) <= width), 0)
        cell = cell or next((c for c in (4, 2) if count * c + gutter + MIN_SENTENCE <= width), 1)
        table = 4 if senses.within else 0
        tall = (
            1
            if self.whole
            else max(1, min(cell // 2 - (cell == 4), 3, (height - 1 - table) // count))
        )
        left = min(width - count * cell - gutter, max(map(cell_len, senses.sentences)) + 14)
        left, top = max(0, left), int(self.whole)
        layout = Layout(gutter, 1, cell, tall, range(count), range(count), gutter)
        # The colours span what occurs: cosines of one word are all high.
        low = min(float(values.min()), 0.99)
        heat = Heatmap(
            values, numbers, numbers if cell > 2 else [""] * count, low=low - 0.08 * (1 - low)
        )
        grid = heat.paint(layout, width - left, is_plain(console))
        show_table = table and (self.whole or grid.height + table <= height)
        canvas = Canvas(width, top + grid.height + (table if show_table else 0))
        canvas.paste(grid, left, top)
        if self.whole:
            heading = pgettext("clauses", ", ").join(
                filter(None, [layer_name(self.layer), verdict(senses, self.layer)])
            )
            canvas.put(canvas.put(0, 0, senses.word, "accent.bold"), 0, f" · {heading}")
        kinds = list(dict.fromkeys(senses.senses))
        widest = max(cell_len(translate_phrase(kind)) for kind in kinds)
        name = min(8, widest) if left > 2 * MIN_SENTENCE else 0
        for index, sense in enumerate(senses.senses):
            y, ink = (
                top + 1 + index * tall + (tall - 1) // 2,
                SERIES[kinds.index(sense) % len(SERIES)],
            )
            if name and (index == 0 or sense != senses.senses[index - 1]):
                canvas.put(0, y, fit(translate_phrase(sense), name), ink)
            self._draw_sentence(canvas, name + bool(name), y, left - 1, index, f"{ink}.bold")
        if show_table:
            self._draw_layers(canvas, top + grid.height + 1)
        return canvas

    def _draw_sentence(
        self, canvas: Canvas, x: int, y: int, end: int, index: int, ink: str
    ) -> None:
        text, (start, stop) = self.senses.sentences[index], self.senses.spans[index]
        word = fit(text[start:stop], end - x)
        room = end - x - cell_len(word)
        before = fit(text[:start][::-1], max(room - cell_len(text[stop:]), room * 3 // 5))[::-1]
        x = canvas.put(canvas.put(x, y, before), y, word, ink)
        canvas.put(x, y, fit(text[stop:], end - x))

    def _draw_layers(self, canvas: Canvas, y: int) -> None:
        senses = self.senses
        layers = range(len(senses.within))
        widest = int(np.argmax(np.subtract(senses.within, senses.across)))
        rows = {
            _("layer"): [str(layer) for layer in layers],
            _("within a sense"): [short_number(value) for value in senses.within],
            _("across senses"): [short_number(value) for value in senses.across],
        }
        step = max(4, min(6, (canvas.width - 15) // len(layers)))
        for row, (title, cells) in enumerate(rows.items(), y):
            canvas.put(0, row, title, "muted")
            for layer, text in enumerate(cells):
                ink = "selected" if layer == self.layer else "good" if layer == widest else ""
                canvas.put_right(15 + step * (layer + 1), row, text, ink)
