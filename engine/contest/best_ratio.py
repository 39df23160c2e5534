"""The best ratio of k items, as a contest answer has it. `ratio.py` is for any kind of choice."""

from fractions import Fraction

from nlplab.engine.versions import Replaceable

TOLERANCE = 1.01e-4  # how far off a function that stands in for it may be


@Replaceable
def best_ratio(gains: list[int], costs: list[int], k: int) -> float:
    """Dinkelbach's method: choose the items that beat a guess by most, and guess their ratio."""
    guess = Fraction(0)
    while True:
        worths = [gain - guess * cost for gain, cost in zip(gains, costs, strict=True)]
        chosen = sorted(range(len(worths)), key=worths.__getitem__, reverse=True)[:k]
        ratio = Fraction(sum(gains[item] for item in chosen), sum(costs[item] for item in chosen))
        if ratio <= guess:
            return float(guess)
        guess = ratio
