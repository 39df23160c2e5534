"""0-1 fractional programming: of all legal choices of items, the one with the best Σa / Σb.

A choice beats the ratio λ exactly when Σ(a − λb) > 0. So give each item the worth a − λb, and
ask the problem for its choice of the greatest worth, F(λ). F falls as λ grows, and the best ratio
is where it crosses zero. Everything is a whole number or a fraction, so nothing is rounded.
"""

from __future__ import annotations

from fractions import Fraction

from nlplab.engine.contest.problem import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    Search = Callable[["Items"], Iterator["Attempt"]]


class Choice:
    def __init__(self, items: list[int], gain: int, cost: int) -> None:
        self.items, self.gain, self.cost = items, gain, cost
        self.ratio = Fraction(gain, cost)

    def worth(self, guess: Fraction) -> Fraction:
        return self.gain - guess * self.cost


class Attempt:
    """One guess, the choice that it got, and what is then known: low ≤ the answer ≤ high."""

    def __init__(
        self, guess: Fraction, choice: Choice | None, low: Fraction, high: Fraction
    ) -> None:
        self.guess, self.choice, self.low, self.high = guess, choice, low, high
        self.worth = choice.worth(guess) if choice else None


class Items:
    """Item i gains a = `gains[i]` and costs b = `costs[i]`. A subclass says what is legal."""

    bonus = 0  # gained by every choice
    size = 0  # of the graph, where there is one: its nodes count from 1
    links: Sequence[tuple[int, int]] = ()
    NODES_ARE_ITEMS = DIRECTED = False
    GREEDY: str  # the tempting rule, in words

    def __init__(self, gains: Sequence[int], costs: Sequence[int]) -> None:
        self.gains, self.costs = gains, costs

    def statement(self) -> str:
        """The problem, in one line of the narrowest screen."""
        raise NotImplementedError

    def best(self, worths: list[int]) -> list[int] | None:
        """The inner optimiser: the legal choice with the greatest total worth."""
        raise NotImplementedError

    def greedy(self) -> list[int] | None:
        raise NotImplementedError

    def by_own_ratio(self) -> list[int]:
        ratios = list(map(Fraction, self.gains, self.costs))
        return sorted(range(len(ratios)), key=ratios.__getitem__, reverse=True)

    def choice(self, items: list[int] | None) -> Choice | None:
        if items is None:
            return None
        gain = self.bonus + sum(map(self.gains.__getitem__, items))
        return Choice(items, gain, sum(map(self.costs.__getitem__, items)))

    def choose(self, guess: Fraction) -> Choice | None:
        p, q = guess.as_integer_ratio()  # a − λb, times q to keep it whole
        return self.choice(
            self.best([a * q - b * p for a, b in zip(self.gains, self.costs, strict=True)])
        )

    def ceiling(self) -> Fraction:
        """No choice does better than the best item would alone, with the whole bonus."""
        pairs = zip(self.gains, self.costs, strict=True)
        return Fraction(max(((max(0, a) + self.bonus) // b + 1 for a, b in pairs), default=1))


def dinkelbach(items: Items) -> Iterator[Attempt]:
    """Guess the ratio of the last choice: Newton's method on F (Dinkelbach 1967)."""
    guess, high = Fraction(0), items.ceiling()
    while (choice := items.choose(guess)) and choice.ratio > guess:
        yield Attempt(guess, choice, choice.ratio, high)
        guess = choice.ratio
    yield Attempt(guess, choice, guess, guess)


def bisection(items: Items) -> Iterator[Attempt]:
    """Halve the interval until it has room for only one ratio.

    Two ratios whose denominators are at most B differ by at least 1 / B².
    """
    low = guess = Fraction(0)
    high, gap = items.ceiling(), Fraction(1, max(1, sum(items.costs)) ** 2)
    while high - low >= gap:
        choice = items.choose(guess)
        if choice and choice.ratio > guess:
            low = guess
        else:
            high = guess
        yield Attempt(guess, choice, low, high)
        guess = (low + high) / 2


SEARCHES: dict[str, Search] = {"dinkelbach": dinkelbach, "bisection": bisection}


def best_found(probes: Iterator[Attempt] | Sequence[Attempt]) -> Choice | None:
    choices = (probe.choice for probe in probes if probe.choice)
    return max(choices, key=lambda choice: choice.ratio, default=None)


def rounded(value: Fraction, decimals: int) -> str:
    """An exact half goes up."""
    whole, part = divmod(int(value * 10**decimals + Fraction(1, 2)), 10**decimals)
    return f"{whole}.{part:0{decimals}d}" if decimals else str(whole)


class RatioProblem(Problem):
    GAIN: str  # the problem's words for a and for b, which `term` translates
    COST: str
    SCALE, DECIMALS = 1, 0  # the judge wants the ratio times SCALE
    MANY_CASES = False
    cases: Sequence[Items]
    search: Search = staticmethod(dinkelbach)

    def format(self, best: Choice | None) -> str:
        return rounded(max(best.ratio, Fraction(0)) * self.SCALE, self.DECIMALS) if best else "0"

    def answer(self) -> str:
        return "\n".join(self.format(best_found(self.search(case))) for case in self.cases)

    def witness(self, case: Items, items: list[int]) -> dict[str, object]:
        return {}

    def explain(self) -> dict[str, object]:
        results = [self._explain(case, list(self.search(case))) for case in self.cases]
        if self.MANY_CASES:
            answers = [result["answer"] for result in results]
            return {"problem": self.NAME, "answer": answers, "cases": results}
        return {"problem": self.NAME, **results[0]}

    def _explain(self, case: Items, probes: list[Attempt]) -> dict[str, object]:
        best = best_found(probes)
        output, items = self.format(best), best.items if best else []
        return {
            "answer": float(output) if self.DECIMALS else int(output),
            "output": output,
            "fraction": best and "{}/{}".format(*best.ratio.as_integer_ratio()),
            "chosen": sorted(item + 1 for item in items),
            **self.witness(case, items),
            "probes": len(probes),
        }

    def is_fair(self) -> bool:
        """On an exact tie, a correct program that uses floating point may round either way."""
        bests = filter(None, (best_found(dinkelbach(case)) for case in self.cases))
        return all((b.ratio * self.SCALE * 10**self.DECIMALS).denominator != 2 for b in bests)
