"""The best ratio: 0-1 fractional programming

Item i has a gain `gains[i]`, which is 0 or more, and a cost `costs[i]`, which
is 1 or more. Both are lists of whole numbers. Choose exactly k different items,
where k is from 1 to their number, so that

    (the sum of their gains) / (the sum of their costs)

is as large as it can be. Return that ratio, which may be far above 1, to
within 0.0001 (or 0.01%, if that is more). Leave the lists unchanged.

The check's inputs are small. Dropping Tests, which your function can then
solve, has 1,000 items: too many to try every choice.
"""

from fractions import Fraction
from typing import Any

from nlplab.engine.contest.best_ratio import TOLERANCE, best_ratio
from nlplab.engine.exercises.comparing import misshapen
from nlplab.engine.exercises.dice import Dice
from nlplab.engine.exercises.exercise import Arguments, Exercise, Function, WrongError, call
from nlplab.engine.exercises.findings import Difference
from nlplab.engine.messages import _

SKELETON = '''
def best_ratio(gains, costs, k):
    """The largest sum of gains over sum of costs, for k items."""
    raise NotImplementedError
'''
HINTS = [
    "Ask an easier question first: is there any choice whose ratio is at least x?",
    "Multiply out: gains / costs ≥ x says that the sum of (gain - x * cost) is at least 0. Which k "
    "items make that sum largest?",
    "Sort by gain - x * cost and take the top k. Then halve an interval of x, according to the "
    "sign of their sum; or take their ratio as the next x, until it stops rising.",
]


def generate(dice: Dice) -> Arguments:
    count, top = dice.size(1, 10), dice.pick(9, 30, 1000)
    gains = dice.random.integers(0, top * dice.pick(1, 1, 1, 1000) + 1, count).tolist()
    costs = (top ** dice.random.random(count)).round().astype(int).tolist()
    if dice.pick(False, False, True):
        gains = [gain % (cost + 1) for gain, cost in zip(gains, costs, strict=True)]
    # Only copies tie, so that a greedy version has one result too.
    dice.require(len({*map(Fraction, gains, costs)}) == len({*zip(gains, costs, strict=True)}))
    return {"gains": gains, "costs": costs, "k": dice.size(1, count)}


def run(function: Function, arguments: Arguments) -> tuple[float, Arguments]:
    result = call(function, arguments)
    if wrong_kind := misshapen(result, 0.0):
        raise WrongError(wrong_kind.message)
    return float(result), arguments


def compare(yours: tuple[float, Any], right: tuple[float, Any]) -> Difference | None:
    (found, _arguments), (best, arguments) = yours, right
    if abs(found - best) <= TOLERANCE * max(1, best):
        return None
    gains, costs, k = arguments.values()
    chosen = sorted(_top(gains, costs, best)[:k])
    gain, cost = (" + ".join(str(each[item]) for item in chosen) for each in (gains, costs))
    message = _("The result is {found:.6g}, and should be ({gain}) / ({cost}) = {best:.6g}.")
    return Difference(message.format(found=found, gain=gain, cost=cost, best=best))


def _top(gains: list[int], costs: list[int], guess: float) -> list[int]:
    return sorted(range(len(gains)), key=lambda item: guess * costs[item] - gains[item])


EXERCISE = Exercise(best_ratio, generate, run=run, compare=compare, tries=200)


def _with_slip(slip: str, gains: list[int], costs: list[int], k: int) -> float:
    def ratio(items: list[int]) -> float:
        return sum(gains[item] for item in items) / sum(costs[item] for item in items)

    def worst(guess: float) -> float:
        lower = ratio(_top(gains, costs, guess)[-k:])
        return worst(lower) if lower < guess else guess

    by_ratio = sorted(range(len(gains)), key=lambda item: -gains[item] / costs[item])
    match slip.split():
        case ["greedy"]:
            return ratio(by_ratio[:k])
        case ["growing"]:
            chosen: list[int] = []
            for _place in range(k):
                chosen = max(([*chosen, new] for new in by_ratio if new not in chosen), key=ratio)
            return ratio(chosen)
        case ["mean"]:
            return sum(ratio([item]) for item in by_ratio[:k]) / k
        case ["single"]:
            return ratio(by_ratio[:1])
        case ["worst"]:
            return worst(max(gains))
        case ["dropped"]:
            return best_ratio(gains, costs, len(gains) - k)
        case ["guess", guess]:
            return ratio(_top(gains, costs, float(guess))[:k])
        case ["once"]:
            return ratio(_top(gains, costs, ratio(_top(gains, costs, 0)[:k]))[:k])
        case ["below", ceiling]:
            return min(float(ceiling), best_ratio(gains, costs, k))
    return int(best_ratio(gains, costs, k))


EXERCISE.slips(
    _with_slip,
    {
        "greedy": (
            "You take the items that look best one at a time. "
            "But a large middling item drags a total down further than a tiny bad one does.",
            *("greedy", "growing"),
        ),
        "mean-of-ratios": (
            "You average the items' own ratios. "
            "In a ratio of sums, an item with a large cost has more say than a small one.",
            "mean",
        ),
        "stops-too-soon": (
            "You rank the items for a guess or two, and keep what comes out. "
            "The ranking changes with the guess, and yours was not yet the answer.",
            *("guess 0", "guess 1", "once"),
        ),
        "ceiling-too-low": (
            "Your answer is right up to some value, and never rises above it. "
            "How large can a ratio be with these items?",
            *("below 1", "below 100", "below 1000", "below 10000", "below 100000"),
        ),
        "k-ignored": (
            "This is the ratio of the best item alone, as if you could choose fewer than k. "
            "Items that lower the ratio may have to come too.",
            "single",
        ),
        "k-dropped": (
            "You leave k items out. Here k says how many to keep.",
            "dropped",
        ),
        "worst-ratio": (
            "This is the lowest ratio that k items can have. Which end of your sort do you take?",
            "worst",
        ),
        "whole-numbers-only": (
            "Your answer has lost its fraction. The items are whole numbers, but a ratio is not.",
            "floor",
        ),
    },
)
