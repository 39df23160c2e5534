"""The form of an exercise. docs/exercises.md shows how to write one."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from nlplab.engine.exercises.comparing import difference
from nlplab.engine.exercises.dice import Dice, Recipe, UnfairError
from nlplab.engine.exercises.findings import Difference
from nlplab.engine.versions import Replaceable

Array = NDArray[np.float64]
Function = Callable[..., Any]
Arguments = dict[str, Any]  # by name, in the function's order
F = TypeVar("F", bound=Function)
PATIENCE = 15.0  # seconds of CPU time, for one call in a real model


class WrongError(Exception):
    """For `run` to raise: the result is of no use, for the reason given."""


def call(function: Function, arguments: Arguments) -> Any:
    """By position, so that learners may name their parameters as they like."""
    result = function(*arguments.values())
    return list(result) if isinstance(result, Iterator) else result


@dataclass(frozen=True)
class Mistake:
    name: str
    explanation: str  # two sentences, which do not give the answer away
    function: Function


@dataclass(frozen=True)
class Case:
    recipe: Recipe
    arguments: Arguments


@dataclass(frozen=True)
class Exercise:
    """Where several results are right, `run` reduces them to what they must have in common: an
    oracle's moves to their tree, or many random draws to their frequencies."""

    solution: Function
    generate: Callable[[Dice], Arguments]
    ready_made: tuple[str, ...] = ()  # names of library functions that would do the whole job
    run: Callable[[Function, Arguments], Any] = call
    compare: Callable[[Any, Any], Difference | None] = difference  # yours, then the right one
    tries: int = 80
    patience: float = PATIENCE  # more for a function that is given a whole corpus or search
    mistakes: list[Mistake] = field(default_factory=list)

    @property
    def plain(self) -> Function:
        """The solution as it is written: calling a `Replaceable` may run a faster version."""
        return self.solution.plain if isinstance(self.solution, Replaceable) else self.solution

    def mistake(self, name: str, explanation: str = "") -> Callable[[F], F]:
        """Register a wrong version. Another way to make the same mistake needs only the name."""

        def register(function: F) -> F:
            known = (each.explanation for each in self.mistakes if each.name == name)
            self.mistakes.append(Mistake(name, explanation or next(known), function))
            return function

        return register

    def mistakes_named(self, name: str, explanation: str, *versions: Function) -> None:
        """Register all the ways to make one mistake."""
        self.mistakes.extend(Mistake(name, explanation, version) for version in versions)

    def slips(self, version: Function, mistakes: Mapping[str, tuple[str, ...]]) -> None:
        """Register many. Each name has its explanation, and then its ways to be made: for each
        of those, `version(way, ...)` is a wrong version."""
        for name, (explanation, *ways) in mistakes.items():
            self.mistakes_named(name, explanation, *(partial(version, way) for way in ways))

    def case(self, recipe: Recipe) -> Case | None:
        dice = Dice(recipe)
        with suppress(UnfairError):
            arguments = self.generate(dice)
            return Case(dice.recipe, arguments)
        return None

    def cases(self) -> Iterator[Case]:
        """The same every time. They grow over the first half, and then may have any size."""
        for number in range(self.tries):
            scale = min(1.0, 0.2 + 1.6 * number / self.tries)
            seeds = range(1000 * number, 1000 * (number + 1))
            yield next(filter(None, (self.case(Recipe(seed, scale)) for seed in seeds)))
