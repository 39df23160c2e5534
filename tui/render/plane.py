"""A decision boundary: the plane tinted by the class that wins there, under the examples."""

from dataclasses import dataclass

import numpy as np
from rich.console import Console

from nlplab.engine.labs.images.plane import Plane
from nlplab.tui.render.canvas import Canvas, Drawing, fit
from nlplab.tui.render.pixels import Pixels, cell_style, packed, paint, resized
from nlplab.tui.render.theme import has_braille, is_plain

# For each class: dim, middling and bright. All are among the 256 colours that every terminal has,
# where blended ones would round to mud, and the first few stay apart for colour-blind eyes.
TONES = np.array(
    [
        [(0, 95, 135), (0, 135, 215), (135, 215, 255)],
        [(135, 95, 0), (215, 135, 0), (255, 215, 135)],
        [(95, 0, 95), (175, 95, 175), (255, 175, 255)],
        [(0, 95, 0), (0, 175, 95), (135, 255, 175)],
        [(135, 0, 0), (215, 95, 95), (255, 175, 175)],
        [(95, 95, 135), (135, 135, 215), (215, 215, 255)],
        [(95, 135, 0), (175, 215, 0), (255, 255, 135)],
        [(0, 0, 135), (95, 95, 255), (175, 175, 255)],
        [(0, 135, 135), (0, 215, 215), (175, 255, 255)],
        [(98, 98, 98), (168, 168, 168), (238, 238, 238)],
    ]
)
DARK = 38
MARKS = "ox+*#@%&=$"  # without colour: an example of each class, and its region
FILLS = " ░▒·:▓-/\\~"
DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))


def tinted(labels: Pixels, tones: Pixels | int) -> Pixels:
    """Each label's colour, from dark (0) to bright (3), with the channels before the rows."""
    ramps = np.insert(TONES, 0, DARK, axis=1)
    return np.asarray(np.moveaxis(ramps[labels % len(TONES), tones], -1, -3))


@dataclass(frozen=True)
class PlanePicture(Drawing):
    plane: Plane
    before: Plane | None = None  # where that one decides otherwise is hatched
    height: int | None = None

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        rows, plain = max(1, min((self.height or height) - 1, width // 2)), is_plain(console)
        columns = max(1, min(width, 4 * rows))
        area = Canvas(columns, rows)
        probabilities = resized(self.plane.probabilities, 2 * rows, columns)
        winners, ranked = probabilities.argmax(0), np.sort(probabilities, 0)
        # Where the two best classes are level it is dark, which draws the boundary.
        lead = ranked[-1] - ranked[-2]
        pixels = tinted(winners, (lead > 0.3 * np.median(lead)).astype(int))
        if plain:
            area.glyphs = [[FILLS[label % len(FILLS)] for label in row] for row in winners[::2]]
        else:
            paint(area, 0, 0, pixels, plain)
        behind = packed(np.where(lead[::2] > lead[1::2], pixels[:, ::2], pixels[:, 1::2]))
        if self.before and self.before.probabilities.shape == self.plane.probabilities.shape:
            earlier = resized(self.before.probabilities, 2 * rows, columns).argmax(0)
            for y, x in np.argwhere((earlier != winners)[::2]).tolist():
                area.put(x, y, "╱", "" if plain else cell_style(0xD0D0D0, behind[y][x]))
        self._draw_examples(area, behind, plain)
        canvas = Canvas(width, rows + 1)
        canvas.paste(area, (width - columns) // 2, 0)
        self._draw_legend(canvas, (width - columns) // 2, plain)
        return canvas

    def _draw_examples(self, area: Canvas, behind: list[list[int]], plain: bool) -> None:
        examples = self.plane.examples[: area.width * area.height // (5 if plain else 2) + 8]
        shares = (examples.inputs - self.plane.low) / (self.plane.high - self.plane.low)
        across = (shares[:, 0] * 2 * area.width).astype(int).clip(0, 2 * area.width - 1)
        down = ((1 - shares[:, 1]) * 4 * area.height).astype(int).clip(0, 4 * area.height - 1)
        colours = packed(tinted(examples.labels[None], 3))[0]
        braille = has_braille() and len(self.plane.examples) > 60  # a few deserve a cell each
        cells: dict[tuple[int, int], tuple[int, int]] = {}
        for x, y, label, colour in zip(across, down, examples.labels, colours, strict=True):
            owner, bits = cells.get((x // 2, y // 4), (label, 0))
            if owner == label:  # a cell has one colour
                cells[x // 2, y // 4] = owner, (bits := bits | DOTS[y % 4][x % 2])
                glyph = (
                    MARKS[label % len(MARKS)] if plain else chr(0x2800 + bits) if braille else "●"
                )
                area.put(
                    x // 2,
                    y // 4,
                    glyph,
                    "" if plain else cell_style(colour, behind[y // 4][x // 2]),
                )

    def _draw_legend(self, canvas: Canvas, x: int, plain: bool) -> None:
        y = canvas.height - 1
        for label, name in enumerate(self.plane.classes[: len(TONES)]):
            colour = "#{:02x}{:02x}{:02x}".format(*TONES[label, 1])
            x = canvas.put(x, y, MARKS[label] + FILLS[label] if plain else "●", colour)
            x = canvas.put(x + 1, y, fit(name, 12), "muted") + 2
