"""Reading sentence pairs: from a table, or from two files that are aligned line by line."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nlplab.engine.data.language import main_script
from nlplab.engine.data.sources import SPLIT_WORDS, Source, split_of
from nlplab.engine.data.tables import SUFFIXES, Table, plain, read_table
from nlplab.engine.errors import InputError, quoted

Note = Callable[[str], None]
_SPELLINGS = (
    "en eng english 英文 英语",
    "zh cmn zho cn chinese mandarin 中文 汉语",
    "de deu ger german deutsch",
    "fr fra fre french français",
    "es spa spanish",
    "it ita italian",
    "pt por portuguese",
    "ru rus russian",
    "ja jpn japanese",
    "ko kor korean",
    "vi vie vietnamese",
    "source src input 原文",
    "target tgt trg output translation 译文",
)
NAMES = {name: line.split()[0] for line in _SPELLINGS for name in line.split()}
NOT_TEXT = ("attribution", "license", "licence")


class Pair(NamedTuple):
    source: str
    target: str


@dataclass(frozen=True)
class Direction:
    """What --source and --target said. Either may be empty."""

    source: str = ""
    target: str = ""


def usual_name(name: str) -> str:
    """`German`, `deu` and `de` are one language."""
    return NAMES.get(plain(name), plain(name))


def choose_sides(names: list[str], asked: Direction, where: object) -> tuple[str, str]:
    """Two of the languages `names`. With only two, what was not asked follows, into English."""
    listing = f"It has {', '.join(names)}: choose with --source and --target."
    source, target = usual_name(asked.source), usual_name(asked.target)
    for given, name in ((asked.source, source), (asked.target, target)):
        if given and name not in names:
            raise InputError(f"{where} has no language {quoted(given)}. {listing}")
    if not (source or target):
        target = next((name for name in ("target", "en") if name in names), "")
    others = [name for name in names if name not in (source, target)]
    if not (source and target) and len(others) != 1:
        raise InputError(f"{where}: cannot tell what to translate into what. {listing}")
    if source == target:
        raise InputError("--source and --target name the same language.")
    return source or others[0], target or others[0]


def aligned_files(files: list[Path]) -> dict[str, dict[str, Path]]:
    """Files like train.de.gz and train.en.gz, by what their names share and then by language."""
    groups: dict[str, dict[str, Path]] = {}
    for file in files:
        name = file.name.lower().removesuffix(".gz").removesuffix(".txt")
        words = [word for word in re.split(r"[\s._-]+", name) if word not in SPLIT_WORDS]
        if words and not name.endswith(SUFFIXES) and words[-1].isalpha():
            shared = " ".join([split_of(file) or "", *words[:-1]])
            groups.setdefault(shared, {})[usual_name(words[-1])] = file
    return groups if any(len(group) > 1 for group in groups.values()) else {}


def read_aligned(data: Source, source: Path, target: Path, note: Note) -> list[Pair]:
    sides = [data.read(file).removesuffix("\n").split("\n") for file in (source, target)]
    counts = [len(lines) for lines in sides]
    for lines in sides:  # blank lines after the last pair shift nothing
        while len(lines) > min(counts) and not lines[-1].strip():
            lines.pop()
    if len(sides[0]) != len(sides[1]):
        raise InputError(
            f"{source} has {counts[0]:,} lines and {target} has {counts[1]:,}. "
            "Aligned files need one line each for every pair."
        )
    return _complete(
        [Pair(a.strip(), b.strip()) for a, b in zip(*sides, strict=True)], source, note
    )


def read_columns(data: Source, file: Path, asked: Direction, note: Note) -> list[Pair]:
    table = read_table(data.read(file), file, [*NAMES, asked.source, asked.target])
    for message in table.notes:
        note(message)
    if len(_usable(table)) < 2:
        raise InputError(
            f"{file} has one column of text. Put a tab between each sentence and its translation, "
            "or give --data a folder with a file for each language, such as train.de and train.en."
        )
    source, target = _choose_columns(table, asked, tatoeba=data.spec.startswith("tatoeba-"))
    return _complete([Pair(row[source], row[target]) for row in table.rows], file, note)


def _choose_columns(table: Table, asked: Direction, tatoeba: bool) -> tuple[int, int]:
    """Unless asked otherwise, the first column of text into the second; Tatoeba into English."""
    texts = _usable(table)
    languages = _languages(table, texts, tatoeba)

    def find(option: str, given: str, usual: str) -> int | None:
        name = usual_name(given) if given else usual
        if languages.count(name) == 1 and plain(given) not in map(plain, table.names):
            return languages.index(name)
        if given and not table.names and name in NAMES and len(texts) == 2 and "en" in languages:
            return texts[1 - texts.index(languages.index("en"))]  # the one that is not English
        return table.find(option, (), given)

    unasked = asked == Direction()
    source = find("--source", asked.source, "source" if unasked else "-")
    target = find("--target", asked.target, ("en" if tatoeba else "target") if unasked else "-")
    others = [column for column in texts if column not in (source, target)]
    if len(others) > (source is None) + (target is None) > 0:
        raise table.ask("cannot tell which columns to translate", "--source and --target")
    source = others.pop(0) if source is None else source
    target = others.pop(0) if target is None else target
    if source == target:
        raise InputError("--source and --target name the same column.")
    return source, target


def _sample(table: Table, column: int) -> list[str]:
    return [row[column] for row in table.rows[:200] if row[column]]


def _usable(table: Table) -> list[int]:
    """The columns that may be sentences: no attribution, and numbers only for want of text."""
    columns = [
        column
        for column in range(table.width)
        if not (table.names and plain(table.names[column]) in NOT_TEXT)
        and not all(cell.startswith("CC-BY") for cell in _sample(table, column) or [""])
    ]
    texts = [
        column
        for column in columns
        if not all(map(str.isdecimal, _sample(table, column)))
        and not (table.names and plain(table.names[column]) == "id")
    ]
    return texts if len(texts) > 1 else columns


def _languages(table: Table, texts: list[int], tatoeba: bool) -> list[str]:
    """Each column's language, as far as its header, its script or Tatoeba's layout tells."""
    if table.names:
        return [usual_name(name) for name in table.names]
    scripts = [main_script("".join(_sample(table, column))) for column in range(table.width)]
    languages = ["zh" if script == "Han" else "" for script in scripts]
    latin = [column for column in texts if scripts[column] == "Latin"]
    if latin and (len(latin) == 1 or tatoeba or table.rows[0][-1].startswith("CC-BY")):
        languages[latin[0]] = "en"
    return languages


def _complete(pairs: list[Pair], file: Path, note: Note) -> list[Pair]:
    complete = [pair for pair in pairs if all(pair)]
    if not complete:
        raise InputError(f"{file} holds no sentence with a translation.")
    if lacking := sum(map(any, pairs)) - len(complete):
        note(f"{file.name}: skipped {lacking:,} pair(s) with an empty side.")
    return complete
