"""Looking for an input on which a program fails, and then for the smallest one."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from random import Random

from nlplab.engine.contest import term
from nlplab.engine.contest.problem import Problem
from nlplab.engine.errors import InputError
from nlplab.engine.files import read_text, reason
from nlplab.engine.limits import Outcome, Verdict
from nlplab.engine.messages import _
from nlplab.engine.shrinking import ever_smaller

Program = Callable[[str], Outcome]


@dataclass(frozen=True)
class Trial:
    name: str  # a shape, a test file or a seed
    problem: Problem | None  # None if it is not one of ours
    text: str
    answer: str
    outcome: Outcome
    seed: int | None = None  # from which the user's generator makes it

    @property
    def verdict(self) -> Verdict | None:
        right = (self.problem or Problem()).accepts(self.outcome.output, self.answer)
        return self.outcome.fault or (None if right else Verdict.WRONG)


def _try(program: Program, name: str, problem: Problem) -> Trial:
    text = problem.text()
    return Trial(name, problem, text, problem.answer(), program(text))


def generated_trials(
    kind: type[Problem], program: Program, seconds: float, seed: int
) -> Iterator[Trial]:
    """Each shape in turn. Sizes follow the clock, so a slow program meets the limits too."""
    random, began = Random(seed), time.monotonic()
    for number in count():
        spent = (time.monotonic() - began) / seconds
        if number and spent >= 1:
            return
        scale = random.random() * 0.15 if spent < 0.3 else min(1, (spent - 0.2) * 2)
        shape = kind.SHAPES[number % len(kind.SHAPES)]
        while not (problem := kind.generate(random, shape, scale * bool(number))).is_fair():
            pass
        yield _try(program, term(shape), problem)


def shrink(failure: Trial, program: Program, seconds: float) -> Iterator[Trial]:
    """Ever smaller legal inputs with the same verdict, until none is left or time is up."""
    tried = {hash(failure.text)}

    def fails_alike(candidate: Problem) -> Trial | None:
        if hash(text := candidate.text()) in tried or not _is_legal(candidate, text):
            return None
        tried.add(hash(text))
        trial = _try(program, failure.name, candidate)
        return trial if trial.verdict == failure.verdict else None

    def smaller(trial: Trial) -> Iterable[Problem]:
        return trial.problem.smaller() if trial.problem else ()

    return ever_smaller(failure, smaller, fails_alike, seconds)


def _is_legal(problem: Problem, text: str) -> bool:
    try:
        return problem.read(text, "").is_fair()
    except InputError:
        return False


def official_trials(kind: type[Problem], program: Program, folder: Path) -> Iterator[Trial]:
    for given, wanted in _test_files(folder):
        text = read_text(given, limit=kind.MAX_BYTES)
        problem, answer = kind.read(text, str(given)), read_text(wanted, limit=kind.MAX_BYTES)
        yield Trial(given.name, problem, text, answer.strip(), program(text))


def _test_files(folder: Path) -> list[tuple[Path, Path]]:
    """N.in with N.out or N.ans, and I.N with O.N, in the order of their numbers."""
    try:
        files = {path.name.lower(): path for path in folder.iterdir()}
    except OSError as error:
        raise InputError(
            _("Cannot read {path}: {reason}.", path=folder, reason=reason(error))
        ) from None
    pairs = []
    for name in sorted(files, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(12), name)):
        stem = name.removesuffix(".in")
        partners = [f"{stem}.out", f"{stem}.ans"] if stem != name else []
        if name.startswith("i."):
            partners.append(f"o{name[1:]}")
        if partners:
            if not (found := [files[each] for each in partners if each in files]):
                raise InputError(_("{file} has no answer file beside it.", file=files[name]))
            pairs.append((files[name], found[0]))
    if not pairs:
        message = _("{folder} holds no tests. They are named 1.in and 1.out, or I.1 and O.1.")
        raise InputError(message.format(folder=folder))
    return pairs
