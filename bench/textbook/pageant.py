import sys
from collections import deque


def main():
    n, m, *grid = sys.stdin.read().split()
    n, m = int(n), int(m)
    cells = [(y, x) for y in range(n) for x in range(m)]
    tables = []
    for first in cells:
        if grid[first[0]][first[1]] == "X" and all(table[first] for table in tables):
            distance, queue = {first: 0}, deque([first])
            while queue:
                y, x = queue.popleft()
                for a, b in ((y + 1, x), (y - 1, x), (y, x + 1), (y, x - 1)):
                    if 0 <= a < n and 0 <= b < m and (a, b) not in distance:
                        bare = grid[a][b] == "."
                        distance[a, b] = distance[y, x] + bare
                        (queue.append if bare else queue.appendleft)((a, b))
            tables.append(distance)
    return min(sum(t[y, x] for t in tables) - 2 * (grid[y][x] == ".") for y, x in cells)


print(main())
