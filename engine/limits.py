"""Running someone's program within limits, and leaving nothing of it behind.

Memory is watched, not capped by `ulimit -v`: Java, Go and sanitisers reserve far more addresses
than they ever use, and would not start.
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import IO

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import reason
from nlplab.engine.messages import N_, _

MB = 1 << 20
KEPT_ERRORS = 2000  # bytes from the end of standard error
WATCH_EVERY = 0.005  # seconds, in which a program can touch some 20 MB
_SET_CHILD_SUBREAPER = 36
_ALLOCATION_FAILED = re.compile(r"MemoryError|bad_alloc|out of memory|memory allocation of")
_JAVA_NOTE = re.compile(r"NOTE: Picked up JDK_JAVA_OPTIONS.*\n")


class Verdict(StrEnum):
    WRONG = N_("wrong answer")
    CRASH = N_("crash")
    SLOW = N_("time-out")
    MEMORY = N_("out of memory")
    FLOOD = N_("flood of output")


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory: int = 512 * MB  # in use by all of its processes; the stack may take any share
    output: int = MB


@dataclass(frozen=True)
class Outcome:
    fault: Verdict | None  # whatever the output says
    output: str
    errors: str
    status: int
    seconds: float


def run_limited(
    command: Sequence[str],
    text: str,
    limits: Limits,
    folder: Path | None = None,
    output_files: Sequence[Path] = (),
    errors_as_output: bool = False,
) -> Outcome:
    """Run `command` in `folder`, with `text` as its standard input."""
    output, errors, faults = bytearray(), bytearray(), list[Verdict]()
    process = _start(command, text, limits.memory, folder)
    began, ended = time.monotonic(), threading.Event()

    def stop(fault: Verdict) -> None:
        faults.append(fault)
        _kill_all(process)

    def collect(stream: IO[bytes], kept: bytearray) -> None:
        with stream:
            while len(output) <= limits.output and (chunk := os.read(stream.fileno(), 1 << 16)):
                kept += chunk
                del errors[:-KEPT_ERRORS]
            if len(output) > limits.output:
                stop(Verdict.FLOOD)

    def watch() -> None:
        while not ended.wait(WATCH_EVERY) and not faults:
            if _memory_in_use(process.pid) > limits.memory:
                stop(Verdict.MEMORY)
            elif time.monotonic() - began > limits.seconds:
                stop(Verdict.SLOW)
            elif sum(map(_file_size, output_files)) > limits.output:
                stop(Verdict.FLOOD)

    pipes = (process.stdout, output), (process.stderr, output if errors_as_output else errors)
    threads = [threading.Thread(target=collect, args=pipe, daemon=True) for pipe in pipes]
    threads.append(threading.Thread(target=watch, daemon=True))
    try:
        for thread in threads:
            thread.start()
        peak = _wait_for_peak_memory(process)
        took = time.monotonic() - began
    finally:
        ended.set()
        _kill_all(process)
        process.wait()
    for thread in threads:
        thread.join(1)
    complaint = _JAVA_NOTE.sub("", errors.decode(errors="replace"))
    if peak > limits.memory or (process.returncode and _ALLOCATION_FAILED.search(complaint)):
        faults.append(Verdict.MEMORY)
    if process.returncode:
        faults.append(Verdict.CRASH)
    fault = faults[0] if faults else None
    return Outcome(fault, output.decode(errors="replace"), complaint, process.returncode, took)


def _file_size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _start(
    command: Sequence[str], text: str, memory: int, folder: Path | None
) -> subprocess.Popen[bytes]:
    with tempfile.TemporaryFile() as given:  # unlike a pipe, a file never waits to be read
        given.write(text.encode())
        given.seek(0)
        try:
            # With room to spare, endless recursion is seen to pass the limit before it crashes.
            with _stack_of(memory + memory // 2):
                return subprocess.Popen(
                    command,
                    cwd=folder,
                    stdin=given,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    env=os.environ | {"JDK_JAVA_OPTIONS": _java_options(memory)},
                    start_new_session=True,
                )
        except OSError as error:
            message = _("Cannot run {command}: {reason}.")
            raise InputError(
                message.format(command=quoted(command[0], 200), reason=reason(error))
            ) from None


def _java_options(memory: int) -> str:
    """Java sizes its own stack, and collects garbage only as its heap fills. The user's win."""
    stack, heap = min(memory // MB, 1024), max(memory // MB // 2, memory // MB - 128)
    return f"-Xss{stack}m -Xmx{heap}m {os.environ.get('JDK_JAVA_OPTIONS', '')}"


@contextmanager
def _stack_of(size: int) -> Iterator[None]:
    """A child inherits this limit. Setting it after the start is too late for the memory layout."""
    if sys.platform == "win32":  # there the linker fixes a program's stack
        yield
        return
    import resource

    before, most = resource.getrlimit(resource.RLIMIT_STACK)
    allowed = size if most == resource.RLIM_INFINITY else min(size, most)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_STACK, (allowed, most))
    try:
        yield
    finally:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_STACK, (before, most))


def _memory_in_use(pid: int) -> int:
    """Resident bytes of a process and its descendants; 0 once it is gone, or without /proc."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        children = [int(child) for each in lists for child in each.read_text().split()]
    except (OSError, IndexError):
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(_memory_in_use, children))


def _wait_for_peak_memory(process: subprocess.Popen[bytes]) -> int:
    """The most that it held at once, which may fall between two looks; 0 if that is not known."""
    if sys.platform == "win32":
        process.wait()
        return 0
    import resource

    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if usage.ru_maxrss <= resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
        return 0  # a child's count starts from its parent's
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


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
