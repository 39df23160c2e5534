"""What `nlplab stress` says of a failure, the program's or one of its tools'."""

import os
import shlex
import signal
from itertools import count
from pathlib import Path

from nlplab.console.streams import say
from nlplab.engine.contest.own_generator import BrokenToolError
from nlplab.engine.contest.stress import Trial
from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError
from nlplab.engine.limits import MB, Limits, Outcome, Verdict
from nlplab.tui.render.text import visible

SHOWN_LINES, SHOWN_WIDTH = 30, 200
TRACEBACK_HEADING = "Traceback (most recent call last):\n"


def save_failure(failure: Trial, save: Destination | None) -> dict[str, object]:
    """Returns what there is to report."""
    name = failure.problem.NAME if failure.problem else "stress"
    free = (Path(f"{name}-failure-{n}.txt" if n > 1 else f"{name}-failure.txt") for n in count(1))
    save = save or Destination(next(each for each in free if not os.path.lexists(each)))
    details: dict[str, object] = {
        "verdict": failure.verdict,
        "input": failure.text,
        "expected": failure.answer,
        "output": failure.outcome.output[:10_000],
    }
    if failure.seed is not None:
        details["seed"] = failure.seed
    try:
        save.write_text(failure.text)
    except InputError as error:
        say(str(error))
        return details
    details["file"] = str(save)
    if failure.problem:
        details["animate"] = shlex.join(["nlplab", "solve", name, str(save), "--animate"])
    return details


def describe_failure(failure: Trial, details: dict[str, object], limits: Limits) -> str:
    outcome = failure.outcome
    origin = "" if failure.seed is None else f", from seed {failure.seed}"
    headline = _fault(outcome, limits)
    parts = [f"{headline[0].upper()}{headline[1:]} on this input{origin}:"]
    parts += [_excerpt(failure.text), ""]
    for label, text in (("Expected:", failure.answer), ("Yours:", outcome.output)):
        several = "\n" in text.strip()
        parts.append(f"{label}\n{_excerpt(text)}" if several else f"{label:<10}{_excerpt(text)}")
    parts += _complaint(outcome)
    if "animate" in details:
        parts += ["", f"Saved as {details['file']}. To watch it:", f"  {details['animate']}"]
    elif "file" in details:
        parts += ["", f"Saved as {details['file']}."]
    return visible("\n".join(parts), keep_lines=True)


def describe_broken_tool(error: BrokenToolError, limits: Limits) -> str:
    parts = [f"{error}: {error.cause or _fault(error.outcome, limits)}."]
    if error.text:
        parts += ["", "Its input was:", _excerpt(error.text)]
    return "\n".join(parts + _complaint(error.outcome))


def _fault(outcome: Outcome, limits: Limits) -> str:
    killer = signal.strsignal(-outcome.status) if -signal.NSIG < outcome.status < 0 else None
    causes: dict[Verdict | None, str] = {
        Verdict.CRASH: killer or f"exit status {outcome.status}",
        Verdict.SLOW: f"over {limits.seconds:g} s",
        Verdict.MEMORY: f"over {limits.memory // MB:,} MB",
        Verdict.FLOOD: f"over {limits.output // MB} MB",
    }
    return f"{outcome.fault} ({causes[outcome.fault]})" if outcome.fault else Verdict.WRONG


def _complaint(outcome: Outcome) -> list[str]:
    if not outcome.errors.strip():
        return []
    errors = outcome.errors.replace(TRACEBACK_HEADING, "")  # which would look like our own crash
    return ["", "Its standard error ended:", _excerpt(errors)]


def _excerpt(text: str) -> str:
    lines = text.strip().splitlines() or ["(nothing)"]
    shown = [
        line if len(line) <= SHOWN_WIDTH else f"{line[:SHOWN_WIDTH]}…"
        for line in lines[:SHOWN_LINES]
    ]
    more = len(lines) - len(shown)
    return "\n".join([*shown, f"… and {more:,} more lines"] if more > 0 else shown)
