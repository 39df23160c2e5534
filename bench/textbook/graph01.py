import sys
from collections import deque


def main():
    numbers = map(int, sys.stdin.buffer.read().split())
    n, _, start, goal = (next(numbers) for _ in range(4))
    leaving = [[] for _ in range(n + 1)]
    for u, v, w in zip(numbers, numbers, numbers, strict=True):
        leaving[u].append((v, w))
    distance = [float("inf")] * (n + 1)
    distance[start] = 0
    queue = deque([(start, 0)])
    while queue:
        node, so_far = queue.popleft()
        if node == goal:
            return so_far
        if so_far == distance[node]:
            for near, weight in leaving[node]:
                if so_far + weight < distance[near]:
                    distance[near] = so_far + weight
                    if weight:
                        queue.append((near, so_far + weight))
                    else:
                        queue.appendleft((near, so_far))
    return -1


print(main())
