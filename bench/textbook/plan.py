import sys

n, m, *rest = map(int, sys.stdin.read().split())
output, pollution, keep = rest[:n], rest[n : 2 * n], n - m
near = [[] for _ in range(n)]
for u, v in zip(rest[2 * n :: 2], rest[2 * n + 1 :: 2], strict=True):
    near[u - 1].append(v - 1)
    near[v - 1].append(u - 1)


def knapsack(node, parent, guess, found):
    best = [0, output[node] - guess * pollution[node]]
    for child in near[node]:
        if child != parent:
            below = knapsack(child, node, guess, found)
            merged = best + [-1e18] * min(len(below) - 1, keep + 1 - len(best))
            for i in range(1, len(best)):
                for j in range(1, min(len(below), len(merged) - i)):
                    merged[i + j] = max(merged[i + j], best[i] + below[j])
            best = merged
    found += best[keep:]
    return best


low, high = 0, 10_000
while high - low > 1e-7:
    middle, found = (low + high) / 2, []
    knapsack(0, -1, middle, found)
    low, high = (middle, high) if max(found) >= 0 else (low, middle)
print(f"{low:.1f}")
