"""Searches the whole field. With any argument it stops at (0, 0), which it heads for first."""

import sys
from collections import deque


def main(stop_early):
    n, x, y, *rest = map(int, sys.stdin.buffer.read().split())
    side = 1004  # the field, a free lane around it, and a border that is never entered
    bale = bytearray(side * side)
    for i in range(n):
        bale[(rest[2 * i] + 1) * side + rest[2 * i + 1] + 1] = 1
    distance = [-1] * (side * side)
    for i in range(side):
        distance[i] = distance[-1 - i] = distance[i * side] = distance[i * side - 1] = 0
    start, goal = (x + 1) * side + y + 1, side + 1
    distance[start] = 0
    queue = deque([start])
    while queue:
        cell = queue.popleft()
        so_far = distance[cell]
        if stop_early and cell == goal:
            break
        for near in (cell + 1, cell + side, cell - 1, cell - side):
            if distance[near] < 0:
                if bale[near]:
                    distance[near] = so_far + 1
                    queue.append(near)
                else:
                    distance[near] = so_far
                    queue.appendleft(near)
    return distance[goal]


print(main(len(sys.argv) > 1))
