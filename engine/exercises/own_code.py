"""A learner's files: checked in a child process, and then put into the real models in this one."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nlplab.engine.errors import InputError
from nlplab.engine.exercises.catalogue import find_sheet, sheets_answered, sheets_written
from nlplab.engine.exercises.checker import CHECK_SECONDS, CRASHED, Checker, Request, read_answer
from nlplab.engine.exercises.exercise import Function
from nlplab.engine.exercises.findings import Finding
from nlplab.engine.exercises.guard import Guard, guarded_call
from nlplab.engine.exercises.learner import ENDLESS, Learner
from nlplab.engine.messages import N_, _
from nlplab.engine.stand_ins import STAND_INS, Credit, StandIn, blamed
from nlplab.engine.versions import Replaceable, replacing

STUCK = N_("never ends")
STUCK_SECONDS = 3.0  # for a call, if even the check's small inputs took too long


def check_files(paths: Sequence[Path]) -> list[Finding]:
    """A finding for each function that is to stand in, whether or not it passes."""
    findings: dict[str, Finding] = {}
    with Checker() as checker:
        for found in (each for path in dict.fromkeys(paths) for each in _check(checker, path)):
            if found.exercise is None or found.message == CRASHED:
                raise InputError(
                    _("{file} cannot be used. {message}", file=found.file, message=found.message)
                )
            if other := findings.get(found.exercise):
                message = _("{first} and {second} both answer {exercise}.")
                raise InputError(
                    message.format(first=other.file, second=found.file, exercise=found.exercise)
                )
            findings[found.exercise] = found
    return list(findings.values())


def _check(checker: Checker, path: Path) -> Iterator[Finding]:
    source = read_answer(path)
    yield from checker.check(path)
    answered = sheets_answered(source, path)
    for sheet in sheets_written(source):
        if sheet not in answered:
            found = checker.ask(Request(sheet, str(path), source))
            if found.passed or found.mistake:  # or it is a helper that only shares the name
                yield found


def stand_in(exercise: str, path: Path, finding: Finding | None = None) -> StandIn:
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    fault = ""
    if finding and not finding.passed:
        fault = STUCK if ENDLESS in finding.message else finding.mistake or N_("fails its check")
    credit = Credit(find_sheet(exercise).function, path.name, digest)
    return StandIn(exercise, path.absolute(), credit, fault)


@contextmanager
def running(
    stand_ins: Sequence[StandIn], first_use: Callable[[StandIn], object] = lambda _: None
) -> Iterator[list[Learner]]:
    """Within this, each does the work of our function of its name. It gives what they print."""
    paths = dict.fromkeys(each.path for each in stand_ins)
    learners = {path: Learner(str(path), read_answer(path)) for path in paths}
    stuck = {each.path for each in stand_ins if each.fault == STUCK}
    exercises = [find_sheet(each.exercise).load() for each in stand_ins]  # and so the libraries
    names = {
        path: guarded_call(learner, learner.load, STUCK_SECONDS if path in stuck else CHECK_SECONDS)
        for path, learner in learners.items()
    }
    guards: dict[Replaceable[..., Any], Function] = {}
    for each, exercise in zip(stand_ins, exercises, strict=True):
        theirs = names[each.path].get(each.credit.function)
        if not callable(theirs):
            message = _("{name} does not define {function}.")
            raise InputError(message.format(name=each.path.name, function=each.credit.function))
        each.line = _last_line(theirs, each.path)
        if isinstance(ours := exercise.solution, Replaceable):
            seconds = STUCK_SECONDS if each.fault == STUCK else exercise.patience
            guards[ours] = Guard(theirs, ours.usual, learners[each.path], each, seconds, first_use)
    STAND_INS[:] = stand_ins
    _forget_results()
    try:
        with replacing(guards):
            yield list(learners.values())
    except Exception as error:
        raise blamed(error)  # noqa: B904 (it is mostly the same error)
    finally:
        STAND_INS.clear()
        _forget_results()


def _forget_results() -> None:
    """No cache may hand over what the other code made."""
    for name, module in list(sys.modules.items()):
        if name.startswith("nlplab.") and not name.startswith(str(__package__)):
            for value in list(vars(module).values()):
                if hasattr(type(value), "cache_clear"):
                    value.cache_clear()


def _last_line(function: Function, path: Path) -> int:
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code is None or code.co_filename != str(path):
        return 1
    return int(max(line or 1 for _, _, line in code.co_lines()))
