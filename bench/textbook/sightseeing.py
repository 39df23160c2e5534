import sys
from collections import deque


def has_positive_cycle(leaving, guess):
    n = len(leaving)
    reach, length, queued, queue = [0] * n, [0] * n, [True] * n, deque(range(n))
    while queue:
        node = queue.popleft()
        queued[node] = False
        for near, fun, time in leaving[node]:
            if (longer := reach[node] + fun - guess * time) > reach[near]:
                reach[near], length[near] = longer, length[node] + 1
                if length[near] >= n:
                    return True
                if not queued[near]:
                    queued[near] = True
                    queue.append(near)
    return False


n, _, *rest = map(int, sys.stdin.read().split())
leaving = [[] for _ in range(n)]
for u, v, time in zip(rest[n::3], rest[n + 1 :: 3], rest[n + 2 :: 3], strict=True):
    leaving[u - 1].append((v - 1, rest[v - 1], time))
low, high = 0, 1001
while high - low > 1e-6:
    middle = (low + high) / 2
    low, high = (middle, high) if has_positive_cycle(leaving, middle) else (low, middle)
print(f"{low:.2f}" if low else 0)
