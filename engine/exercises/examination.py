"""One check: try many inputs, shrink a failure, and see whether it is a mistake that we know."""

import inspect
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nlplab.engine.exercises.comparing import has_nan, identical, shown
from nlplab.engine.exercises.dice import Recipe
from nlplab.engine.exercises.exercise import (
    Arguments,
    Case,
    Exercise,
    Function,
    Mistake,
    WrongError,
)
from nlplab.engine.exercises.findings import Difference, Finding
from nlplab.engine.exercises.learner import Learner, ReadsInputError, is_out_of_memory
from nlplab.engine.messages import _, join_sentences
from nlplab.engine.shrinking import ever_smaller

WATCHED = 12  # the first inputs, on which every call is looked at: that is slow
SHRINKING_SECONDS = 0.25
LOADING_PATIENCE = 5  # a file's imports may take so many times as long as one call
ON_LOADING = _('That is as the file loads: put your own tests under `if __name__ == "__main__":`.')


@dataclass(frozen=True)
class Outcome:
    result: Any = None
    error: BaseException | None = None
    changed: str | None = None  # an argument that is no longer what it was


@dataclass(frozen=True)
class Failure:
    case: Case
    outcome: Outcome
    difference: Difference
    kind: str  # a smaller input must fail in the same way


@dataclass
class Examination:
    """`timed(patience)` goes round the learner's code, and ends the process if that does not."""

    name: str
    exercise: Exercise
    learner: Learner
    timed: Callable[[float], AbstractContextManager[object]]
    current: Case | None = None

    def finding(self, message: str, line: int | None = None, passed: bool = False) -> Finding:
        given = self.current.arguments if self.current else {}
        if line:
            message = _("Line {line}: {message}", line=line, message=message)
        return Finding(
            self.learner.path,
            self.name,
            passed,
            message,
            line=line,
            given={name: shown(value) for name, value in given.items()},
            printed=self.learner.printed,
        )

    def examine(self, explain: bool = True) -> Finding:
        """Without `explain`, the first failure is neither shrunk nor named."""
        try:
            with self.timed(LOADING_PATIENCE):
                function = self._function_in(self.learner.load())
        except WrongError as error:
            return self.finding(str(error))
        except (AssertionError, ReadsInputError, SystemExit) as error:
            message, line = self.learner.explain(error)
            return self.finding(join_sentences(message, ON_LOADING), line)
        except BaseException as error:
            return self.finding(*self.learner.explain(error))
        tried: list[tuple[Case, Outcome]] = []
        failures = []
        for number, case in enumerate(self.exercise.cases()):
            with self._watching(number):
                outcome = self.attempt(function, case)
            if outcome.error and is_out_of_memory(outcome.error):
                traceback.clear_frames(outcome.error.__traceback__)
                return self.finding(*self.learner.explain(outcome.error))
            if isinstance(outcome.error, NotImplementedError) and not tried:
                self.current = None
                return self.finding(*self.learner.explain(outcome.error))
            if self.learner.borrowed:
                self.current = None
                return self.finding(*self.learner.borrowed)
            tried.append((case, outcome))
            if failure := self.judge(case, outcome):
                failures.append(failure)
                if not explain:
                    return self.finding(failure.difference.message)
        if failures:
            return self._explained(function, failures[0], tried)
        self.current, self.learner.printed = None, ""
        message = _("Right on all {count} inputs.", count=len(tried))
        if line := self.learner.printed_at:
            message = _(
                "{message} Line {line} prints, which it need not.", message=message, line=line
            )
        return self.finding(message, passed=True)

    def _watching(self, number: int) -> AbstractContextManager[None]:
        if number >= WATCHED:
            return nullcontext()
        return self.learner.noting_calls(self.exercise.ready_made, self.exercise.plain)

    def _function_in(self, names: dict[str, Any]) -> Function:
        solution = self.exercise.plain
        arguments = list(inspect.signature(solution).parameters)
        wanted = f"{solution.__name__}({', '.join(arguments)})"
        function: Function | None = names.get(solution.__name__)
        if not callable(function):
            raise WrongError(_("The file should define {wanted}.", wanted=wanted))
        if inspect.isfunction(function):
            try:
                inspect.signature(function).bind(*arguments)
            except TypeError:
                raise WrongError(_("The function should be {wanted}.", wanted=wanted)) from None
        return function

    def attempt(
        self, function: Function, case: Case, arguments: Arguments | None = None
    ) -> Outcome:
        self.current, arguments = case, arguments or deepcopy(case.arguments)
        _seed_everything(case.recipe.seed)
        try:
            with self.timed(1):
                result = self.exercise.run(function, arguments)
        except BaseException as error:
            return Outcome(error=error)
        return Outcome(result, changed=_changed(arguments, case))

    def judge(self, case: Case, outcome: Outcome) -> Failure | None:
        if isinstance(outcome.error, WrongError):
            return Failure(case, outcome, Difference(str(outcome.error)), "useless")
        if outcome.error:
            message, line = self.learner.explain(outcome.error)
            message = (
                message if line else _("Its result cannot be used. {message}", message=message)
            )
            return Failure(case, outcome, Difference(message), f"{type(outcome.error)} {line}")
        right = self.attempt(self.exercise.plain, case)
        if right.error:
            raise right.error
        if difference := self.exercise.compare(outcome.result, right.result):
            return Failure(case, outcome, difference, "nan" if has_nan(outcome.result) else "wrong")
        if outcome.changed:
            message = _(
                "It changes its argument {name}, which its caller still needs.",
                name=outcome.changed,
            )
            return Failure(case, outcome, Difference(message), "changed")
        return None

    def _explained(
        self, function: Function, failure: Failure, tried: list[tuple[Case, Outcome]]
    ) -> Finding:
        failure = [failure, *self._shrunk(function, failure)][-1]
        mistake = self.mistake_behind([(failure.case, failure.outcome), *tried])
        self.learner.printed = ""
        line = self._line_to_blame(function, failure)
        found = self.finding(failure.difference.message, line)
        found = replace(found, picture=failure.difference.picture)
        if not mistake:
            return found
        return replace(found, mistake=mistake.name, explanation=_(mistake.explanation))

    def _shrunk(self, function: Function, failure: Failure) -> Iterator[Failure]:
        def fails_alike(recipe: Recipe) -> Failure | None:
            case = self.exercise.case(recipe)
            found = self.judge(case, self.attempt(function, case)) if case else None
            return found if found and found.kind == failure.kind else None

        return ever_smaller(
            failure, lambda each: each.case.recipe.smaller(), fails_alike, SHRINKING_SECONDS
        )

    def mistake_behind(self, tried: list[tuple[Case, Outcome]]) -> Mistake | None:
        """The wrong version that does just what the learner's does, on every input."""

        def alike(yours: Outcome, known: Outcome) -> bool:
            if isinstance(yours.error, WrongError) and isinstance(known.error, WrongError):
                return yours.error.args == known.error.args
            if isinstance(yours.error, ArithmeticError) and has_nan(known.result):
                return True  # Python's own floats raise where an array's become NaN
            if yours.error or known.error:
                return type(yours.error) is type(known.error)
            return not self.exercise.compare(yours.result, known.result)

        for mistake in self.exercise.mistakes:
            if all(alike(yours, self.attempt(mistake.function, case)) for case, yours in tried):
                return mistake
        return None

    def _line_to_blame(self, function: Function, failure: Failure) -> int | None:
        """This runs the input once more, which also leaves what it prints with the learner."""
        case, arguments = failure.case, deepcopy(failure.case.arguments)

        def again() -> None:
            self.attempt(function, case, arguments)

        if failure.kind == "changed":
            return self.learner.first_line(again, lambda _: bool(_changed(arguments, case)))
        if failure.kind == "nan":
            return self.learner.first_line(again, has_nan)
        if failure.kind == "wrong" and not failure.difference.picture:  # a wrong shape or type
            return self.learner.first_line(again, lambda _: False)
        again()
        return self.learner.explain(failure.outcome.error)[1] if failure.outcome.error else None


def _changed(arguments: Arguments, case: Case) -> str | None:
    before = case.arguments.items()
    return next((name for name, value in before if not identical(arguments[name], value)), None)


def _seed_everything(seed: int) -> None:
    """A verdict must not change from one check to the next, whichever generator an answer uses."""
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)
