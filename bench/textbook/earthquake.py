import sys


def cheapest_tree(n, roads, guess):
    leader, total = list(range(n + 1)), 0

    def find(node):
        while leader[node] != node:
            leader[node] = node = leader[leader[node]]
        return node

    for u, v, cost, time in sorted(roads, key=lambda road: road[2] + guess * road[3]):
        if (u := find(u)) != (v := find(v)):
            leader[u], total, n = v, total + cost + guess * time, n - 1
            if n == 1:
                return total


n, _, fee, *rest = map(int, sys.stdin.read().split())
roads = list(zip(rest[::4], rest[1::4], rest[2::4], rest[3::4], strict=True))
low, high = 0, fee
for _ in range(60):
    middle = (low + high) / 2
    low, high = (middle, high) if cheapest_tree(n, roads, middle) <= fee else (low, middle)
print(f"{low:.4f}")
