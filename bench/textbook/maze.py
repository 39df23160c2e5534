import sys
from collections import deque


def main():
    rows = sys.stdin.read().split()
    width = len(rows[0]) + 1
    grid = " " * width + " ".join(rows) + " " * (width + 1)
    distance = [0 if letter == " " else -1 for letter in grid]
    start, goal = grid.index("S"), grid.index("G")
    distance[start] = 0
    queue = deque([start])
    while True:
        cell = queue.popleft()
        so_far = distance[cell]
        if cell == goal:
            return so_far
        for near in (cell + 1, cell + width, cell - 1, cell - width):
            if distance[near] < 0:
                if grid[near] == "#":
                    distance[near] = so_far + 1
                    queue.append(near)
                else:
                    distance[near] = so_far
                    queue.appendleft(near)


print(main())
