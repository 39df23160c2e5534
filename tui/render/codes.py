"""Words with their codes, each beside the word whose code is most like its own."""

from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console

from nlplab.engine.labs.vectors.codes import Codes
from nlplab.engine.messages import _
from nlplab.tui.render.canvas import Canvas, Drawing, fit
from nlplab.tui.render.heatmap import Heatmap, Meaning, short_number
from nlplab.tui.render.number_grid import NumberGrid
from nlplab.tui.render.word_map import INKS

LABEL, NUMBER = 11, 5  # cells


@dataclass(frozen=True)
class CodesPicture(Drawing):
    codes: Codes
    kind: str

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        words, coding = self.codes.words, self.codes.codings[self.kind]
        left = 1 + max(cell_len(fit(word, LABEL)) for word in (*words, _("word")))
        right = max(left, width - LABEL)
        pitch = max(1, min(3, (height - 2) // len(words)))
        top = 2 if height > len(words) + 1 else 1
        canvas = Canvas(width, top + pitch * len(words))
        for x, heading in ((0, _("word")), (left + 1, _("its code")), (right, _("most like"))):
            canvas.put(x, 0, heading, "muted")
        for index, word in enumerate(words):
            y, ink = top + pitch * index, INKS[self.codes.groups[index] % len(INKS)]
            canvas.put(0, y, fit(word, LABEL), f"{ink}.bold")
            canvas.put(left, y, self._written(index, right - left - 1))
            nearest = coding.nearest[index]
            canvas.put(right, y, fit(nearest or _("all tie"), LABEL), ink if nearest else "muted")
        return canvas

    def _written(self, index: int, room: int) -> str:
        place = self.codes.ids[index]
        if self.kind == "id":
            return f"{place:>6}"
        if self.kind == "one-hot":
            return " " + _("1 at {place}, else 0", place=place)
        code = self.codes.codings[self.kind].codes[index]
        first = code[: max(1, (room - 2) // NUMBER)]
        numbers = "".join(short_number(value).rjust(NUMBER) for value in first)
        return numbers + (" …" if len(first) < len(code) else "")


def likeness_grid(codes: Codes, kind: str) -> Heatmap:
    alike, words = codes.codings[kind].alike, codes.words
    meaning = Meaning(_("word"), _("word"), measure_name(kind))
    high = max(1.0, float(alike.max()))
    return NumberGrid(alike.round(2), words, words, high=high, centred=True, meaning=meaning)


def measure_name(kind: str) -> str:
    return _("Difference between ids") if kind == "id" else _("Cosine between codes")
