"""A tiny network with its numbers, and under it one line of backpropagation, written out."""

from dataclasses import dataclass
from itertools import product, zip_longest
from typing import SupportsFloat

import numpy as np
from rich.cells import cell_len
from rich.console import Console

from nlplab.engine.ideas.by_hand import Line, Worked, lines
from nlplab.engine.messages import _
from nlplab.engine.nn.softmax import Floats
from nlplab.tui.render.canvas import Canvas, Drawing
from nlplab.tui.render.dots import draw_line
from nlplab.tui.render.heatmap import window

GIVEN = ("x", "w1", "b1", "w2", "b2", "target")
# Each column of the network, and how far across it stands.
COLUMNS = {"x": 0, "sums": 0.18, "hidden": 0.38, "scores": 0.66, "probs": 0.86, "loss": 1}
WEIGHTS = {"w1": ("x", "sums"), "w2": ("hidden", "scores")}
NUMBER = 5  # cells for a value; its gradient follows it
MATRIX_ROWS = 4  # a heading and three rows


def number(value: SupportsFloat) -> str:
    return f"{float(value):z.2f}".removesuffix(".00")


def _ink(name: str) -> str:
    return "warm" if name.startswith("d_") else "accent"


def _shape(values: Floats) -> str:
    return "×".join(map(str, values.shape))


def arithmetic(worked: Worked, line: Line) -> str:
    """How the line's first number comes about."""
    first = [worked[name] for name in line.operands]

    def term(value: SupportsFloat) -> str:
        return f"({number(value)})" if number(value).startswith("-") else number(value)

    match line.name:
        case "hidden":
            text = f"max(0, {number(first[0].flat[0])})"
        case "probs":
            powers = [f"e^{term(score)}" for score in first[0][0]]
            text = f"{powers[0]} / ({' + '.join(powers)})"
        case "loss":
            text = f"-ln {number((first[0] @ first[1]).item())}"
        case "d_scores":
            text = f"{term(first[0].flat[0])} - {term(first[1].flat[0])}"
        case "d_sums":
            text = f"{term(first[0].flat[0])}×{term(first[1].flat[0])}"
        case "d_b1" | "d_b2":
            return ""
        case _:
            pairs = zip(first[0][0], first[1][:, 0], strict=True)
            biases = [term(bias[0]) for bias in first[2:]]
            text = " + ".join([*(f"{term(a)}×{term(b)}" for a, b in pairs), *biases])
    return f"{text} = {number(worked[line.name].flat[0])}"


