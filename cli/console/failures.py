"""What `nlplab stress` says of a failure, the program's or one of its tools'."""

import os
import shlex
import signal
from itertools import count, zip_longest
from pathlib import Path

from nlplab.console.streams import say
from nlplab.engine.contest.own_generator import BrokenToolError
from nlplab.engine.contest.stress import Trial
from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError
from nlplab.engine.limits import MB, Limits, Outcome, Verdict
from nlplab.engine.messages import N_, _
from nlplab.engine.wrapping import padded
from nlplab.tui.render.text import visible

SHOWN_LINES, SHOWN_WIDTH = 30, 200
SEEN_AT_A_GLANCE = 5  # words
# The system's words for the signals that a contest program usually dies of.
SIGNALS = N_("Segmentation fault"), N_("Floating point exception"), N_("Aborted"), N_("Killed")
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
    fault = _fault(outcome, limits)
    fault = fault[0].upper() + fault[1:]
    if failure.seed is None:
        parts = [_("{fault} on this input:", fault=fault)]
    else:
        parts = [_("{fault} on this input, from seed {seed}:", fault=fault, seed=failure.seed)]
    parts += [_excerpt(failure.text), ""]
    for label, text in ((_("Expected:"), failure.answer), (_("Yours:"), outcome.output)):
        several = "\n" in text.strip()
        parts.append(
            f"{label}\n{_excerpt(text)}" if several else padded(label, 10) + _excerpt(text)
        )
    if not outcome.fault:
        parts += _first_difference(failure.answer, outcome.output)
    parts += _complaint(outcome)
    if "animate" in details:
        saved = _("Saved as {file}. To watch it:", file=details["file"])
        parts += ["", saved, f"  {details['animate']}"]
    elif "file" in details:
        parts += ["", _("Saved as {file}.", file=details["file"])]
    return visible("\n".join(parts), keep_lines=True)


def _first_difference(expected: str, output: str) -> list[str]:
    """In a long answer it is hard to find by eye, and may lie past what is shown."""
    if len(expected.split()) <= SEEN_AT_A_GLANCE or not output.strip():
        return []
    lines = enumerate(expected.strip().splitlines(), 1)
    places = [(line, n) for line, text in lines for n in range(1, len(text.split()) + 1)]
    pairs = zip_longest(expected.split(), output.split(), fillvalue="")
    for (line, word), (right, yours) in zip(places, pairs, strict=False):
        if right != yours:
            message = _("They first differ at word {word:,} of line {line:,}: {right} and {yours}.")
            right, yours = _excerpt(right), _excerpt(yours)
            return ["", message.format(word=word, line=line, right=right, yours=yours)]
    return ["", _("Yours goes on after the expected answer ends.")]


def describe_broken_tool(error: BrokenToolError, limits: Limits) -> str:
    cause = error.cause or _fault(error.outcome, limits)
    parts = [_("{failure}: {cause}.", failure=error, cause=cause)]
    if error.text:
        parts += ["", _("Its input was:"), _excerpt(error.text)]
    return "\n".join(parts + _complaint(error.outcome))


def _fault(outcome: Outcome, limits: Limits) -> str:
    killer = signal.strsignal(-outcome.status) if -signal.NSIG < outcome.status < 0 else None
    causes: dict[Verdict | None, str] = {
        Verdict.CRASH: _(killer) if killer else _("exit status {status}", status=outcome.status),
        Verdict.SLOW: _("over {seconds:g} s", seconds=limits.seconds),
        Verdict.MEMORY: _("over {memory:,} MB", memory=limits.memory // MB),
        Verdict.FLOOD: _("over {output} MB", output=limits.output // MB),
    }
    if not outcome.fault:
        return _(Verdict.WRONG)
    return _("{verdict} ({cause})", verdict=_(outcome.fault), cause=causes[outcome.fault])


def _complaint(outcome: Outcome) -> list[str]:
    if not outcome.errors.strip():
        return []
    errors = outcome.errors.replace(TRACEBACK_HEADING, "")  # which would look like our own crash
    return ["", _("Its standard error ended:"), _excerpt(errors)]


def _excerpt(text: str) -> str:
    lines = text.strip().splitlines() or [_("(nothing)")]
    shown = [
        line if len(line) <= SHOWN_WIDTH else f"{line[:SHOWN_WIDTH]}…"
        for line in lines[:SHOWN_LINES]
    ]
    more = len(lines) - len(shown)
    return "\n".join([*shown, _("… and {more:,} more lines", more=more)] if more > 0 else shown)
