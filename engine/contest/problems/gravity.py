"""What's Up With Gravity (USACO Open 2013 Silver): the fewest flips for C to touch D.

A node is a cell and the way gravity pulls. Falling and stepping cost 0, and a flip costs 1.
"""

from __future__ import annotations

from nlplab.engine.contest.problem import sized
from nlplab.engine.contest.reader import Letters
from nlplab.engine.contest.searching import LetterProblem, Solution
from nlplab.engine.contest.sweep import spread
from nlplab.engine.messages import N_, ngettext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from random import Random
    from typing import Self

    from nlplab.engine.contest.bfs import Graph

MAX_SIDE = 500


class Gravity(LetterProblem):
    NAME, MARKS = "gravity", "CD"
    STATEMENT = N_("C falls, walks on walls and can flip gravity. How few flips bring C to D?")
    PLANES, PAID_MARK = ("", ""), "↕"
    SHAPES = ("scatter", "ledges", "maze", "floors", "snake", "stairs", "no floor")

    @classmethod
    def read(cls, text: str, name: object) -> Self:
        grid = Letters(text, name, "#.CD", MAX_SIDE)
        grid.require_one("C")
        grid.require_one("D")
        return cls(grid.rows)

    def graph(self) -> Graph:
        from nlplab.engine.contest.bfs import Graph

        board = self.board()
        walls, width, cells = board.walls, board.width, board.cells

        def edges(node: int) -> list[tuple[int, int]]:
            cell, down, flip = (
                (node, width, cells) if node < cells else (node - cells, -width, -cells)
            )
            if not 0 <= cell + down < cells:
                return []  # off into space
            if not walls[cell + down]:
                return [(node + down, 0)]
            sides = [side for side in (-1, 1) if 0 <= cell % width + side < width]
            return [(node + flip, 1)] + [(node + s, 0) for s in sides if not walls[cell + s]]

        start, goal = board.marks
        return Graph(2 * cells, edges, [start], {goal, goal + cells})

    def cost(self) -> int:
        """The same search a row at a time, with a row's cells as the bits of one integer."""
        digits = str.maketrans("#.CD", "1000")
        walls = [int(row.translate(digits)[::-1], 2) for row in self.rows] + [0]
        free = [(1 << self.width) - 1 ^ row for row in walls[:-1]] + [0]  # the last is row -1 too
        unseen = {1: free, -1: free.copy()}
        (start_y, start_x), (goal_y, goal_x) = (divmod(c, self.width) for c in self.board().marks)
        waiting, down, flips = {start_y: 1 << start_x}, 1, 0
        while waiting:
            free, standing = unseen[down], dict[int, int]()
            for y in sorted(waiting, reverse=down < 0):
                cells = 0  # those that are falling, joined by the ones that wait in each row
                while cells := (cells | waiting.pop(y, 0)) & free[y]:
                    floor = walls[y + down]
                    if walking := cells & floor:
                        standing[y] = walking = spread(walking, free[y] & floor)
                        cells |= (walking | walking << 1 | walking >> 1) & free[y]
                    if y == goal_y and cells >> goal_x & 1:
                        return flips
                    free[y] ^= cells
                    y += down
            waiting, down, flips = standing, -down, flips + 1
        return -1

    def label(self, node: int) -> str:
        return f"{super().label(node)} {'↑' if node >= self.width * self.height else '↓'}"

    def cost_in_words(self, cost: int) -> str:
        return ngettext("{count:,} flip", "{count:,} flips", cost)

    def witness(self, solution: Solution) -> dict[str, object]:
        cells = self.width * self.height
        nodes = [node for route in solution.routes for node in route]
        return {
            "route": [self.place(node) for node in nodes],
            "gravity": ["down" if node < cells else "up" for node in nodes],
            "flips": [self.place(node) for node in solution.paid],
        }

    @classmethod
    def generate(cls, random: Random, shape: str, scale: float) -> Self:
        from nlplab.engine.contest.shapes import walls

        width, height = (sized(random, scale, 7, MAX_SIDE) - 2 for _ in "xy")
        if shape in ("ledges", "floors", "no floor"):
            pitch, solid = (2, 1 - 1 / (width + 1)) if shape == "floors" else (1, 0.25)
            shares = [solid * (y % pitch == pitch - 1) for y in range(height)]
            rows = ["".join(random.choices("#.", (p, 1 - p), k=width)) for p in shares]
        else:
            rows = walls(random, shape, width, height)
        edge = ("." if shape == "no floor" else "#") * (width + 2)
        rows = [edge, *(f"#{row}#" for row in rows), edge]
        if shape != "no floor" and width * height > 1 and random.random() < 0.8:
            inside = cls.with_marks(random, [row[1:-1] for row in rows[1:-1]], apart=scale > 0.5)
            return cls([edge, *(f"#{row}#" for row in inside.rows), edge])
        return cls.with_marks(random, rows, apart=False)
