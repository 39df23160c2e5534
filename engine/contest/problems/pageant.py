"""Cow Beauty Pageant (USACO November 2011 Silver): the fewest cells that join three spots.

The best painting is three paths that meet in one cell. So search from each spot, where a painted
cell costs 0 and any other 1, and try every meeting place.
"""

from __future__ import annotations

from nlplab.engine.contest.bfs import Graph, tidy_paths
from nlplab.engine.contest.problem import sized
from nlplab.engine.contest.reader import Letters
from nlplab.engine.contest.searching import LetterProblem, Solution
from nlplab.engine.errors import InputError
from nlplab.engine.messages import N_, _, ngettext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from random import Random
    from typing import Self

    from nlplab.engine.contest.bfs import Paths, Steps

MAX_SIDE, SPOTS = 50, 3


class Pageant(LetterProblem):
    NAME, WALL = "pageant", "X"
    STATEMENT = N_("How few more cells must be painted, to join the three spots into one?")
    PLANES = (N_("from spot 1"), N_("from spot 2"), N_("from spot 3"))
    PAID_MARK = "+"
    SHAPES = ("dots", "blobs", "worms", "stripes")

    @classmethod
    def read(cls, text: str, name: object) -> Self:
        grid = Letters(text, name, ".X", MAX_SIDE)
        hide = cls(grid.rows)
        if len(spots := hide.spots()) != SPOTS:
            row = spots[SPOTS] // hide.width if len(spots) > SPOTS else -1
            raise grid.error(
                row, _("the grid should have 3 spots of X, and has {count}.", count=len(spots))
            )
        return hide

    def spots(self) -> list[int]:
        """The first cell of each."""
        board = self.board()
        unseen, firsts = bytearray(board.walls), []
        while (first := unseen.find(1)) >= 0:
            firsts.append(first)
            unseen[first], cells = 0, [first]
            while cells:
                for near, _cost in board.edges(cells.pop()):
                    if unseen[near]:
                        unseen[near] = 0
                        cells.append(near)
        return firsts

    def graph(self) -> Graph:
        """Three copies of the hide, so that one search does the work of three."""
        board = self.board()
        cells = board.cells
        around = [board.edges(cell) for cell in range(cells)]

        def edges(node: int) -> list[tuple[int, int]]:
            copy = node - node % cells
            return [(copy + near, 1 - painted) for near, painted in around[node - copy]]

        return Graph(SPOTS * cells, edges, [i * cells + s for i, s in enumerate(self.spots())])

    def _meeting(self, distance: list[int]) -> tuple[int, int]:
        """The cost and the cell. All three paths pay for a bare meeting place: twice too many."""
        letters = "".join(self.rows)
        return min(
            (sum(distance[cell :: len(letters)]) - 2 * (letter == "."), cell)
            for cell, letter in enumerate(letters)
        )

    def cost_of(self, paths: Paths) -> int:
        return self._meeting(paths.distance)[0]

    def solving(self) -> Steps[Solution]:
        paths = yield from tidy_paths(self.graph())
        letters = "".join(self.rows)
        cost, cell = self._meeting(paths.distance)
        routes = [paths.route_to(node) for node in range(cell, SPOTS * len(letters), len(letters))]
        bare = {n % len(letters): n for route in routes for n in route}
        return Solution(cost, routes, [node for at, node in bare.items() if letters[at] == "."])

    def label(self, node: int) -> str:
        return f"{node // (self.width * self.height) + 1}: {super().label(node)}"

    def cost_in_words(self, cost: int) -> str:
        return ngettext("{count:,} cell", "{count:,} cells", cost)

    def walls_in_words(self, count: int) -> str:
        return ngettext("{count:,} painted cell", "{count:,} painted cells", count)

    def witness(self, solution: Solution) -> dict[str, object]:
        return {
            "painted": sorted(self.place(node) for node in solution.paid),
            "meeting": self.place(solution.routes[0][-1]),
        }

    def with_wall(self, x: int, y: int, wall: bool) -> Self:
        edited = super().with_wall(x, y, wall)
        if (count := len(edited.spots())) != SPOTS:
            raise InputError(
                _("That would leave {count} spots. Grow or shrink one of the three.", count=count)
            )
        return edited

    @classmethod
    def generate(cls, random: Random, shape: str, scale: float) -> Self:
        width, height = (sized(random, scale, 6, MAX_SIDE) for _ in "xy")
        board = cls(["." * width] * height).board()
        spots: list[list[int]] = [[], [], []]
        owner: dict[int, int] = {}

        def claim(spot: int, cell: int) -> None:
            near = [other for other, _ in board.edges(cell)]
            if cell not in owner and all(owner.get(other, spot) == spot for other in near):
                owner[cell] = spot
                spots[spot].append(cell)

        for spot, cell in enumerate(random.sample(range(0, board.cells, 2), SPOTS)):
            y, x = divmod(cell, width)  # on one colour of a chessboard, no two touch
            claim(spot, cell if (x + y) % 2 == 0 else cell + 1)
        for _step in range(0 if shape == "dots" else random.randint(1, board.cells)):
            spot = random.randrange(SPOTS)
            base = random.choice(spots[spot] if shape == "blobs" else spots[spot][-2:])
            near = [cell for cell, _ in board.edges(base)]
            straight = [cell for cell in near if (abs(cell - base) == 1) == (spot != 1)]
            claim(spot, random.choice(straight if shape == "stripes" else near))
        letters = "".join(".X"[cell in owner] for cell in range(board.cells))
        return cls([letters[at : at + width] for at in range(0, board.cells, width)])
