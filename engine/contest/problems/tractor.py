"""Tractor (USACO March 2012 Silver): the fewest bales to remove on the way to (0, 0).

Entering a bale costs 1 and any other cell 0. The tractor may leave the field, but one free lane
around the bales is as good as the whole plane.
"""

from __future__ import annotations

from itertools import pairwise

from nlplab.engine.contest import T_
from nlplab.engine.contest.problem import halvings, lines, lowered, sized, thinned
from nlplab.engine.contest.reader import Numbers
from nlplab.engine.contest.searching import Board, SearchProblem, Solution
from nlplab.engine.contest.sweep import digits, drive, escape, retrace, transposed
from nlplab.engine.errors import InputError
from nlplab.engine.messages import N_, _, ngettext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from random import Random
    from typing import Self

    from nlplab.engine.contest.bfs import Steps

MAX_BALES, SIDE = 50_000, 1000


class Tractor(SearchProblem):
    NAME = "tractor"
    STATEMENT = N_("How few hay bales must go, so that the tractor T can drive to O at (0, 0)?")
    SHAPES = (
        "far corner",
        "near corner",
        "fence",
        "scatter",
        "rings",
        "maze",
        "block",
        "snake",
        "diamonds",
        "stairs",
    )

    def __init__(self, start: tuple[int, int], rows: list[int], width: int, listed: int = 0):
        """Bit x of `rows[y]` is the bale at (x, y). The first and last row and column are free."""
        self.start, self.rows, self.width = start, rows, width
        self.count = sum(map(int.bit_count, rows))
        self.repeats = max(0, listed - self.count)

    @classmethod
    def of(cls, start: tuple[int, int], bales: Iterable[tuple[int, int]], listed: int = 0) -> Self:
        rows, bit = [0] * (SIDE + 2), [1 << x for x in range(SIDE + 1)]
        for x, y in bales:
            rows[y] |= bit[x]
        rows[start[1]] &= ~bit[start[0]]
        top = max(y for y, row in enumerate(rows) if row or y == start[1])
        return cls(start, rows[: top + 2], max(max(rows).bit_length(), start[0] + 1) + 1, listed)

    @classmethod
    def read(cls, text: str, name: object) -> Self:
        numbers = Numbers(text, name)
        count = numbers.take(T_("N, the number of bales,"), 0, MAX_BALES)
        start = (
            numbers.take(T_("the tractor's x"), 1, SIDE),
            numbers.take(T_("the tractor's y"), 1, SIDE),
        )
        xs, ys = numbers.columns(
            count, T_("bales"), (T_("a bale's x"), 1, SIDE), (T_("a bale's y"), 1, SIDE)
        )
        numbers.end()
        return cls.of(start, zip(xs, ys, strict=True), count)

    def notes(self) -> list[str]:
        if not self.repeats:
            return []
        message = _("Bales on the tractor or on another bale are not counted: {count:,} here.")
        return [message.format(count=self.repeats)]

    def bales(self) -> list[tuple[int, int]]:
        found = []
        for y, row in enumerate(self.rows):
            while row:
                found.append(((row & -row).bit_length() - 1, y))
                row &= row - 1
        return found

    def text(self) -> str:
        return lines([(self.count, *self.start), *self.bales()])

    def cost(self) -> int:
        rows, (x, y) = self.rows, self.start
        # The sweep's work is the number of runs in the rows, so long walls should lie along them.
        in_rows = sum((row ^ row << 1).bit_count() for row in rows)
        in_columns = sum((row ^ above).bit_count() for row, above in pairwise(rows))
        if in_rows > 2 * in_columns + 20_000:
            return escape(transposed(rows, self.width), len(rows), y, x)[0]
        return escape(rows, self.width, x, y)[0]

    def solving(self) -> Steps[Solution]:
        yield from ()  # quick enough to need no pauses
        cost, flood = escape(self.rows, self.width, *self.start)
        out = retrace(flood)
        route = [self.start, *drive(self.start, out[0]), *out[1:], *drive(out[-1], (0, 0))]
        paid = [y * self.width + x for x, y in route if self.rows[y] >> x & 1]
        return Solution(cost, [[y * self.width + x for x, y in route]], paid)

    def witness(self, solution: Solution) -> dict[str, object]:
        route, removed = (
            [[node % self.width, node // self.width] for node in nodes]
            for nodes in (solution.routes[0], solution.paid)
        )
        return {"route": route, "removed": removed}

    def board(self) -> Board:
        walls = digits(self.rows, self.width).encode().translate(bytes.maketrans(b"01", b"\0\1"))
        marks = {self.start[1] * self.width + self.start[0]: "T", 0: "O"}
        return Board(self.width, len(self.rows), walls, marks, upwards=True)

    def label(self, node: int) -> str:
        return f"({node % self.width}, {node // self.width})"

    def cost_in_words(self, cost: int) -> str:
        return self.walls_in_words(cost)

    def walls_in_words(self, count: int) -> str:
        return ngettext("{count:,} bale", "{count:,} bales", count)

    def with_wall(self, x: int, y: int, wall: bool) -> Self:
        if (x, y) == self.start:
            raise InputError(_("The tractor stands there."))
        if wall and self.count >= MAX_BALES:
            raise InputError(_("A field holds at most {most:,} bales.", most=MAX_BALES))
        return self._edited(self.start, x, y, wall)

    def with_mark(self, x: int, y: int, goal: bool) -> Self:
        if goal:
            raise InputError(_("The tractor always drives to (0, 0)."))
        return self._edited((x, y), x, y, wall=False)

    def _edited(self, start: tuple[int, int], x: int, y: int, wall: bool) -> Self:
        if not (1 <= x <= SIDE and 1 <= y <= SIDE):
            raise InputError(_("The field runs from 1 to {side}.", side=SIDE))
        rows = self.rows + [0] * (y + 2 - len(self.rows))
        rows[y] = rows[y] & ~(1 << x) | wall << x
        return type(self)(start, rows, max(self.width, x + 2))

    @classmethod
    def generate(cls, random: Random, shape: str, scale: float) -> Self:
        from nlplab.engine.contest.shapes import walls

        side = sized(random, scale, 6, 223)  # the largest solid square of bales
        if shape.endswith("corner"):  # shut in, but for the way out of the field
            x, y = (random.randint(1, min(side, 1 + round(scale * 400))) for _ in "xy")
            cells = [(i, y + 1) for i in range(1, x + 1)] + [(x + 1, i) for i in range(1, y + 1)]
            if shape == "far corner":
                return cls.of((SIDE, SIDE), [(SIDE + 1 - x, SIDE + 1 - y) for x, y in cells])
            return cls.of(random.choice([(1, 1), (x + 2, y + 2)]), cells)
        if shape == "fence":  # the whole field is to be searched before the one bale that counts
            side = sized(random, scale, 6, SIDE - 2) + 2
            cells = [(a, b) for i in range(1, side + 1) for a, b in ((i, 1), (i, side))]
            cells += [(y, x) for x, y in cells]
            loose = min(MAX_BALES - len(cells), side * side // 10)
            cells += [(random.randint(1, side), random.randint(1, side)) for _ in range(loose)]
            return cls.of((random.randint(2, side - 1), random.randint(2, side - 1)), cells)
        side = side * 7 // 5 if shape != "block" else side
        width, height = (side * side // SIDE - 2, SIDE - 2) if side > 250 else (side, side)
        width, height = (width, height) if shape in ("snake", "stairs") else (side, side)
        rows = walls(random, shape, width, height)
        if shape in ("maze", "snake", "stairs"):
            rows = ["#" * (width + 2), *(f"#{row}#" for row in rows), "#" * (width + 2)]
        room = SIDE + 1 - len(rows[0]), SIDE + 1 - len(rows)
        left, bottom = (random.choice((1, 1, most, random.randint(1, most))) for most in room)
        cells = [(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == "#"]
        start = left + width // 2, bottom + height // 2
        return cls.of(start, [(left + x, bottom + y) for x, y in cells[:MAX_BALES]])

    def compact(self) -> Self:
        cells = [self.start, *self.bales()]
        left, bottom = (min(axis) - 1 for axis in zip(*cells, strict=True))
        start, *bales = [(x - left, y - bottom) for x, y in cells]
        return self.of(start, bales)

    def is_fair(self) -> bool:
        return self.count > 0

    def smaller(self) -> Iterator[Self]:
        cells = [self.start, *self.bales()]
        yield from (self.of(self.start, fewer) for fewer in thinned(cells[1:]))
        for axis in (0, 1):
            # Close up each stretch of empty lanes, or a part of it; merge lanes that touch.
            lanes = sorted({0, *(cell[axis] for cell in cells)})
            cuts = [
                (lane, by)
                for last, lane in pairwise(lanes)
                for by in halvings(max(1, lane - last - 1))
                if lane > 1
            ]
            for first, by in cuts:
                moved = [list(cell) for cell in cells]
                for cell in moved:
                    cell[axis] -= by * (cell[axis] >= first)
                start, *bales = [(x, y) for x, y in moved]
                yield self.of(start, bales)
        for lower in lowered(cells, (0, 1)):
            start, *bales = [(x, y) for x, y in lower]
            yield self.of(start, bales)
