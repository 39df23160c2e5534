"""Stress tests of any problem: the user's generator makes inputs, and their brute force answers.

Only the generator knows which inputs are legal. So a failure is never cut down: it gives way to
smaller ones that other seeds make.
"""

import time
from collections.abc import Callable, Iterator
from itertools import count

from nlplab.engine.contest.problem import Problem
from nlplab.engine.contest.stress import Program, Trial
from nlplab.engine.errors import InputError
from nlplab.engine.limits import Outcome
from nlplab.engine.messages import _

GENERATOR, BRUTE = _("generator"), _("brute force")
REPEATS = 10  # of each input, on average, at which a generator is doubted


class BrokenToolError(InputError):
    """The generator or the brute force failed, which says nothing of the program under test."""

    def __init__(self, tool: str, seed: int, outcome: Outcome, cause: str = "", text: str = ""):
        super().__init__(_("The {tool} failed on seed {seed}", tool=tool, seed=seed))
        self.outcome, self.cause, self.text = outcome, cause, text


class SeededSearch:
    """With one of our problems as `kind`, its reader and solver check both of the user's tools."""

    def __init__(
        self,
        generate: Callable[[int], Outcome],
        brute: Program | None,
        program: Program,
        kind: type[Problem] | None,
        first_seed: int,
    ) -> None:
        self.generate, self.brute, self.program, self.kind = generate, brute, program, kind
        self.seeds = count(first_seed)
        self.generated = 0
        self.seen = set[int]()

    def trials(self, seconds: float) -> Iterator[Trial]:
        """An empty answer may be right, but counts only once the brute force has given another."""
        waiting, has_answered = list[Trial](), False
        for seed, text in self._new_inputs(seconds):
            if trial := self._try(seed, text):
                waiting.append(trial)
                has_answered |= bool(trial.answer)
            if has_answered:
                yield from waiting
                waiting.clear()
        if waiting:
            raise InputError(_("The {tool} printed nothing, on any input.", tool=BRUTE))
        if not has_answered:
            raise InputError(_("The {tool} made no input that a judge would set.", tool=GENERATOR))

    def smaller_failures(self, failure: Trial, seconds: float) -> Iterator[Trial]:
        for seed, text in self._new_inputs(seconds):
            trial = self._try(seed, text) if _size(text) < _size(failure.text) else None
            if trial and trial.verdict:
                failure = trial
                yield failure

    def doubts(self) -> list[str]:
        """A pass means little if the generator kept making the same inputs."""
        if len(self.seen) == 1 < self.generated:
            return [_("Every seed gave the same input. Does the generator read its argument?")]
        if len(self.seen) * REPEATS > self.generated:
            return []
        message = _(
            "{seeds:,} seeds gave only {inputs:,} inputs. Does the generator read its argument? "
            "srand(time(0)) changes only once a second."
        )
        return [message.format(seeds=self.generated, inputs=len(self.seen))]

    def _new_inputs(self, seconds: float) -> Iterator[tuple[int, str]]:
        deadline = time.monotonic() + seconds
        for seed in self.seeds:
            made = self.generate(seed)
            self.generated += 1
            if made.fault:
                raise BrokenToolError(GENERATOR, seed, made)
            if not made.output.strip():
                raise BrokenToolError(GENERATOR, seed, made, _("it printed nothing"))
            if hash(made.output) not in self.seen:
                self.seen.add(hash(made.output))
                yield seed, made.output
            if time.monotonic() > deadline:
                return

    def _try(self, seed: int, text: str) -> Trial | None:
        problem, answer = None, ""
        if self.kind:
            try:
                problem = self.kind.read(text, _("its output"))
            except InputError as error:
                message = _("The {tool} failed on seed {seed}: {cause}")
                raise InputError(message.format(tool=GENERATOR, seed=seed, cause=error)) from None
            if not problem.is_fair():
                return None
            answer = problem.answer()
        if self.brute:
            solved = self.brute(text)
            if solved.fault:
                raise BrokenToolError(BRUTE, seed, solved, text=text)
            if problem and not problem.accepts(solved.output, answer):
                cause = _(
                    "the answer is {answer}, which it did not print",
                    answer=" ".join(answer.split()),
                )
                raise BrokenToolError(BRUTE, seed, solved, cause, text)
            answer = answer or solved.output.strip()
        return Trial(_("seed {seed}", seed=seed), problem, text, answer, self.program(text), seed)


def _size(text: str) -> tuple[int, int, str]:
    """Fewer words first, then shorter ones, then lower digits."""
    return len(text.split()), len(text), text
