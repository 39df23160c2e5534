"""How far the learner has come with each exercise, in NLPLAB_HOME/exercises.json."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from nlplab.engine.exercises.catalogue import Sheet
from nlplab.engine.exercises.findings import Finding
from nlplab.engine.files import write_atomically
from nlplab.engine.home import home_folder


@dataclass(frozen=True)
class Progress:
    file: str | None = None  # the answer that was started or checked last
    passed: bool = False  # once: breaking it afterwards, to see what happens, takes nothing away
    hints: int = 0

    @property
    def state(self) -> str:
        return "passed" if self.passed else "started" if self.file else "new"


def _path() -> Path:
    return home_folder() / "exercises.json"


def read_progress() -> dict[str, Progress]:
    try:
        return {name: Progress(**each) for name, each in json.loads(_path().read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        return {}


def _remember(name: str, **changes: Any) -> None:
    from filelock import FileLock

    with suppress(OSError):  # a read-only home must not cost the verdict
        home_folder().mkdir(parents=True, exist_ok=True)
        with FileLock(_path().with_suffix(".lock"), timeout=2):
            progress = read_progress()
            progress[name] = replace(progress.get(name, Progress()), **changes)
            stored = {name: asdict(each) for name, each in progress.items()}
            write_atomically(_path(), json.dumps(stored, indent=1).encode())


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
