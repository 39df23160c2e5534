"""A board with a search spreading over it: in coloured half-blocks, or in glyphs without colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np
from rich.console import Console

from nlplab.engine.contest.recording import Ints, Recording
from nlplab.engine.contest.searching import Board
from nlplab.tui.render.canvas import Canvas, Drawing, fit
from nlplab.tui.render.layers import (
    BACK,
    FRONT,
    SETTLED,
    UNSEEN,
    WRONG,
    mix,
    packed,
    paints_of,
    readable_on,
    style_of,
)
from nlplab.tui.render.theme import is_plain
from nlplab.tui.render.viewport import WALL_LEVELS, Camera, Indices, Viewport

# By state, for free cells in even and odd layers and for walls.
GLYPHS = np.array([list(" .+o!"), list(" :+o!"), list("█▓▓▒╬")])
# By the directions in which a line leaves a cell: 1 left, 2 right, 4 up, 8 down.
JOINTS = "•╸╺━╹┛┗┻╻┓┏┳┃┫┣╋"
GAP = 1


@dataclass(frozen=True)
class Mark:
    cell: int
    glyph: str
    colour: str  # a role of the theme


@dataclass(frozen=True)
class Panel:
    """One copy of the board: a recording at a moment, with routes and marks over it."""

    recording: Recording | None = None
    time: int = 0
    planes: Sequence[int] = (0,)  # where several reach a cell, the first to do so shows
    caption: str = ""
    routes: Sequence[Sequence[int]] = ()  # as nodes
    marks: Sequence[Mark] = ()  # the later over the earlier
    truth: Ints | None = None  # distances above these are marked wrong
    deepest: int = 0  # the distance at the end of the colour scale

    def states(self, cells: Indices, plane_size: int) -> tuple[Indices, Indices]:
        """What has become of each of these cells, and its distance."""
        if (kept := self.recording) is None:
            return np.zeros_like(cells), np.zeros_like(cells)
        nodes = np.stack([cells + plane * plane_size for plane in self.planes])
        spare = cells >= len(kept.seen_at)  # a graph's nodes need not fill their last row
        nodes[:, spare] = 0
        nodes = np.take_along_axis(nodes, kept.seen_at[nodes].argmin(axis=0)[None], axis=0)[0]
        times = (kept.settled_at, kept.front_at, kept.seen_at)
        reached = [each[nodes] < self.time for each in times]
        state = np.select(reached, (SETTLED, FRONT, BACK), UNSEEN)
        distance = kept.distance[nodes].astype(np.intp)
        if self.time >= kept.length:  # what still waits, no further than the goal, is final too
            state[distance <= kept.deepest] = SETTLED
        if self.truth is not None:
            state[(state == SETTLED) & (distance > self.truth[nodes])] = WRONG
        return np.where(spare, UNSEEN, state), distance


@dataclass(frozen=True)
class FieldPicture(Drawing):
    board: Board
    panels: Sequence[Panel]
    camera: Camera

    def layout(self, width: int, height: int) -> tuple[Viewport, list[tuple[int, int]]]:
        """The view that all panels share, and where each begins: as many across as shows most."""
        count, caption = len(self.panels), int(any(panel.caption for panel in self.panels))

        def room(across: int) -> tuple[int, int]:
            down = ceil(count / across)
            return max(1, (width + GAP) // across - GAP), max(1, height // down - caption)

        def zoom(across: int) -> float:
            return Viewport(self.board, Camera(), *room(across)).fit

        across = max(range(count, 0, -1), key=zoom)
        wide, high = room(across)
        corners = [
            (index % across * (wide + GAP), index // across * (high + caption) + caption)
            for index in range(count)
        ]
        return Viewport(self.board, self.camera, wide, high), corners

    def draw(self, width: int, height: int, console: Console) -> Canvas:
        canvas = Canvas(width, height)
        view, corners = self.layout(width, height)
        for panel, (left, top) in zip(self.panels, corners, strict=True):
            tile = _Tile(view, panel, console).canvas
            shown = min(view.width, width - left)
            for y in range(min(view.height, height - top) if shown > 0 else 0):
                canvas.glyphs[top + y][left : left + shown] = tile.glyphs[y][:shown]
                canvas.inks[top + y][left : left + shown] = tile.inks[y][:shown]
            if caption := fit(panel.caption, view.width):
                row = top - 1 + max(0, -view.top // 2)
                canvas.put_centred(left + (view.width - 1) // 2, row, caption, "text.bold")
        return canvas


class _Tile:
    """Draws one panel: pixels first, and then the glyphs that go over them."""

    def __init__(self, view: Viewport, panel: Panel, console: Console) -> None:
        self.view, self.panel = view, panel
        self.paints, self.plain = paints_of(console), is_plain(console)
        self.canvas = Canvas(view.width, view.height)
        self.inside, free, wall, self.level = view.pixels()
        self.free = panel.states(free, view.board.cells)
        self.wall = self.free if wall is free else panel.states(wall, view.board.cells)
        self.pixels = self._colours()
        self.routes = [np.array(route, np.intp) % view.board.cells for route in panel.routes]
        # A line of glyphs needs a whole terminal row inside each cell. Otherwise it is of pixels.
        thin = view.scale == 2 or view.size >= 4 or self.plain
        if not thin:
            self._paint_routes()
        for mark in panel.marks:
            corners = [view.corners(np.array(mark.cell), beyond) for beyond in (0, 1)]
            (left, top), (right, bottom) = np.maximum(corners, 0)
            self.pixels[top:bottom, left:right] = self.paints.role(mark.colour)
        self._write_glyphs() if self.plain else self._write_pixels()
        if view.size >= 4 or (view.size == 2 and self.plain):
            self._write_distances(np.unique(free[self.inside]))
        if thin:
            self._write_routes()
        self._write_marks()

    def _colours(self) -> np.ndarray:
        paints, deepest = self.paints, self.panel.deepest
        solid = self.level[self.inside].sum() > 0.6 * WALL_LEVELS * self.inside.sum()
        ground, stone = (
            paints.table[kind, state, paints.tones(distance, deepest)]
            for kind, (state, distance) in (
                (0, self.free),
                (2 if solid or self.view.side > 1 else 1, self.wall),
            )
        )
        colours = packed(mix(ground, stone, self.level[..., None] / WALL_LEVELS))
        return np.where(self.inside, colours, paints.role("background"))

    def _middles(self, cells: Indices) -> tuple[Indices, Indices]:
        xs, ys = self.view.corners(cells)
        return xs + (self.view.size - 1) // 2, ys + (self.view.size - 1) // 2

    def _paint_routes(self) -> None:
        for route in self.routes:
            points = np.array(self._middles(route))
            moves = np.diff(points, append=points[:, -1:])
            steps = range(ceil(self.view.scale))
            xs, ys = np.hstack([points + moves.clip(-step, step) for step in steps])
            seen = (xs >= 0) & (xs < self.view.width) & (ys >= 0) & (ys < len(self.pixels))
            self.pixels[ys[seen], xs[seen]] = self.paints.role("text")

    def _write_pixels(self) -> None:
        blank = self.paints.role("background")
        rows = zip(self.pixels[::2].tolist(), self.pixels[1::2].tolist(), strict=True)
        for y, (uppers, lowers) in enumerate(rows):
            pairs = list(zip(uppers, lowers, strict=True))
            self.canvas.glyphs[y] = [" " if upper == lower else "▄" for upper, lower in pairs]
            self.canvas.inks[y] = ["" if a == b == blank else style_of(b, a) for a, b in pairs]

    def _write_glyphs(self) -> None:
        (state, distance), walled = self.free, self.level * 2 >= WALL_LEVELS
        glyphs = np.where(walled, GLYPHS[2, self.wall[0]], GLYPHS[distance % 2, state])
        glyphs = np.where(self.inside, glyphs, " ")
        walled &= self.inside
        cells = np.where(walled[1::2] & ~walled[::2], "▄", glyphs[::2])
        self.canvas.glyphs = np.where(walled[::2] & ~walled[1::2], "▀", cells).tolist()

    def _over(self, x: int, y: int, text: str, ink: int | None = None) -> None:
        """Write at a pixel, on its colour."""
        if 0 <= x < self.view.width and 0 <= y < len(self.pixels):
            paper = int(self.pixels[y, x])
            style = readable_on(paper) if ink is None else style_of(ink, paper)
            self.canvas.put(x, y // 2, text, "" if self.plain else style)

    def _write_distances(self, cells: Indices) -> None:
        view, (state, distance) = self.view, self.free
        room = view.size - (view.size - 1) // 2
        for x, y in np.transpose(self._middles(cells)).tolist():
            if 0 <= x < view.width and 0 <= y < len(self.pixels) and not self.level[y, x]:
                paper, text = int(self.pixels[y, x]), str(distance[y, x])
                if state[y, x] in (SETTLED, WRONG) and len(text) <= room:
                    self._over(x, y, text, _towards(paper, self.paints.role("text"), 0.4))
                elif state[y, x] == UNSEEN:
                    self._over(x, y, "·", self.paints.role("faint"))

    def _write_routes(self) -> None:
        joints: dict[tuple[int, int], int] = {}
        for route in self.routes:
            xs, ys = self._middles(route)
            margin = ceil(self.view.scale)
            near = (xs >= -margin) & (xs < self.view.width + margin)
            near &= (ys >= -margin) & (ys < len(self.pixels) + margin)
            points = zip(xs[near].tolist(), (ys[near] // 2).tolist(), strict=True)
            places = zip(np.flatnonzero(near).tolist(), points, strict=True)
            for (before, (x, y)), (after, end) in pairwise(places):
                while after == before + 1 and (x, y) != end:
                    dx = (end[0] > x) - (end[0] < x)
                    dy = 0 if dx else (end[1] > y) - (end[1] < y)
                    out, back = {-1: (1, 2), 1: (2, 1), 0: (4, 8) if dy < 0 else (8, 4)}[dx]
                    joints[x, y] = joints.get((x, y), 0) | out
                    x, y = x + dx, y + dy
                    joints[x, y] = joints.get((x, y), 0) | back
        for (x, y), ways in joints.items():
            self._over(x, 2 * y, JOINTS[ways])

    def _write_marks(self) -> None:
        for mark in self.panel.marks:
            x, y = self._middles(np.array(mark.cell))
            if self.view.size > 1 or self.plain or mark.glyph.isalpha():
                self._over(int(x), int(y), mark.glyph)


def _towards(colour: int, other: int, share: float) -> int:
    parts = ((colour >> shift & 255, other >> shift & 255, shift) for shift in (16, 8, 0))
    return sum(round(first + (second - first) * share) << shift for first, second, shift in parts)
