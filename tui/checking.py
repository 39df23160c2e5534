"""Checking one answer on every save, off the UI's thread."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from nlplab.engine.errors import InputError
from nlplab.engine.exercises import progress
from nlplab.engine.exercises.catalogue import Sheet
from nlplab.engine.exercises.checker import Checker, read_answer
from nlplab.engine.exercises.findings import Finding
from nlplab.engine.exercises.saves import saves
from nlplab.tui.app import LabApp
from nlplab.tui.background import Background, in_thread


@dataclass(frozen=True)
class Checked:
    finding: Finding
    source: str  # as it was when it was checked


class Checking:
    """Calls `changed` with an exercise's name when its check begins, and when it ends."""

    def __init__(self, app: LabApp, changed: Callable[[str], object]) -> None:
        self.results: dict[str, Checked] = {}
        self.waiting: str | None = None  # the exercise whose result is about to change
        self._app, self._changed = app, changed
        self._checker = Checker()
        self._background = Background(app)  # its own: a slow answer holds up no model
        self._watched: tuple[str, Path] | None = None
        self._stop = threading.Event()

    def watch(self, sheet: Sheet, path: Path | None) -> None:
        """In place of the answer that was watched before."""
        if (watched := (sheet.name, path) if path else None) == self._watched:
            return
        self._stop.set()
        self._watched, self._stop = watched, threading.Event()
        self.waiting = sheet.name if path else None
        if path:
            in_thread(partial(self._wait_for_saves, sheet, path, self._stop))

    def close(self) -> None:
        self._stop.set()
        self._checker.close()

    def _wait_for_saves(self, sheet: Sheet, path: Path, stop: threading.Event) -> None:
        with suppress(OSError):  # its folder has gone, and the check says so
            for _ in saves([path], stop):
                self._app.call_later(self._submit, sheet, path, stop)

    def _submit(self, sheet: Sheet, path: Path, stop: threading.Event) -> None:
        if stop.is_set():
            return
        self.waiting = sheet.name
        self._changed(sheet.name)
        check = partial(self._check, sheet, path)
        self._background.submit(self, check, partial(self._take, sheet.name), self._app.report)

    def _check(self, sheet: Sheet, path: Path) -> Checked:
        source = ""
        try:
            source = read_answer(path)
            [finding] = self._checker.check(path, sheet)
        except InputError as error:  # the file is unreadable, or a teacher's exercise is broken
            finding = Finding(str(path), sheet.name, False, str(error))
        if finding.passed:
            progress.record(finding)
        return Checked(finding, source)

    def _take(self, name: str, checked: Checked) -> None:
        self.results[name] = checked
        if self.waiting == name:
            self.waiting = None
        self._changed(name)
