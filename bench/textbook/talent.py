import sys


def reaches(cows, needed, thousandths):
    best = [0] + [-(10**18)] * needed
    for weight, talent in cows:
        worth = 1000 * talent - thousandths * weight
        best[needed] = max(best[needed], max(best[max(0, needed - weight) :]) + worth)
        for have in range(needed - weight - 1, -1, -1):
            if best[have] + worth > best[have + weight]:
                best[have + weight] = best[have] + worth
    return best[needed] >= 0


_, needed, *rest = map(int, sys.stdin.read().split())
cows = list(zip(rest[::2], rest[1::2], strict=True))
low, high = 0, 1_000_001
while high - low > 1:
    middle = (low + high) // 2
    low, high = (middle, high) if reaches(cows, needed, middle) else (low, middle)
print(low)
