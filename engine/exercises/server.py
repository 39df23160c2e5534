"""The process in which answers run: `python -m nlplab.engine.exercises.server`.

It imports the libraries once, and forks for each check. So a verdict never waits for torch, and
nothing that an answer does outlasts its check. Requests and findings are pickled on its standard
streams.
"""

import os
import pickle
import re
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from types import FrameType
from typing import BinaryIO, NoReturn

from nlplab.engine.errors import InputError
from nlplab.engine.exercises.catalogue import Sheet
from nlplab.engine.exercises.checker import CRASHED, Request
from nlplab.engine.exercises.examination import Examination
from nlplab.engine.exercises.exercise import Exercise
from nlplab.engine.exercises.findings import Finding
from nlplab.engine.exercises.learner import ENDLESS, Learner, NoInput
from nlplab.engine.exercises.watchdog import WAITING
from nlplab.engine.machine import mapped_memory
from nlplab.engine.messages import _

MEMORY = 512 << 20  # bytes that an answer may add to what the libraries hold
ANSWERED = 77  # an exit status that no answer is likely to use


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    while True:
        request: Request = pickle.load(requests)
        try:
            exercise = _prepare(request)
        except Exception as error:  # a teacher's file
            _send(replies, _broken(request.sheet, error))
            continue
        if not hasattr(os, "fork"):  # then each check gets a new server
            _answer(request, exercise, replies)
        if not (child := os.fork()):
            _answer(request, exercise, replies)
        if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != ANSWERED:
            _send(replies, Finding(request.path, request.sheet.name, False, CRASHED))


def _prepare(request: Request) -> Exercise:
    for library in re.findall(r"(?m)^\s*(?:import|from) (torch|scipy)\b", request.source):
        import_module(library)
    return request.sheet.load()


def _broken(sheet: Sheet, error: BaseException) -> InputError:
    message = _("The exercise {path} itself fails: {kind}: {error}")
    return InputError(message.format(path=sheet.path, kind=type(error).__name__, error=error))


def _send(replies: BinaryIO, reply: Finding | InputError) -> None:
    replies.write(pickle.dumps(reply))
    replies.flush()


def _answer(request: Request, exercise: Exercise, replies: BinaryIO) -> NoReturn:
    def finish(reply: Finding | InputError) -> NoReturn:
        _send(replies, reply)
        os._exit(ANSWERED)

    def give_up(_: int, frame: FrameType | None) -> None:
        """Raising would not do: the loop may catch every exception."""
        finish(examination.finding(ENDLESS, learner.line_of(frame)))

    @contextmanager
    def timed(patience: float) -> Iterator[None]:
        _set_alarms(patience * request.seconds)
        try:
            yield
        finally:
            _set_alarms(0)

    learner = Learner(request.path, request.source)
    examination = Examination(request.sheet.name, exercise, learner, timed)
    try:
        if hasattr(signal, "setitimer"):
            signal.signal(signal.SIGPROF, give_up)
            signal.signal(signal.SIGALRM, give_up)
        _limit_memory()
        sys.stdin, sys.stdout, sys.stderr = NoInput(), learner, learner
        finish(examination.examine(request.explain))
    except BaseException as error:
        finish(_broken(request.sheet, error))


def _set_alarms(seconds: float) -> None:
    """CPU time is fair on a busy machine; the clock catches a sleep."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.setitimer(signal.ITIMER_REAL, WAITING * seconds)


def _limit_memory() -> None:
    """From inside, unlike `run_limited`: a MemoryError then shows the learner's line."""
    if mapped := mapped_memory():
        import resource

        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_AS, (mapped + MEMORY, mapped + MEMORY))


if __name__ == "__main__":
    # The standard streams are ours alone: whatever a library reads or writes goes nowhere.
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    warnings.simplefilter("ignore")
    with suppress(EOFError, BrokenPipeError):
        serve(*pipes)
    os._exit(0)
