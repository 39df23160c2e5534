"""A class's answers, by student and exercise."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from nlplab.engine.errors import InputError
from nlplab.engine.exercises.catalogue import Sheet, all_sheets
from nlplab.engine.exercises.checker import Checker
from nlplab.engine.exercises.findings import Finding
from nlplab.engine.messages import _

NOT_ANSWERS = ("__pycache__", "__MACOSX", "site-packages", "venv", "node_modules")


@dataclass(frozen=True)
class Grades:
    findings: list[tuple[str, Finding]]  # with the student; a file is named from the class's folder
    students: list[str]  # also those who handed in nothing
    left_out: list[str]  # files that are not Python

    @property
    def exercises(self) -> list[str]:
        answered = dict.fromkeys(each.exercise for _, each in self.findings if each.exercise)
        return [name for name in all_sheets() | answered if name in answered]

    def of(self, student: str, exercise: str) -> Finding | None:
        """Of several files for one exercise, one that passes counts."""
        own = [each for who, each in self.findings if (who, each.exercise) == (student, exercise)]
        return max(own, key=lambda each: each.passed, default=None)

    def mistakes(self, exercise: str) -> list[tuple[str, int]]:
        """Each named mistake and how many students made it, the commonest first."""
        counted = (self.of(student, exercise) for student in self.students)
        return Counter(each.mistake for each in counted if each and each.mistake).most_common()

    def rows(self) -> list[dict[str, object]]:
        return [{"student": student} | each.to_json() for student, each in self.findings]


def grade(
    folder: Path, sheet: Sheet | None = None, on_file: Callable[[Path], object] = lambda _: None
) -> Grades:
    """A student has a folder, or files with their name: `ann.py`, `ann_softmax.py`."""
    if not folder.is_dir():
        raise InputError(_("{folder} is no folder.", folder=folder))
    files = list(_files(folder))
    answers = [file for file in files if file.suffix.lower() == ".py"]
    if not answers:
        raise InputError(_("{folder} holds no .py file.", folder=folder))
    findings, sheets = [], all_sheets()
    with Checker() as checker:
        for file in answers:
            on_file(file)
            for finding in checker.check(folder / file, sheet):
                student = _student(file, sheet or sheets.get(finding.exercise or ""))
                findings.append((student, replace(finding, file=str(file))))
    folders = (each.name for each in folder.iterdir() if each.is_dir() and _wanted(each))
    students = sorted({*folders, *(student for student, _ in findings)}, key=str.casefold)
    return Grades(findings, students, [str(file) for file in files if file not in answers])


def _wanted(path: Path) -> bool:
    return not path.name.startswith(".") and path.name not in NOT_ANSWERS


def _files(folder: Path, below: Path = Path()) -> Iterator[Path]:
    for entry in filter(_wanted, sorted((folder / below).iterdir())):
        if entry.is_dir() and not entry.is_symlink():
            yield from _files(folder, below / entry.name)
        elif entry.is_file():
            yield below / entry.name


def _student(file: Path, sheet: Sheet | None) -> str:
    if len(file.parts) > 1:
        return file.parts[0]
    return (sheet and sheet.without_name(file.stem)) or file.stem
