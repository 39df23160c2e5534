"""A typed maze: the fewest walls to break between S and G. Entering a wall costs 1."""

from __future__ import annotations

from nlplab.engine.contest.problem import sized
from nlplab.engine.contest.reader import Letters
from nlplab.engine.contest.searching import LetterProblem, Solution
from nlplab.engine.messages import N_, _

TYPE_CHECKING = False
if TYPE_CHECKING:
    from random import Random
    from typing import Self

MAX_CELLS = 16_000_000
STRESS_SIDE = 500  # what a plain Python solution manages within a judge's time
BULK_CELLS = 120_000  # from here NumPy earns back its import


class Maze(LetterProblem):
    NAME, MARKS = "maze", "SG"
    STATEMENT = N_("How few walls must be broken, to walk from S to G?")
    SHAPES = ("scatter", "rings", "maze", "block", "snake", "stairs", "diamonds", "corridor")
    HAS_SIZES = False
    MAX_BYTES = 64 << 20

    @classmethod
    def read(cls, text: str, name: object) -> Self:
        grid = Letters(text, name, "SG.#")
        if len(grid.rows) * len(grid.rows[0]) > MAX_CELLS:
            cause = _("the maze goes past the limit of {most:,} cells.", most=MAX_CELLS)
            raise grid.error(MAX_CELLS // len(grid.rows[0]), cause)
        grid.require_one("S")
        grid.require_one("G")
        return cls(grid.rows)

    def cost(self) -> int:
        # A layer of a narrow maze is too few cells to be worth a round of NumPy calls.
        if self.width * self.height < BULK_CELLS or min(self.width, self.height) < 32:
            return super().cost()
        from nlplab.engine.contest.bulk import walls_between

        return walls_between(self.board())

    def cost_in_words(self, cost: int) -> str:
        return self.walls_in_words(cost)

    def witness(self, solution: Solution) -> dict[str, object]:
        route = [self.place(node) for node in solution.routes[0]]
        return {"route": route, "broken": [self.place(node) for node in solution.paid]}

    @classmethod
    def generate(cls, random: Random, shape: str, scale: float) -> Self:
        from nlplab.engine.contest.shapes import walls

        width, height = (sized(random, scale, 6, STRESS_SIDE) for _ in "xy")
        if shape == "corridor":
            shape, (width, height) = "scatter", random.choice(((1, height), (width, 1)))
        rows = walls(random, shape, width, height)
        return cls.with_marks(random, rows, apart=random.random() < 0.5 + scale / 2)