@dataclass(frozen=True)
class ByHandPicture(Drawing):
    worked: Worked
    done: int  # how many lines have run

    @property
    def line(self) -> Line | None:
        return lines()[self.done - 1] if self.done else None

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        spacing = max(1, min(6, (height - 6) // 3))  # from one hidden unit to the next
        network = self._network(min(width, 124), spacing)
        spare = max(0, height - network.height - MATRIX_ROWS - 1)
        gap = min(2, spare // 3)
        working = self._working(network.width, gap)
        below = network.height + min(spare, gap + 1)
        canvas = Canvas(width, max(height, below + working.height))
        left, top = (width - network.width) // 2, (canvas.height - below - working.height) // 2
        canvas.paste(network, left, top)
        canvas.paste(working, left, top + below)
        return canvas

    def _network(self, width: int, spacing: int) -> Canvas:
        canvas = Canvas(width, 2 * spacing + 2)
        across = {name: round(share * (width - NUMBER)) for name, share in COLUMNS.items()}
        known = {"x", *(line.name for line in lines()[: self.done])}
        now = self.line.name if self.line else "x"

        def rows(name: str) -> list[int]:
            places = {1: [1], 2: [0, 2], 3: [0, 1, 2]}[self.worked[name].size]
            return [1 + spacing * place for place in places]

        for name, (before, after) in WEIGHTS.items():
            start = across[before] + NUMBER + (7 if f"d_{before}" in known else 1)
            in_use = now in (after, f"d_{name}", f"d_{before}")
            for y0, y1 in product(rows(before), rows(after)):
                draw_line(
                    canvas, (start, y0), (across[after] - 2, y1), _ink(now) if in_use else "faint"
                )
            middle = (start + across[after]) // 2 - 1
            canvas.put_centred(middle, 0, name, _ink(now) if in_use else "muted")
        for name, x in across.items():
            canvas.put_right(x + NUMBER, 0, name, "text.bold" if name in known else "muted")
            for unit, y in enumerate(rows(name)):
                if name in ("hidden", "probs", "loss"):
                    canvas.put(x - 2, y, "→", "faint")
                if name not in known:
                    canvas.put_right(x + NUMBER, y, "○", "muted")
                    continue
                value = number(self.worked[name].flat[unit])
                canvas.put_right(x + NUMBER, y, value, "selected" if name == now else "accent")
                if (gradient := f"d_{name}") in known:
                    text = "◂" + number(self.worked[gradient].flat[unit])
                    canvas.put(x + NUMBER, y, text, "warm.bold" if gradient == now else "warm")
        right = rows("probs")[int(self.worked["target"].argmax())]
        canvas.put(across["probs"] + NUMBER + 1, right, "✓", "good.bold")
        return canvas

    def _working(self, width: int, gap: int) -> Canvas:
        canvas = Canvas(width, 1 + gap + MATRIX_ROWS)
        if (line := self.line) is None:
            canvas.put(0, 0, _("The input, the weights, and the right answer"), "text.bold")
            x = 0
            for name in GIVEN:
                x = self._matrix(canvas, x, 1 + gap, name, "text") + 2
            return canvas
        x = canvas.put(0, 0, line.code, f"{_ink(line.name)}.bold") + 3
        if x + cell_len(first := arithmetic(self.worked, line)) <= width:
            canvas.put_right(width, 0, first, "muted")
        x = 0
        signs = [sign for sign in line.code.split() if sign in ("@", "+", "-", "*")]
        for name, sign in zip_longest(line.operands, signs, fillvalue="→"):
            x = self._matrix(canvas, x, 1 + gap, name, "text")
            x = canvas.put(x + 1, 2 + gap, sign, "muted") + 1
        self._matrix(canvas, x, 1 + gap, line.name, f"{_ink(line.name)}.bold")
        return canvas

    def _matrix(self, canvas: Canvas, left: int, top: int, name: str, ink: str) -> int:
        """Returns where it ends."""
        values = self.worked[name]
        end = canvas.put(canvas.put(left, top, name, ink) + 1, top, _shape(values), "muted")
        cells = [[number(value) for value in row] for row in np.atleast_2d(values)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        sides = {1: ["[]"], 2: ["⎡⎤", "⎣⎦"], 3: ["⎡⎤", "⎢⎥", "⎣⎦"]}[len(cells)]
        for y, (row, brackets) in enumerate(zip(cells, sides, strict=True), top + 1):
            x = canvas.put(left, y, brackets[0], "muted")
            x = canvas.put(x, y, " ".join(map(str.rjust, row, widths)), ink)
            end = max(end, canvas.put(x, y, brackets[1], "muted"))
        return end


@dataclass(frozen=True)
class Listing(Drawing):
    """All the lines, each with the shape of its result."""

    worked: Worked
    done: int

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        shown = window(len(lines()), height, 0, max(0, self.done - 1))
        pitch = 2 if height >= 2 * len(lines()) else 1
        canvas = Canvas(width, pitch * len(shown))
        for place, index in enumerate(shown):
            line, y = lines()[index], pitch * place
            ink = _ink(line.name) if index < self.done else "muted"
            if index == self.done - 1:
                canvas.put(0, y, "▶", ink := f"{ink}.bold")
            canvas.put(2, y, line.code, ink)
            canvas.put_right(width, y, _shape(self.worked[line.name]), "muted")
        return canvas
