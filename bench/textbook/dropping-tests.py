import sys

numbers = map(int, sys.stdin.read().split())
while n := next(numbers):
    k = next(numbers)
    right = [next(numbers) for _ in range(n)]
    scores = [(a, next(numbers)) for a in right]
    low, high = 0, 1
    while high - low > 1e-9:
        middle = (low + high) / 2
        worth = sum(sorted([a - middle * b for a, b in scores])[k:])
        low, high = (middle, high) if worth >= 0 else (low, middle)
    print(round(100 * low))
