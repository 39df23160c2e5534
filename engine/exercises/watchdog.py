"""Ending a learner's call that takes too long or too much memory, in whichever thread it runs."""

import ctypes
import sys
import threading
import time
from dataclasses import dataclass, field
from functools import cache

from nlplab.engine.exercises.learner import Learner, StoppedError
from nlplab.engine.machine import resident_memory, usable_memory

PAUSE = 0.1  # seconds between two looks
WAITING = 5  # times its allowance of CPU time, which a call may take by the clock

_under_way: set["Watched"] = set()


@dataclass(eq=False)
class Watched:
    """A `with` of this raises StoppedError, at a line of the learner's, once it is over a limit."""

    learner: Learner
    seconds: float
    thread: int = field(default_factory=threading.get_ident)
    first_seen: tuple[float, float, int] | None = None  # most calls are over before that
    out_of_memory: bool = False

    def __enter__(self) -> None:
        _start_watching()
        _under_way.add(self)

    def __exit__(self, *_: object) -> None:
        _under_way.discard(self)

    def look(self) -> None:
        now = time.process_time(), time.monotonic(), resident_memory()
        self.first_seen = self.first_seen or now
        cpu, clock, grown = (a - b for a, b in zip(now, self.first_seen, strict=True))
        self.out_of_memory = grown > usable_memory() / 2
        over = self.out_of_memory or max(cpu, clock / WAITING) > self.seconds
        # Again at every look, for the loop may catch every exception.
        if over and self.learner.line_of(sys._current_frames().get(self.thread)):
            stop = ctypes.py_object(StoppedError)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self.thread), stop)


@cache
def _start_watching() -> None:
    def watch() -> None:
        while True:
            time.sleep(PAUSE)
            for call in list(_under_way):
                call.look()

    threading.Thread(target=watch, daemon=True).start()
