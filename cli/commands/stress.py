"""`nlplab stress`."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Exit, Option, Typer

from nlplab.commands.solve import PROBLEM_LIST
from nlplab.console.options import Json
from nlplab.engine.contest import find_problem, problem_key
from nlplab.engine.destination import Destination, inputs
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _, ngettext, pgettext
from nlplab.engine.wrapping import padded

if TYPE_CHECKING:
    from nlplab.engine.contest.own_generator import SeededSearch
    from nlplab.engine.contest.problem import Problem
    from nlplab.engine.contest.scratch import ScratchProgram
    from nlplab.engine.contest.stress import Program, Trial
    from nlplab.engine.limits import Limits, Outcome

Given = TypeVar("Given")
OWN_OUTPUT_MB = 64  # our problems' answers are short, and another's may be long
TOOL_SECONDS, TOOL_MEMORY_MB = 10, 2048  # at least, for a generator or a brute force
JUDGES_NUMBER = re.compile(r"(?i)(luogu|poj|hdu|uva|cf)?[ -]?[pb]?\d+[a-h]?")


def register(app: Typer) -> None:
    app.command(epilog=PROBLEM_LIST)(stress)


def stress(
    words: Annotated[
        list[str],
        Argument(
            metavar="[PROBLEM] -- PROGRAM",
            help="A problem below, and a command or a .py, .c, .cpp or .java file.",
        ),
    ],
    generator: Annotated[
        str | None,
        Option(metavar="PROGRAM", help="Prints an input, given a seed as its only argument."),
    ] = None,
    brute: Annotated[
        str | None,
        Option(metavar="PROGRAM", help="Prints the right answer. With it, no PROBLEM is needed."),
    ] = None,
    seconds: Annotated[float, Option(help="Search for this long; shrink for as long again.")] = 10,
    timeout: Annotated[float, Option(help="The seconds allowed for one input.")] = 2,
    memory: Annotated[
        int, Option(min=16, max=1 << 20, metavar="MB", help="The memory allowed, stack included.")
    ] = 512,
    tests: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Judge against N.in/N.out or I.N/O.N files instead."),
    ] = None,
    seed: Annotated[int, Option(help="Another gives other inputs. A generator's first.")] = 0,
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

    The program reads standard input or NAME.in, and prints its answer or writes NAME.out. Exit
    status 1 means that it failed.

    \b
    Examples:
      nlplab stress tractor -- solution.cpp
      nlplab stress --generator gen.py --brute slow.py -- solution.cpp
    """
    from nlplab.console import streams
    from nlplab.console.failures import describe_broken_tool, describe_failure, save_failure
    from nlplab.engine.contest.own_generator import BrokenToolError, SeededSearch
    from nlplab.engine.contest.stress import generated_trials, official_trials
    from nlplab.engine.limits import MB, Limits

    kind, command = _problem_and_command(words, generator, brute)
    if tests and generator:
        raise InputError(_("Give --tests or --generator, not both."))
    if not (0 < seconds < 1e6 and 0 < timeout < 1e6):
        raise InputError(_("--seconds and --timeout should be more than 0, and under a million."))
    limits = Limits(timeout, memory * MB, MB if kind else OWN_OUTPUT_MB * MB)
    lenient = Limits(
        max(TOOL_SECONDS, 5 * timeout), max(TOOL_MEMORY_MB, memory) * MB, OWN_OUTPUT_MB * MB
    )
    with _scratch_folder() as scratch:
        program, search = _tidy(_prepare(command, limits, scratch, kind)), None
        if generator is not None:
            generate = _tidy(_prepare([generator], lenient, scratch, kind).generate)
            solve = None if brute is None else _tidy(_prepare([brute], lenient, scratch, kind))
            search = SeededSearch(generate, solve, program, kind, seed)
            trials = search.trials(seconds)
        else:
            assert kind
            trials = (
                official_trials(kind, program, tests)
                if tests
                else generated_trials(kind, program, seconds, seed)
            )
        if save:
            save.check()  # again, now that the programs' files are known to be inputs
        try:
            cases, failed, slowest, failure = _judge(trials, every=tests is not None)
        except BrokenToolError as error:
            raise InputError(describe_broken_tool(error, lenient)) from None
        if failure:
            _announce(failure, cases, failed if tests else None)
            failure = _smallest(failure, program, search, seconds)
    report: dict[str, object] = {
        "problem": kind.NAME if kind else None,
        "passed": not failure,
        "cases": cases,
    }
    if failure is None:
        if tests:
            things = ngettext("{count:,} test", "{count:,} tests", cases)
        else:
            things = ngettext("{count:,} input", "{count:,} inputs", cases)
        message = _("Passed {things}. The slowest took {slowest:.2f} s.")
        text = message.format(things=things, slowest=slowest)
        if search:
            streams.say(*search.doubts())
    else:
        details = save_failure(failure, save)
        report, text = report | details, describe_failure(failure, details, limits)
    streams.print_json(report) if as_json else streams.print_text(text + "\n")
    raise Exit(int(failure is not None))


