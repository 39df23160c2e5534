"""What the intake read, inferred and left out. `data show` prints it, and a run stores it.

All but its notes and warnings is English in any language, and is translated where it is shown.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from nlplab.engine.errors import first_few
from nlplab.engine.messages import Phrase, _, join_list, pgettext, translate_phrase
from nlplab.engine.settings import label_of

SPLITS = ("train", "dev", "test")
LEFT_OUT = "left out"
SYNTHETIC = Phrase("demo (synthetic)")
SPLIT_NAMES = {
    "train": pgettext("split", "train"),
    "dev": pgettext("split", "dev"),
    "test": pgettext("split", "test"),
    LEFT_OUT: pgettext("split", "left out"),
}
HEADING_NAMES = {
    "text": pgettext("heading", "text"),
    "second text": pgettext("heading", "second text"),
    "label": pgettext("heading", "label"),
    "class": pgettext("heading", "class"),
    "words": pgettext("heading", "words"),
    "tags": pgettext("heading", "tags"),
    "heads": pgettext("heading", "heads"),
    "relations": pgettext("heading", "relations"),
    "question": pgettext("heading", "question"),
    "passage": pgettext("heading", "passage"),
    "answer": pgettext("heading", "answer"),
    "source": pgettext("heading", "source"),
    "target": pgettext("heading", "target"),
    "first numbers": pgettext("heading", "first numbers"),
}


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
        sizes = join_list(map(self._size, self.counts))
        facts = [_fact(data_name(self.data), _(self.task)), _fact(_(self.unit).capitalize(), sizes)]
        semicolon = pgettext("list", "; ")
        if guesses := [each for each in self.guesses if each.value and each.setting != "task"]:
            chosen = (_fact(label_of(each.setting), each.value) for each in guesses)
            facts.append(_capital(semicolon.join(chosen)))
        if names := list(self.classes):
            facts.append(_("{count:,} classes: {names}", count=len(names), names=first_few(names)))
        lines = [_("{facts}.", facts=pgettext("list", ". ").join(facts))]
        left_out = [
            _("{file} ({reason})", file=file.name, reason=_(file.reason))
            for file in self.files
            if file.use == LEFT_OUT
        ]
        if left_out:
            lines.append(_("Left out: {files}.", files=first_few(left_out, semicolon)))
        return [*lines, *skips(self.skipped), *self.notes, *self.warnings]

    def _size(self, split: str) -> str:
        count, name = self.counts[split], split_name(split)
        if split in self.held_out:
            return _("{count:,} {split} (held out)", count=count, split=name)
        return _("{count:,} {split}", count=count, split=name)


def skips(skipped: dict[str, int]) -> list[str]:
    return [
        _("Skipped {what}: {count:,}.", what=_(what), count=count)
        for what, count in skipped.items()
        if count
    ]


def data_name(data: str) -> str:
    """A file's name is the user's, whatever message it happens to spell."""
    return translate_phrase(SYNTHETIC if data == SYNTHETIC else data)


def split_name(split: str) -> str:
    return SPLIT_NAMES.get(split, split)


def heading_name(heading: str) -> str:
    return HEADING_NAMES.get(heading, heading)


def _fact(name: str, value: str) -> str:
    return _("{name}: {value}", name=name, value=value)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
