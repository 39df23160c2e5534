"""What the intake read, inferred and left out. `data show` prints it, and a run stores it."""

from dataclasses import dataclass, field, replace
from typing import Any

from nlplab.engine.errors import first_few

SPLITS = ("train", "dev", "test")
LEFT_OUT = "left out"


@dataclass(frozen=True)
class FileUse:
    """One file, or the many in a folder that were all treated alike."""

    name: str
    use: str  # a split, or LEFT_OUT
    reason: str = ""  # why it was left out, or what it gave if not examples
    examples: int | None = None  # None if it was not read for any
    files: int = 1


@dataclass(frozen=True)
class Guess:
    """Something that was inferred or chosen, such as a column. A preview offers the `choices`."""

    setting: str  # the lab's setting that decides it: "label_column"
    value: str
    choices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class DataReport:
    data: str  # "reviews.csv", "demo (synthetic)"
    task: str
    unit: str  # what the counts count: "sentences"
    files: list[FileUse]
    guesses: list[Guess]
    headings: list[str]  # of the examples' cells
    examples: list[list[str]]  # a few of the training ones, as the model will get them
    counts: dict[str, int]  # by split
    held_out: list[str]  # the splits that no file gave, and that were taken from the training data
    classes: dict[str, dict[str, int]]  # by class, then by split
    skipped: dict[str, int]  # "pairs with an empty side": 3
    notes: list[str]
    warnings: list[str]  # what may make a score mislead

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "DataReport":
        files = [FileUse(**each) for each in stored["files"]]
        guesses = [Guess(**each) for each in stored["guesses"]]
        return replace(cls(**stored), files=files, guesses=guesses)

    def summary(self) -> list[str]:
        """The short form, in sentences."""
        sizes = ", ".join(
            f"{count:,} {split}" + (" (held out)" if split in self.held_out else "")
            for split, count in self.counts.items()
        )
        facts = [f"{self.data}: {self.task}", f"{self.unit.capitalize()}: {sizes}"]
        if guesses := [each for each in self.guesses if each.value and each.setting != "task"]:
            chosen = (f"{each.setting.replace('_', ' ')}: {each.value}" for each in guesses)
            facts.append(_capital("; ".join(chosen)))
        if self.classes:
            facts.append(f"{len(self.classes):,} classes: {first_few(list(self.classes))}")
        lines = [". ".join(facts) + "."]
        if left_out := [f"{f.name} ({f.reason})" for f in self.files if f.use == LEFT_OUT]:
            lines.append(f"Left out: {first_few(left_out, '; ')}.")
        return [*lines, *skips(self.skipped), *self.notes, *self.warnings]


def skips(skipped: dict[str, int]) -> list[str]:
    return [f"Skipped {what}: {count:,}." for what, count in skipped.items() if count]


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
