"""How far the learner has come with each exercise, in NLPLAB_HOME/exercises.json."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nlplab.engine.exercises.catalogue import Sheet
from nlplab.engine.exercises.findings import Finding
from nlplab.engine.progress_file import ProgressFile


@dataclass(frozen=True)
class Progress:
    file: str | None = None  # the answer that was started or checked last
    passed: bool = False  # once: breaking it afterwards, to see what happens, takes nothing away
    hints: int = 0

    @property
    def state(self) -> str:
        return "passed" if self.passed else "started" if self.file else "new"


_FILE = ProgressFile("exercises.json", Progress)


def read_progress() -> dict[str, Progress]:
    return _FILE.read()


def _remember(name: str, **changes: Any) -> None:
    _FILE.update(name, lambda progress: replace(progress, **changes))


def start(sheet: Sheet, folder: Path) -> Path:
    path = sheet.write_skeleton(folder)
    adopt(sheet, path)
    return path


def adopt(sheet: Sheet, path: Path) -> None:
    _remember(sheet.name, file=str(path.absolute()))


def record(finding: Finding) -> None:
    if finding.exercise:
        passed = {"passed": True} if finding.passed else {}
        _remember(finding.exercise, file=str(Path(finding.file).absolute()), **passed)


def next_hints(sheet: Sheet) -> list[str]:
    """The hints given so far, and one more."""
    count = min(len(sheet.hints), read_progress().get(sheet.name, Progress()).hints + 1)
    _remember(sheet.name, hints=count)
    return sheet.hints[:count]
