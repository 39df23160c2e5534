"""What DATA can name: `demo`, a catalogue entry, a file, or a folder that holds splits."""

import os
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from nlplab.engine.data.catalogue import catalogue
from nlplab.engine.data.report import SYNTHETIC, data_name
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.messages import _

T = TypeVar("T")

DEMO = "demo"
SPLIT_WORDS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
SPLIT_WORDS |= dict.fromkeys(("dev", "val", "valid", "validation", "trial"), "dev")
SPLIT_HINTS = {
    split: f"(?<![a-z])(?:{words})(?:sets?|data(?:set)?|file)?(?![a-z])|{chinese}"
    for split, words, chinese in (
        ("train", "train|training|trainval|trn", "训练|訓練"),
        ("dev", "dev|val|valid|validation|development|eval|evaluation|testa", "验证|驗證|开发集"),
        ("test", "test|testing|testb|tst|holdout|heldout", "测试|測試"),
    )
}
ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2", ".zip")


@dataclass(frozen=True)
class Source:
    spec: str = DEMO  # `demo`, a catalogue name, or an absolute path
    encoding: str = "utf-8"

    @classmethod
    def named(cls, data: str, encoding: str = "utf-8") -> "Source":
        """What the user typed, checked, in a form that works from any folder."""
        known = data == DEMO or (data in catalogue() and catalogue()[data].find() is not None)
        path = Path(data).expanduser()
        exists = bool(data) and os.path.exists(path)  # noqa: PTH110 (it never raises)
        if exists and not known:
            folder = path.resolve() if path.is_dir() else None  # `..` gets its name
            names = (name for name, each in catalogue().items() if _is_at(each.find(), folder))
            data = next(names, str(folder or path.absolute()))
        source = cls(data, encoding)
        source.check()
        return source

    def parts(self) -> list["Source"]:
        """`wikitext-2+gutenberg` is two sources, for the labs that can join them."""
        names = self.spec.split("+")
        if len(names) > 1 and all(name in catalogue() for name in names):
            return [Source(name, self.encoding) for name in names]
        return [self]

    def check(self) -> None:
        for part in self.parts():
            part.path()

    @property
    def synthetic(self) -> bool:
        return self.spec == DEMO

    @property
    def published(self) -> bool:
        """From the catalogue, where scores are compared with other people's."""
        return all(part.spec in catalogue() for part in self.parts())

    @property
    def is_file(self) -> bool:
        """One file of examples, and no archive."""
        plain = not (self.synthetic or self.published or self.spec.lower().endswith(ARCHIVES))
        return plain and not Path(self.spec).is_dir()

    def is_same(self, other: "Source") -> bool:
        """However their paths are spelt."""
        try:
            return self.spec == other.spec or _is_at(self.path(), other.path())
        except InputError:
            return False

    @property
    def name(self) -> str:
        return Path(self.spec).name

    @property
    def label(self) -> str:
        return data_name(self.english_label)

    @property
    def english_label(self) -> str:
        """As JSON and a run's files hold it."""
        return SYNTHETIC if self.synthetic else self.name

    def path(self) -> Path | None:
        """The file or folder; None for `demo`."""
        if self.synthetic:
            return None
        if self.spec in catalogue():
            return catalogue()[self.spec].require()
        if len(self.parts()) > 1:
            raise InputError(
                _("This lab takes one data set at a time, not {data}.", data=self.spec)
            )
        if not self.spec or not os.path.exists(self.spec):  # noqa: PTH110
            message = _("{data} is no file, folder or name in `nlplab data list`.")
            raise InputError(message.format(data=quoted(self.spec, 200)))
        return Path(self.spec)


def _is_at(one: Path | None, other: Path | None) -> bool:
    return one is not None and other is not None and one.samefile(other)


def split_of(name: str) -> str | None:
    """`train`, `dev` or `test`, if a word of a file's or folder's name says so."""
    words = re.findall("[a-z]+", name.lower())
    return next((SPLIT_WORDS[word] for word in reversed(words) if word in SPLIT_WORDS), None)


def split_hinted(name: str) -> str | None:
    """The same for a name with no such word: TrainingSet.csv, testdata.txt, 测试集.csv."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return next((split for split, hint in SPLIT_HINTS.items() if re.search(hint, spaced)), None)


def hold_out(
    items: Sequence[T], key: Callable[[T], str], share: float = 0.1, most: int = 2000
) -> tuple[list[T], list[T]]:
    """Split into (kept, held out) by a hash of `key`, so that equal keys stay on one side.

    The split does not depend on the seed or on the items' order. With under 20 distinct keys,
    nothing is held out.
    """
    hashes = [zlib.crc32(key(item).encode()) for item in items]
    distinct = sorted(set(hashes))
    held = set(distinct[: min(most, round(share * len(distinct)))] if len(distinct) >= 20 else ())
    sides: tuple[list[T], list[T]] = [], []
    for item, code in zip(items, hashes, strict=True):
        sides[code in held].append(item)
    return sides
