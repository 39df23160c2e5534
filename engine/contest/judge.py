"""Running someone's program on one input, within limits, and leaving nothing of it behind."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import IO

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import reason

MAX_OUTPUT = 1 << 20
KEPT_ERRORS = 2000  # bytes from the end of standard error
_SET_CHILD_SUBREAPER = 36


class Verdict(StrEnum):
    WRONG = "wrong answer"
    CRASH = "crash"
    SLOW = "time-out"
    FLOOD = "flood of output"


@dataclass(frozen=True)
class Outcome:
    fault: Verdict | None  # whatever the output says
    output: str
    errors: str
    status: int
    seconds: float


def run_program(command: Sequence[str], text: str, seconds: float) -> Outcome:
    output, errors, faults = bytearray(), bytearray(), list[Verdict]()
    with tempfile.TemporaryFile() as given:  # unlike a pipe, a file never waits to be read
        given.write(text.encode())
        given.seek(0)
        began = time.monotonic()
        try:
            process = subprocess.Popen(
                command,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"Cannot run {quoted(command[0], 200)}: {reason(error)}.") from None

    def stop(fault: Verdict) -> None:
        faults.append(fault)
        _kill_all(process)

    def collect(stream: IO[bytes], kept: bytearray) -> None:
        with stream:
            while len(kept) <= MAX_OUTPUT and (chunk := os.read(stream.fileno(), 1 << 16)):
                kept += chunk
                if kept is errors:
                    del kept[:-KEPT_ERRORS]
            if len(kept) > MAX_OUTPUT:
                stop(Verdict.FLOOD)

    pipes = (process.stdout, output), (process.stderr, errors)
    readers = [threading.Thread(target=collect, args=pipe, daemon=True) for pipe in pipes]
    alarm = threading.Timer(seconds, stop, [Verdict.SLOW])
    try:
        for thread in (*readers, alarm):
            thread.start()
        process.wait()
        took = time.monotonic() - began
    finally:
        alarm.cancel()
        _kill_all(process)
        process.wait()
    for reader in readers:
        reader.join(1)
    fault = faults[0] if faults else Verdict.CRASH if process.returncode else None
    said, complained = (each.decode(errors="replace") for each in (output, errors))
    return Outcome(fault, said, complained, process.returncode, took)


def adopt_orphans() -> None:
    """On Linux, have descendants that leave their process group fall to us when their parent ends.

    Only for a process whose every child is a program under test: `end_orphans` kills them all.
    """
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_orphans() -> None:
    children = Path(f"/proc/self/task/{os.getpid()}/children")
    while children.exists() and (orphans := children.read_text().split()):
        for orphan in map(int, orphans):
            os.kill(orphan, signal.SIGKILL)
            os.waitpid(orphan, 0)


def _kill_all(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        else:
            os.killpg(process.pid, signal.SIGKILL)
