"""Short computations off the UI's thread. Training never runs here: it has its own process."""

import asyncio
import gc
import sys
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from textual.app import App

from nlplab.engine.training.allocator import return_freed_memory, share_one_heap

LARGE_IMPORT = 300  # modules
LONG_TASK = 0.1  # seconds: it may have read a data set, or opened a model


def in_thread(work: Callable[[], object]) -> None:
    """A daemon thread, which unlike Textual's workers never holds up quitting."""
    threading.Thread(target=work, daemon=True).start()


@dataclass(frozen=True)
class _Task:
    work: Callable[[], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]


class Background:
    """Runs tasks one at a time. Of those waiting under one key, only the newest is run.

    Call it from the UI's thread, to which each result comes back.
    """

    def __init__(self, app: App[Any]) -> None:
        share_one_heap()
        self._app = app
        self._waiting: dict[Hashable, _Task] = {}
        self.busy = False
        self._emptied = asyncio.Event()

    async def idle(self) -> None:
        """Returns once no task is running or waiting."""
        while self.busy:
            self._emptied.clear()
            await self._emptied.wait()

    def submit(
        self,
        key: Hashable,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[Exception], object],
    ) -> None:
        self._waiting[key] = _Task(work, done, failed)
        if not self.busy:
            self._start_next()

    def _start_next(self) -> None:
        self.busy = bool(self._waiting)
        if self._waiting:
            task = self._waiting.pop(next(iter(self._waiting)))
            in_thread(lambda: self._run(task))
        else:
            self._emptied.set()

    def _run(self, task: _Task) -> None:
        modules, started = len(sys.modules), time.monotonic()
        try:
            callback, outcome = task.done, task.work()
        except Exception as error:
            callback, outcome = task.failed, error
        if len(sys.modules) - modules > LARGE_IMPORT:
            gc.freeze()  # or looking through torch's objects, which stay, stalls a later key press

        def finish() -> None:
            if not self._app.is_running:  # it is quitting, and the widget that asked may be gone
                return
            try:
                callback(outcome)
            finally:
                self._start_next()

        self._app.call_later(finish)
        if time.monotonic() - started > LONG_TASK:
            return_freed_memory()
