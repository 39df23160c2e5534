"""Slow work on data, kept on disk so that a second start is quick.

An entry is named by a hash of all that went into it: the function, its arguments, the bytes of
every file among them, the language, nlplab's source and the libraries. So it cannot be stale.
Entries are safetensors files with a checksum, and whatever goes wrong with one only costs time.
"""

import hashlib
import os
import pickle
import shutil
import sys
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import count, pairwise
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

import numpy as np

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.data.folders import DataFile
from nlplab.engine.errors import InputError
from nlplab.engine.files import MAX_TEXT_BYTES
from nlplab.engine.machine import cache_folder
from nlplab.engine.messages import language
from nlplab.engine.versions import is_any_replaced

MOST_BYTES, MOST_ENTRIES = 1_000_000_000, 100  # those used longest ago make way
WORTH_KEEPING = 100_000  # bytes of input; less is quicker to work through again
ENGINE = Path(__file__).parents[1]

Arguments = TypeVarTuple("Arguments")
Cell = TypeVar("Cell")


def cached(work: Callable[[*Arguments], Checkpoint], *arguments: *Arguments) -> Checkpoint:
    """`work(*arguments)`, where `work` is a named function that depends on nothing else."""
    key = _key(work, arguments)
    folder = key and _private_folder()
    if not folder:
        return work(*arguments)
    if found := _find(folder, key):
        return found
    result = work(*arguments)
    if _key(work, arguments) == key:  # or a file was edited while it was being read
        with suppress(OSError):
            _keep(result, folder, key)
    return result


def cached_rows(
    work: Callable[[*Arguments], Iterable[Sequence[Cell]]], *arguments: *Arguments
) -> list[list[Cell]]:
    """For rows of strings or whole numbers. Equal cells become one object, which saves memory."""
    found = cached(_numbered, partial(work, *arguments))
    cells = np.array(found.meta["distinct"], object)[found.weights["cells"]].tolist()
    return [cells[start:end] for start, end in pairwise(found.weights["edges"].tolist())]


def _numbered(rows: Callable[[], Iterable[Sequence[object]]]) -> Checkpoint:
    numbers: dict[object, int] = defaultdict(count().__next__)
    cells, edges = array("i"), [0]
    for row in rows():
        cells.extend(map(numbers.__getitem__, row))
        edges.append(len(cells))
    arrays = {"cells": np.array(cells, np.int32), "edges": np.array(edges)}
    return Checkpoint(arrays, {"distinct": list(numbers)})


def _key(work: object, arguments: object) -> str:
    """Empty where the cache is not to be used. A learner's function must really run."""
    if is_any_replaced():
        return ""
    hasher = _Hasher()
    try:
        hasher.dump((work, arguments))
        if hasher.size < WORTH_KEEPING:
            return ""
        hasher.dump((language(), _program()))
    except (OSError, InputError):  # which `work` will explain
        return ""
    return hasher.hash.hexdigest()[:32]


class _Hasher(pickle.Pickler):
    """Pickling is a quick way to spell out any value. Only the hash is kept: nothing is loaded."""

    def __init__(self) -> None:
        self.hash, self.size = hashlib.sha256(), 0
        super().__init__(self)
        self.fast = True  # equal values are spelt alike, whether or not they are one object

    def write(self, data: bytes) -> None:
        self.hash.update(data)
        self.size += len(data)

    def reducer_override(self, value: Any) -> Any:
        """A file stands for its name and its bytes, and a vocabulary for what it stores."""
        if isinstance(value, DataFile):
            content = value.read() if value.member else value.where
            return tuple, ([str(value.path), str(value), value.encoding, content],)
        if isinstance(value, Path):
            return tuple, ([str(value), self._content(value)],)
        if hasattr(type(value), "to_json"):
            return type(value), (value.to_json(),)
        return NotImplemented

    def _content(self, path: Path) -> tuple[bytes, int]:
        """Past the limit of a text, the time of the last change must do. No edit can keep it."""
        if not path.is_file():
            raise OSError("a pipe can be read only once")
        digest, left = hashlib.sha256(), MAX_TEXT_BYTES
        with path.open("rb") as file:
            while left > 0 and (block := file.read(1 << 18)):
                digest.update(block)
                left -= len(block)
        self.size += MAX_TEXT_BYTES - left
        return digest.digest(), 0 if left > 0 else path.stat().st_ctime_ns


@cache
def _program() -> bytes:
    """A hash of the engine's source, and of the versions of Python and every library."""
    libraries = [each.name for folder in sys.path for each in Path(folder).glob("*.dist-info")]
    digest = hashlib.sha256(ascii([sys.version, *sorted(set(libraries))]).encode())
    for source in sorted(ENGINE.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.digest()


def _private_folder() -> Path | None:
    """It holds the user's text, and what it holds is believed: nobody else may read or write it."""
    folder = cache_folder() / "decoded"
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if sys.platform == "win32":  # where the cache lies in the user's own profile
            return folder
        found = folder.lstat()
        if found.st_uid == os.getuid() and not folder.is_symlink():
            if found.st_mode & 0o077:
                shutil.rmtree(folder)
                folder.mkdir(0o700)
            return folder
    return None


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _find(folder: Path, key: str) -> Checkpoint | None:
    """An entry is called KEY-CHECKSUM."""
    with suppress(OSError, InputError):
        for path in folder.glob(f"{key}-*"):
            if path.name == f"{key}-{_checksum(path)}":
                with suppress(OSError):
                    path.touch()
                return Checkpoint.read(path)
            path.unlink()
    return None


def _keep(result: Checkpoint, folder: Path, key: str) -> None:
    size = sum(array.nbytes for array in result.weights.values())
    if size > min(MOST_BYTES, shutil.disk_usage(folder).free / 10):  # runs need the room more
        return
    draft = folder / f"{os.urandom(8).hex()}.new"  # another run may be writing the same entry
    result.write(draft)
    draft.replace(folder / f"{key}-{_checksum(draft)}")
    total, entries = 0, [(path.stat(), path) for path in folder.iterdir()]
    for rank, (found, path) in enumerate(sorted(entries, key=lambda e: -e[0].st_mtime_ns), 1):
        total += found.st_size
        if total > MOST_BYTES or rank > MOST_ENTRIES:
            path.unlink(missing_ok=True)
