"""What a lab tells the intake: how to read a file, and when two examples are the same one."""

import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from nlplab.engine.data.folders import DataFile
from nlplab.engine.data.report import Guess
from nlplab.engine.data.sources import Source, hold_out, split_hinted, split_of
from nlplab.engine.errors import InputError
from nlplab.engine.messages import N_

E = TypeVar("E")  # one example


class UnlabelledError(InputError):
    """A file with inputs and no answers. Beside one that has answers, it is only left out."""


class _Letters(dict[int, int | None]):
    """A table for `str.translate` that keeps letters, digits, marks and emoji."""

    def __missing__(self, code: int) -> int | None:
        kind = unicodedata.category(chr(code))
        self[code] = code if kind[0] in "LNM" or kind == "So" else None
        return self[code]


_LETTERS = _Letters()
_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())


def text_key(text: str) -> str:
    """Texts that differ only in case, width, spacing or punctuation are one text."""
    # For ASCII this gives the same, several times sooner.
    if text.isascii() and (letters := text.encode().translate(None, _ASCII_SIGNS).lower()):
        return letters.decode()
    folded = unicodedata.normalize("NFKC", text).casefold()
    return folded.translate(_LETTERS) or "".join(folded.split())


class Reader(ABC, Generic[E]):
    """A lab's subclass is made from the lab's settings, for one reading, and loads no torch."""

    task: str  # "dependency parsing"
    unit = N_("examples")
    headings: tuple[str, ...]  # one for each cell of `content`
    suffixes: tuple[str, ...]
    needs_dev = True
    joins_data_sets = False  # as in wikitext-2+gutenberg
    any_depth = False  # whether files in subfolders join those above them, as books and images do

    def __init__(self, settings: Any = None) -> None:
        self.settings = settings
        self.source = Source()  # the intake sets it
        self.first_release = False  # for a run of release 0.1, whose splits must stay as they were
        self.began_with: Collection[str] | None = None  # the files of a run that is read again
        self.other_data = False  # not the model's own, so it may lack the columns once chosen
        self.left_out: dict[DataFile, str] = {}  # with the reason
        self.companions: dict[DataFile, DataFile] = {}  # each is read along with another file
        self.placed: dict[DataFile, str] = {}  # the splits that `choose` knows better than names do
        self.marked: dict[str, str] = {}  # by key: the examples that a column keeps from training
        self.guesses: dict[str, Guess] = {}
        self.skipped: Counter[str] = Counter()  # "rows with no label": 3
        self.notes: list[str] = []
        self.warnings: list[str] = []

    @abstractmethod
    def read(self, file: DataFile) -> Sequence[E]:
        """A file's examples. Training files come first. It may raise UnlabelledError."""

    @abstractmethod
    def demo(self, split: str) -> Sequence[E]: ...

    @abstractmethod
    def key(self, example: E) -> str:
        """Equal for inputs that the model cannot tell apart."""

    @abstractmethod
    def content(self, example: E) -> tuple[str, ...]:
        """All that is learnt from it, as text. This is shown, and fingerprinted with the key."""

    def may_repeat(self, example: E) -> bool:
        """Whether it does no harm for both training and dev to hold it."""
        return False

    def labels(self, example: E) -> Sequence[str]:
        """Its class, or its tags."""
        return ()

    def choose(self, files: list[DataFile]) -> list[DataFile]:
        """Those to `read`. The rest are reported, with any reason put in `left_out`."""
        return [file for file in files if file.name.endswith(self.suffixes)]

    def split_of(self, names: Sequence[str]) -> str | None:
        """The split that a file's folders or, failing them, its own name (the last) speak of."""
        for name in names:
            hinted = None if self.first_release else split_hinted(name)
            if split := split_of(name) or hinted:
                return split
        return None

    def divide(
        self, examples: list[E], given: Collection[str], key: Callable[[E], str]
    ) -> dict[str, list[E]]:
        """The training files' examples, as "train" and the splits to hold out of them."""
        if "dev" in given:
            return {"train": examples}
        train, dev = hold_out(examples, key)
        return {"train": train, "dev": dev}

    def first_key(self, example: E) -> str:
        """What release 0.1 held examples out by. Its runs and the catalogue keep those splits."""
        return self.key(example)

    def matches_first_release(self, train: list[E], meta: Mapping[str, Any]) -> bool | None:
        """Whether a checkpoint of release 0.1 was trained on these, if its `meta` can tell."""
        return None

    def review(self, train: list[E]) -> None:
        """A last look at the training examples, to add warnings or refuse them."""

    def mark(self, examples: Iterable[E], splits: Sequence[str]) -> None:
        """Note the split that a table gives each of its rows, if it does."""
        if splits and not (self.first_release or self.source.published):
            pairs = zip(examples, splits, strict=True)
            self.marked |= {self.key(each): split for each, split in pairs if split != "train"}

    def guess(self, setting: str, value: str, choices: Sequence[str] = ()) -> None:
        """Report what `setting` came to in the first file."""
        self.guesses.setdefault(setting, Guess(setting, value, list(choices)))
