"""What the 0-1 BFS problems share: a board to draw, a graph to search, and edits."""

from __future__ import annotations

from nlplab.engine.contest.problem import Problem, gaps
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _, ngettext

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from random import Random
    from typing import Self

    from nlplab.engine.contest.bfs import Graph, Paths, Steps


class Board:
    """Cell (x, y) is number y * width + x. The graph has one node a cell in each of `planes`."""

    def __init__(
        self,
        width: int,
        height: int,
        walls: bytes,
        marks: dict[int, str],
        planes: tuple[str, ...] = ("",),
        upwards: bool = False,
    ) -> None:
        self.width, self.height, self.cells = width, height, width * height
        self.walls = walls  # 1 or 0 for each cell
        self.marks = marks  # the start's cell, then the goal's, with their letters
        self.planes = planes  # with names they are drawn apart, and without them as one
        self.upwards = upwards  # y counts from the bottom

    def edges(self, node: int) -> list[tuple[int, int]]:
        """To the four neighbours. Entering a wall costs 1."""
        width, walls = self.width, self.walls
        x = node % width
        edges = []
        if node + width < self.cells:
            edges.append((node + width, walls[node + width]))
        if x + 1 < width:
            edges.append((node + 1, walls[node + 1]))
        if node >= width:
            edges.append((node - width, walls[node - width]))
        if x:
            edges.append((node - 1, walls[node - 1]))
        return edges


class Solution:
    """The routes as nodes, and those of their nodes that were paid for. No route costs -1."""

    def __init__(self, cost: int, routes: list[list[int]], paid: list[int]) -> None:
        self.cost, self.routes, self.paid = cost, routes, paid


class SearchProblem(Problem):
    STATEMENT: str  # the problem, in one line of the narrowest screen
    PAID_MARK = "✕"  # drawn where the route pays
    weight = 1  # of a paid edge

    def board(self) -> Board:
        raise NotImplementedError

    def graph(self) -> Graph:
        from nlplab.engine.contest.bfs import Graph

        board = self.board()
        start, goal = board.marks
        return Graph(board.cells, board.edges, [start], {goal})

    def label(self, node: int) -> str:
        """The node in the problem's own terms."""
        raise NotImplementedError

    def cost_in_words(self, cost: int) -> str:
        raise NotImplementedError

    def walls_in_words(self, count: int) -> str:
        return ngettext("{count:,} wall", "{count:,} walls", count)

    def cost(self) -> int:
        """By the deque. A problem may know a faster way."""
        from nlplab.engine.contest.bfs import drain, zero_one_bfs

        return self.cost_of(drain(zero_one_bfs(self.graph())))

    def cost_of(self, paths: Paths) -> int:
        return -1 if paths.goal is None else paths.distance[paths.goal]

    def answer(self) -> str:
        return str(max(-1, self.cost() * self.weight))

    def solving(self) -> Steps[Solution]:
        from nlplab.engine.contest.bfs import tidy_paths

        graph = self.graph()
        paths = yield from tidy_paths(graph)
        if paths.goal is None:
            return Solution(-1, [], [])
        cost, route = paths.distance[paths.goal], paths.route_to(paths.goal)
        levels = [min(cost, paths.distance[node]) for node in route]
        paid = [route[i] for i in range(1, len(route)) if levels[i] > levels[i - 1]]
        return Solution(cost, [route], paid)

    def witness(self, solution: Solution) -> dict[str, object]:
        raise NotImplementedError

    def explain(self) -> dict[str, object]:
        from nlplab.engine.contest.bfs import drain

        solution = drain(self.solving())
        answer = max(-1, solution.cost * self.weight)
        return {"problem": self.NAME, "answer": answer, **self.witness(solution)}

    # Edits give a new problem, or raise InputError with the reason.

    def with_wall(self, x: int, y: int, wall: bool) -> Self:
        raise InputError(_("A {name} input has no walls to draw.", name=self.NAME))

    def with_mark(self, x: int, y: int, goal: bool) -> Self:
        if goal:
            raise InputError(_("A {name} input has no goal to move.", name=self.NAME))
        raise InputError(_("A {name} input has no start to move.", name=self.NAME))


class LetterProblem(SearchProblem):
    """One whose input is a grid of letters."""

    WALL = "#"
    MARKS = ""  # the start's letter and the goal's
    HAS_SIZES = True
    PLANES: tuple[str, ...] = ("",)

    def __init__(self, rows: Sequence[str]) -> None:
        self.rows = rows
        self.width, self.height = len(rows[0]), len(rows)

    def text(self) -> str:
        sizes = f"{self.height} {self.width}\n" if self.HAS_SIZES else ""
        return sizes + "\n".join(self.rows) + "\n"

    def board(self) -> Board:
        letters = "".join(self.rows)
        walls = letters.encode().translate(bytes(chr(code) == self.WALL for code in range(256)))
        marks = {letters.index(mark): mark for mark in self.MARKS}
        return Board(self.width, self.height, walls, marks, self.PLANES)

    def place(self, node: int) -> list[int]:
        """Row and column, from 1."""
        return [node // self.width % self.height + 1, node % self.width + 1]

    def label(self, node: int) -> str:
        return "r{} c{}".format(*self.place(node))

    def with_wall(self, x: int, y: int, wall: bool) -> Self:
        return self._with(self.rows, x, y, self.WALL if wall else ".")

    def with_mark(self, x: int, y: int, goal: bool) -> Self:
        if not self.MARKS:
            return super().with_mark(x, y, goal)
        mark = self.MARKS[goal]
        return self._with([row.replace(mark, ".") for row in self.rows], x, y, mark)

    def _with(self, rows: Sequence[str], x: int, y: int, letter: str) -> Self:
        if rows[y][x] in self.MARKS:
            raise InputError(_("{letter} stands there.", letter=rows[y][x]))
        return type(self)([*rows[:y], rows[y][:x] + letter + rows[y][x + 1 :], *rows[y + 1 :]])

    @classmethod
    def with_marks(cls, random: Random, rows: list[str], apart: bool) -> Self:
        """Start and goal put at random, or in opposite corners."""
        letters, width = list("".join(rows)), len(rows[0])
        cells = [0, len(letters) - 1] if apart else random.sample(range(len(letters)), 2)
        for cell, mark in zip(cells, random.sample(cls.MARKS, 2), strict=True):
            letters[cell] = mark
        return cls(["".join(letters[at : at + width]) for at in range(0, len(letters), width)])

    def smaller(self) -> Iterator[Self]:
        rows, kind = self.rows, type(self)
        for start, end in gaps(self.height):
            if end - start < self.height:
                yield kind([*rows[:start], *rows[end:]])
        for start, end in gaps(self.width):
            if end - start < self.width:
                yield kind([row[:start] + row[end:] for row in rows])
        for y, row in enumerate(rows):
            for x, letter in enumerate(row):
                if letter == self.WALL:
                    yield kind([*rows[:y], row[:x] + "." + row[x + 1 :], *rows[y + 1 :]])
