"""The same distances as 0-1 BFS on a grid, found a whole row at a time.

A row is one Python integer, with bit x for column x, so that one addition moves a thousand cells.
Flood all that can be reached for nothing; remove the walls that the flood touches; repeat. The
number of removals before it gets out is the answer.
"""

from __future__ import annotations

Flood = list[tuple[int, int]]  # (y, the cells reached in that row), in the order it happened


def spread(seeds: int, free: int) -> int:
    """The unbroken runs of `free` that hold a seed."""
    runs = seeds | ((free + seeds) ^ free) & free  # a carry runs from each seed up to a wall
    free ^= runs
    unfinished = runs >> 1 & free
    while unfinished:  # no carry runs downwards, so there each wall is looked up
        below = (1 << unfinished.bit_length()) - 1
        beyond_wall = (1 << (below ^ below & free).bit_length()) - 1
        runs |= below ^ beyond_wall
        unfinished &= beyond_wall
    return runs


def digits(rows: list[int], width: int) -> str:
    """Cell (x, y) is the 0 or 1 at y * width + x."""
    return "".join(f"{row:0{width}b}" for row in reversed(rows))[::-1]


def transposed(rows: list[int], width: int) -> list[int]:
    cells = digits(rows, width)
    return [int(cells[x::width][::-1], 2) for x in range(width)]


def escape(walls: list[int], width: int, x: int, y: int) -> tuple[int, Flood]:
    """The fewest walls between the free cell (x, y) and column 0, and the flood that found it."""
    whole_row = (1 << width) - 1
    free = [whole_row ^ row for row in walls] + [0]  # the last is row -1 too
    walls = [*walls, 0]
    flood: Flood = []
    waiting = [(y, 1 << x)]
    removed = 0
    while True:
        wet = [0] * len(free)
        for y, seeds in waiting:  # which grows meanwhile
            if seeds := seeds & free[y]:
                runs = spread(seeds, free[y])
                flood.append((y, runs))
                if runs & 1:
                    return removed, flood
                free[y] ^= runs
                wet[y] |= runs
                if runs & free[y - 1]:
                    waiting.append((y - 1, runs))
                if runs & free[y + 1]:
                    waiting.append((y + 1, runs))
        low, high = min(waiting)[0], max(waiting)[0]
        removed += 1
        waiting = []
        for y in range(max(0, low - 1), min(len(walls) - 1, high + 2)):
            if touched := (wet[y] << 1 | wet[y] >> 1 | wet[y - 1] | wet[y + 1]) & walls[y]:
                walls[y] ^= touched
                free[y] |= touched
                waiting.append((y, touched))


def retrace(flood: Flood) -> list[tuple[int, int]]:
    """A route from the flood's first run to column 0: always back to the earliest neighbour."""
    from bisect import bisect_left
    from collections import defaultdict

    # For each row: when it grew, and all that it held before each time and after the last.
    times: dict[int, list[int]] = defaultdict(list)
    held: dict[int, list[int]] = defaultdict(lambda: [0])
    for time, (y, runs) in enumerate(flood):
        times[y].append(time)
        held[y].append(held[y][-1] | runs)

    def reached_at(cell: tuple[int, int]) -> int:
        x, y = cell
        index = bisect_left(held[y], 1, key=lambda cells: cells >> x & 1)
        return times[y][index - 1]

    route = [(0, flood[-1][0])]
    while time := reached_at(route[-1]):
        x, y = route[-1]
        runs = flood[time][1]
        under, level, over = (held[row][bisect_left(times[row], time)] for row in (y - 1, y, y + 1))
        beside = under | level << 1 | level >> 1 | over  # next to a cell reached earlier
        doors = spread(1 << x, runs) & beside
        above, below = doors >> x, doors & ((1 << x) - 1)
        nearest = [x + (above & -above).bit_length() - 1] if above else []
        nearest += [below.bit_length() - 1] if below else []
        door = min(nearest, key=lambda each: abs(each - x))
        route += drive(route[-1], (door, y))
        neighbours = [(door, y - 1, under), (door, y + 1, over)]
        neighbours += [(door - 1, y, level), (door + 1, y, level)]
        earlier = [(x, y) for x, y, cells in neighbours if cells << 1 >> x + 1 & 1]
        route.append(min(earlier, key=reached_at))
    return route[::-1]


def drive(start: tuple[int, int], end: tuple[int, int]) -> list[tuple[int, int]]:
    """The cells after `start` on a straight line to `end`."""
    (x, y), (end_x, end_y) = start, end
    dx, dy = (end_x > x) - (end_x < x), (end_y > y) - (end_y < y)
    return [(x + dx * i, y + dy * i) for i in range(1, abs(end_x - x) + abs(end_y - y) + 1)]
