"""Arrangements of walls and edges that are hard on a search. Cells and nodes count from 0."""

from collections.abc import Callable
from math import hypot
from random import Random

Cell = tuple[int, int]
WALL_SHAPES = ("scatter", "rings", "maze", "block", "snake", "stairs", "diamonds")


def walls(random: Random, shape: str, width: int, height: int) -> list[str]:
    """Rows of # and . in one of WALL_SHAPES."""
    if shape == "maze":
        return _maze(random, width, height)
    density, pitch = random.choice((0.2, 0.4, 0.5, 0.6, 0.8)), random.randint(2, 4)
    middle_x, middle_y = width // 2, height // 2
    rules: dict[str, Callable[[int, int], bool]] = {
        "scatter": lambda x, y: random.random() < density,
        "block": lambda x, y: True,
        "rings": lambda x, y: int(hypot(x - middle_x, y - middle_y)) % (pitch + 1) == 1,
        "diamonds": lambda x, y: (abs(x - middle_x) + abs(y - middle_y)) % pitch == 1,
        "snake": lambda x, y: x % 2 == 1 and y != (0 if x % 4 == 3 else height - 1),
        "stairs": lambda x, y: (x + y) % (pitch + 1) == 0 and random.random() * height > 1,
    }
    is_wall = rules[shape]
    return ["".join("#" if is_wall(x, y) else "." for x in range(width)) for y in range(height)]


def _maze(random: Random, width: int, height: int) -> list[str]:
    """Corridors dug by a depth-first walk: one way between any two rooms."""
    grid = [["#"] * width for _ in range(height)]
    grid[0][0] = "."
    trail = [(0, 0)]
    while trail:
        x, y = trail[-1]
        rooms = [(x + 2, y), (x - 2, y), (x, y + 2), (x, y - 2)]
        rooms = [(a, b) for a, b in rooms if 0 <= a < width and 0 <= b < height]
        if shut := [(a, b) for a, b in rooms if grid[b][a] == "#"]:
            a, b = random.choice(shut)
            grid[b][a] = grid[(y + b) // 2][(x + a) // 2] = "."
            trail.append((a, b))
        else:
            trail.pop()
    return ["".join(row) for row in grid]


def tree(random: Random, shape: str, size: int) -> list[tuple[int, int]]:
    """The edges of a path, a star, or for any other shape a random tree, on nodes from 1."""
    names = random.sample(range(1, size + 1), size)
    parents = ({"path": i - 1, "star": 0}.get(shape, random.randrange(i)) for i in range(1, size))
    return [(names[parent], names[node]) for node, parent in enumerate(parents, 1)]


def pairs(random: Random, size: int, count: int) -> list[tuple[int, int]]:
    """Random edges without loops, on nodes from 1."""
    firsts = (random.randrange(size) for _ in range(count if size > 1 else 0))
    return [(u + 1, (u + random.randrange(1, size)) % size + 1) for u in firsts]
