"""A file, a folder or an archive, as named files. Nothing is ever unpacked onto the disk."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from nlplab.engine.data.sources import PAPERWORK
from nlplab.engine.errors import InputError
from nlplab.engine.files import reason
from nlplab.engine.labs.images.examples import MAX_BYTES

ARCHIVES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2", ".zip")
PACKINGS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


@dataclass(frozen=True)
class Member:
    path: PurePosixPath  # inside the bundle
    where: Path  # for messages; in a folder, the file itself
    content: bytes | None = None  # an archive's members are held in memory

    @property
    def name(self) -> str:
        """In lower case, and without .gz or the like."""
        path = PurePosixPath(self.path.name.lower())
        return path.stem if path.suffix in PACKINGS else path.name

    def read(self) -> bytes:
        unpack = PACKINGS.get(self.path.suffix.lower())
        with _reading(self.where):
            if self.content is None:
                check_size(self.where.stat().st_size, self.where)
            file: IO[bytes] = (
                self.where.open("rb") if self.content is None else io.BytesIO(self.content)
            )
            with file:
                data: bytes = unpack(file).read(MAX_BYTES + 1) if unpack else file.read()
        check_size(len(data), self.where)
        return data


def members_of(path: Path) -> list[Member]:
    """A folder's files, at any depth; an archive's; or the one file."""
    if path.is_dir():
        files = (file for file in sorted(path.rglob("*")) if file.is_file())
        found = [Member(PurePosixPath(file.relative_to(path).as_posix()), file) for file in files]
    elif path.name.lower().endswith(ARCHIVES):
        with _reading(path):
            packed = sorted(_unpack(path))
        found = [
            Member(PurePosixPath(name), path / name.lstrip("/"), data) for name, data in packed
        ]
    else:
        return [Member(PurePosixPath(path.name), path)]
    return [member for member in found if not _is_clutter(member.path)]


def _is_clutter(path: PurePosixPath) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
    return hidden or (
        path.suffix in ("", ".txt", ".md", ".html") and bool(PAPERWORK.search(path.name))
    )


def _unpack(path: Path) -> Iterator[tuple[str, bytes]]:
    total = 0
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            check_size(sum(info.file_size for info in zipped.infolist()), path)
            yield from ((i.filename, zipped.read(i)) for i in zipped.infolist() if not i.is_dir())
        return
    with tarfile.open(path) as archive:
        for info in archive:
            if info.isfile() and (file := archive.extractfile(info)):
                check_size(total := total + info.size, path)
                yield info.name, file.read()


def check_size(size: int, name: object) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{name} holds more than the limit of {MAX_BYTES >> 20:,} MB.")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    damage = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)
    try:
        yield
    except (OSError, RuntimeError, *damage) as error:
        raise InputError(f"Cannot read {path}: {reason(error).splitlines()[0]}.") from None