def _problem_and_command(
    words: list[str], generator: str | None, brute: str | None
) -> tuple["type[Problem] | None", list[str]]:
    if brute is not None and generator is None:
        raise InputError(_("--brute needs --generator, to make inputs that it can solve in time."))
    if brute is not None and not (problem_key(words[0]) and words[1:]):
        return None, words[1:] if words[1:] and _is_judges_number(words[0]) else words
    if generator is None and _is_judges_number(words[0]):
        message = _("{name} is not one of nlplab's problems, so give --generator and --brute.")
        raise InputError(message.format(name=words[0]))
    if generator is not None and not problem_key(words[0]):
        raise InputError(_("--generator needs --brute, or the name of one of nlplab's problems."))
    if len(words) < 2:
        raise InputError(
            _("Name a problem and your program: nlplab stress tractor -- solution.cpp")
        )
    return find_problem(words[0]), words[1:]


def _is_judges_number(word: str) -> bool:
    """Such as P1115 or CF4A, of a problem that is not ours."""
    return bool(JUDGES_NUMBER.fullmatch(word)) and not (problem_key(word) or Path(word).exists())


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """However we are stopped, it is removed, and no program is left running."""
    import signal
    from tempfile import TemporaryDirectory

    from nlplab.engine.limits import adopt_orphans

    adopt_orphans()
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):  # leave by way of the `finally` clauses
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    with TemporaryDirectory(prefix="nlplab-stress-", ignore_cleanup_errors=True) as folder:
        try:
            yield Path(folder)
        finally:
            _status("")


def _prepare(
    words: list[str], limits: "Limits", scratch: Path, kind: "type[Problem] | None"
) -> "ScratchProgram":
    from nlplab.engine.contest.scratch import ScratchProgram
    from nlplab.engine.contest.sources import words_of

    words = words_of(words[0]) if len(words) == 1 else words
    for word in filter(os.path.isfile, words):
        inputs.add(word)
    _status(_("preparing {name!r}", name=Path(words[0]).name[:40]))
    return ScratchProgram(words, limits, scratch, [kind.NAME] if kind else [])


def _tidy(run: "Callable[[Given], Outcome]") -> "Callable[[Given], Outcome]":
    """The same, but ending whatever it has left running."""
    from nlplab.engine.limits import end_orphans

    def tidily(given: Given) -> "Outcome":
        try:
            return run(given)
        finally:
            end_orphans()

    return tidily


def _announce(failure: "Trial", cases: int, failed_tests: int | None) -> None:
    from nlplab.console.streams import say

    assert failure.verdict
    if failed_tests:
        news = _("Failed {failed} of {cases} tests ({name}): {verdict}. {plan}")
    else:
        news = _("Failed input {cases:,} ({name}): {verdict}. {plan}")
    plan = _("Shrinking it…") if failure.problem else _("Looking for a smaller one…")
    name, verdict = failure.name, _(failure.verdict)
    say(news.format(failed=failed_tests, cases=cases, name=name, verdict=verdict, plan=plan))


def _smallest(
    failure: "Trial", program: "Program", search: "SeededSearch | None", seconds: float
) -> "Trial":
    from nlplab.console.streams import say
    from nlplab.engine.contest.stress import shrink

    smaller: Iterable[Trial] = ()
    if failure.problem is None and search:
        smaller = search.smaller_failures(failure, seconds)
    # If a test's own answer is not ours, a smaller input would be judged by another rule.
    elif failure.problem and failure.problem.accepts(failure.answer, failure.problem.answer()):
        smaller = shrink(failure, program, max(seconds, 10))
    try:
        for each in smaller:
            failure = each
            _status(_("down to {count:,} bytes", count=len(failure.text)))
    except InputError as error:  # the failure in hand stands, whatever broke on another input
        say(_("{cause}, so the search ends here.", cause=str(error).rstrip(".。")))
    return failure


def _judge(trials: Iterator["Trial"], every: bool) -> tuple[int, int, float, "Trial | None"]:
    """How many ran and failed, the longest time, and the smallest failure."""
    from nlplab.console.streams import say

    cases, slowest, failures = 0, 0.0, []
    for trial in trials:
        cases, slowest = cases + 1, max(slowest, trial.outcome.seconds)
        if every:
            verdict = _(trial.verdict) if trial.verdict else pgettext("test", "ok")
            say(f"{padded(trial.name, 16)} {trial.outcome.seconds:5.2f} s  {verdict}")
        else:
            message = _("{cases:,} inputs, now {count:,} bytes ({name})")
            _status(message.format(cases=cases, count=len(trial.text), name=trial.name))
        if trial.verdict:
            failures.append(trial)
            if not every:
                break
    _status("")
    return cases, len(failures), slowest, min(failures, key=lambda t: len(t.text), default=None)


def _status(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{padded(text, 60)}\r", end="", file=sys.stderr, flush=True)
