"""Processes that outlive their terminal, and hear of a shutdown in time to save."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nlplab.engine.machine import THREAD_VARIABLES

# At logout systemd sends SIGTERM, and SIGHUP straight after it.
SHUTDOWN = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGINT")]
# The small blocks that glibc holds ready for each thread split the room that tensors leave, which
# costs a worker 50 MB or more. Without them, several threads would wait for one another.
COMPACT_HEAP = "glibc.malloc.arena_max=1:glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0"


def detach(module: str, arguments: list[str], log_path: Path, threads: int) -> None:
    """Run a module in a process that outlives this one and its terminal."""
    limits = dict.fromkeys((*THREAD_VARIABLES, "RAYON_NUM_THREADS"), str(threads))
    heap = {"GLIBC_TUNABLES": COMPACT_HEAP} if threads == 1 else {}
    detached: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
        detached = {"creationflags": flags}
    log_path.unlink(missing_ok=True)
    with log_path.open("xb") as log, _shutdown_held_back():
        # -P: a file in the user's current folder must not shadow a library.
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=heap | os.environ | limits | {"OMP_WAIT_POLICY": "PASSIVE"},
            **detached,
        )
    threading.Thread(target=worker.wait, daemon=True).start()  # or it would end as a zombie


@contextmanager
def _shutdown_held_back() -> Iterator[None]:
    """A child started in here keeps such signals waiting until it calls `on_shutdown`."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, SHUTDOWN)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def on_shutdown(react: Callable[[], None]) -> None:
    for number in SHUTDOWN:
        signal.signal(number, lambda *_: react())
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, SHUTDOWN)
