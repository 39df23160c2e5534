import sys
from collections import deque


def main():
    n, m, *rows = sys.stdin.read().split()
    n, m = int(n), int(m)
    grid = "".join(rows)
    start, goal, cells = grid.index("C"), grid.index("D"), n * m

    def land(cell, down):
        while cell != goal:
            if not 0 <= cell + down < cells:
                return -1
            if grid[cell + down] == "#":
                break
            cell += down
        return cell

    flips = {m: [cells] * cells, -m: [cells] * cells}
    queue = deque()
    if (cell := land(start, m)) >= 0:
        flips[m][cell] = 0
        queue.append((cell, m))
    while queue:
        cell, down = queue.popleft()
        so_far = flips[down][cell]
        if cell == goal:
            return so_far
        for side in (-1, 1):
            if 0 <= cell % m + side < m and grid[cell + side] != "#":
                near = land(cell + side, down)
                if near >= 0 and so_far < flips[down][near]:
                    flips[down][near] = so_far
                    queue.appendleft((near, down))
        near = land(cell, -down)
        if near >= 0 and so_far + 1 < flips[-down][near]:
            flips[-down][near] = so_far + 1
            queue.append((near, -down))
    return -1


print(main())
