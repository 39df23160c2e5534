"""`nlplab stress`."""

import os
import sys
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from nlplab.commands.solve import PROBLEM_LIST, ProblemName
from nlplab.console.options import Json
from nlplab.engine.contest import find_problem
from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError, counted

if TYPE_CHECKING:
    from nlplab.engine.contest.stress import Program, Trial
    from nlplab.engine.limits import Limits

SHOWN_LINES, SHOWN_WIDTH = 30, 200


def register(app: Typer) -> None:
    app.command(epilog=PROBLEM_LIST)(stress)


def stress(
    problem: ProblemName,
    command: Annotated[list[str], Argument(metavar="-- COMMAND...", help="Your program.")],
    seconds: Annotated[float, Option(help="Search for this long; shrink for as long again.")] = 10,
    timeout: Annotated[float, Option(help="The seconds allowed for one input.")] = 2,
    memory: Annotated[
        int, Option(min=16, max=1 << 20, metavar="MB", help="The memory allowed, stack included.")
    ] = 512,
    tests: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Judge against N.in/N.out or I.N/O.N files instead."),
    ] = None,
    seed: Annotated[int, Option(help="Another seed gives other inputs.")] = 0,
    save: Annotated[
        Destination | None,
        Option(
            metavar="FILE",
            parser=Destination.named,
            help="Default: PROBLEM-failure.txt, or a free name.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Find a small input on which your program is wrong, crashes, or is too slow or too large.

    The program reads standard input and prints its answer. Exit status 1 means that it failed.

    Example: nlplab stress tractor -- python3 solution.py
    """
    from nlplab.console import streams
    from nlplab.engine.contest.stress import generated_trials, official_trials, shrink
    from nlplab.engine.limits import MB, Limits

    kind = find_problem(problem)
    if not (0 < seconds < 1e6 and 0 < timeout < 1e6):
        raise InputError("--seconds and --timeout should be more than 0, and under a million.")
    limits = Limits(timeout, memory * MB)
    program = _program(command, limits)
    if tests:
        trials = official_trials(kind, program, tests)
    else:
        trials = generated_trials(kind, program, seconds, seed)
    cases, failed, slowest, failure = _judge(trials, every=tests is not None)
    report: dict[str, object] = {"problem": kind.NAME, "passed": not failure, "cases": cases}
    if failure is None:
        things = counted(cases, "test" if tests else "input")
        text = f"Passed {things}. The slowest took {slowest:.2f} s."
    else:
        where = f"{failed} of {cases} tests" if tests else f"input {cases:,}"
        streams.say(f"Failed {where} ({failure.name}): {failure.verdict}. Shrinking it…")
        # If the test's own answer is not ours, a smaller input would be judged by another rule.
        if failure.problem.accepts(failure.answer, failure.problem.answer()):
            for smaller in shrink(failure, program, max(seconds, 10)):
                failure = smaller
                _status(f"shrunk to {len(failure.text):,} bytes")
        _status("")
        details = _details(failure, save)
        report, text = report | details, _describe(failure, details, limits)
    streams.print_json(report) if as_json else streams.print_text(text + "\n")
    raise Exit(int(failure is not None))


def _program(command: list[str], limits: "Limits") -> "Program":
    import signal

    from nlplab.engine.limits import Outcome, adopt_orphans, end_orphans, run_limited

    def run(text: str) -> Outcome:
        try:
            return run_limited(command, text, limits)
        finally:
            end_orphans()

    adopt_orphans()
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):  # leave by way of the `finally` clauses
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    return run


def _judge(trials: Iterator["Trial"], every: bool) -> tuple[int, int, float, "Trial | None"]:
    """How many ran and failed, the longest time, and the smallest failure."""
    from nlplab.console.streams import say

    cases, slowest, failures = 0, 0.0, []
    for trial in trials:
        cases, slowest = cases + 1, max(slowest, trial.outcome.seconds)
        if every:
            say(f"{trial.name:<16} {trial.outcome.seconds:5.2f} s  {trial.verdict or 'ok'}")
        else:
            _status(f"{cases:,} inputs, now {len(trial.text):,} bytes ({trial.name})")
        if trial.verdict:
            failures.append(trial)
            if not every:
                break
    _status("")
    return cases, len(failures), slowest, min(failures, key=lambda t: len(t.text), default=None)


def _status(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text:<60}\r", end="", file=sys.stderr, flush=True)


def _details(failure: "Trial", save: Destination | None) -> dict[str, object]:
    """What to report, once the input is saved."""
    import shlex

    from nlplab.console.streams import say

    name = failure.problem.NAME
    free = (Path(f"{name}-failure-{n}.txt" if n > 1 else f"{name}-failure.txt") for n in count(1))
    save = save or Destination(next(each for each in free if not os.path.lexists(each)))
    details: dict[str, object] = {
        "verdict": failure.verdict,
        "input": failure.text,
        "expected": failure.answer,
        "output": failure.outcome.output[:10_000],
    }
    try:
        save.write_text(failure.text)
    except InputError as error:
        say(str(error))
        return details
    watch = shlex.join(["nlplab", "solve", name, str(save), "--animate"])
    return details | {"file": str(save), "animate": watch}


def _describe(failure: "Trial", details: dict[str, object], limits: "Limits") -> str:
    import signal

    from nlplab.engine.limits import MB, Verdict
    from nlplab.tui.render.text import visible

    outcome = failure.outcome
    killer = signal.strsignal(-outcome.status) if -signal.NSIG < outcome.status < 0 else None
    headline = {
        Verdict.CRASH: f"Crash ({killer or f'exit status {outcome.status}'})",
        Verdict.SLOW: f"Time-out (over {limits.seconds:g} s)",
        Verdict.MEMORY: f"Out of memory (over {limits.memory // MB:,} MB)",
        Verdict.FLOOD: f"Flood of output (over {limits.output // MB} MB)",
        None: "Wrong answer",
    }.get(outcome.fault)
    parts = [f"{headline} on this input:", _excerpt(failure.text), ""]
    for label, text in (("Expected:", failure.answer), ("Yours:", outcome.output)):
        several = "\n" in text.strip()
        parts.append(f"{label}\n{_excerpt(text)}" if several else f"{label:<10}{_excerpt(text)}")
    if outcome.errors.strip():
        parts += ["", "Its standard error ended:", _excerpt(outcome.errors)]
    if "file" in details:
        parts += ["", f"Saved as {details['file']}. To watch it:", f"  {details['animate']}"]
    return visible("\n".join(parts), keep_lines=True)


def _excerpt(text: str) -> str:
    lines = text.strip().splitlines() or ["(nothing)"]
    shown = [
        line if len(line) <= SHOWN_WIDTH else f"{line[:SHOWN_WIDTH]}…"
        for line in lines[:SHOWN_LINES]
    ]
    more = len(lines) - len(shown)
    return "\n".join([*shown, f"… and {more:,} more lines"] if more > 0 else shown)
