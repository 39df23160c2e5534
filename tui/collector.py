"""Python's full garbage collection takes over 100 ms here, so it waits until nobody would see."""

import gc
import time

QUIET = 3  # seconds since the last key, click or step
OVERDUE = 10  # smaller collections since the last full one
THRESHOLDS = 2000, 10, 2000  # Python still runs one itself, if no quiet moment ever comes


class Collector:
    def __init__(self) -> None:
        self._busy_at = time.monotonic()
        self._usual = gc.get_threshold()

    def start(self) -> None:
        gc.set_threshold(*THRESHOLDS)

    def stop(self) -> None:
        gc.set_threshold(*self._usual)

    def postpone(self) -> None:
        self._busy_at = time.monotonic()

    def collect_if_quiet(self) -> None:
        if gc.get_count()[2] >= OVERDUE and time.monotonic() - self._busy_at > QUIET:
            gc.collect()
