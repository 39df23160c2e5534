"""A file, a folder or an archive, as named files. Nothing is ever unpacked onto the disk."""

import bz2
import gzip
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from nlplab.engine.data.catalogue import catalogue
from nlplab.engine.data.sources import ARCHIVES, Source
from nlplab.engine.errors import InputError
from nlplab.engine.files import MAX_TEXT_BYTES, check_size, decode, reason
from nlplab.engine.messages import Phrase, _

MAX_BYTES = 2 << 30  # of one file or archive, unpacked
MAX_FILES = 500_000
ZIP_NAME_IS_UTF8 = 0x800
PACKINGS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
NOT_TEXT = {
    suffix: advice
    for suffixes, advice in {
        ".xlsx .xls .ods .numbers": Phrase("a spreadsheet; save it as CSV (UTF-8)"),
        ".parquet .arrow .feather": Phrase("a binary table; export it as CSV or JSON lines"),
        ".pdf .doc .docx .odt .epub .rtf": Phrase("a formatted document; save it as plain text"),
        ".rar .7z .zst": Phrase("packed in a way that is not read; unpack it"),
    }.items()
    for suffix in suffixes.split()
}


class Member(NamedTuple):
    """A file in an archive. That of a zip is unpacked only when it is read."""

    size: int
    read: Callable[[], bytes]


@dataclass(frozen=True)
class DataFile:
    path: PurePosixPath  # inside the folder or archive
    where: Path  # for messages; outside an archive, the file itself
    encoding: str = "utf-8"
    member: Member | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return str(self.where)

    @cached_property
    def name(self) -> str:
        """In lower case, and without .gz or the like."""
        path = PurePosixPath(self.path.name.lower())
        return path.stem if path.suffix in PACKINGS else path.name

    @property
    def is_archive(self) -> bool:
        return self.member is None and self.path.name.lower().endswith(ARCHIVES)

    @property
    def size(self) -> int:
        with _reading(self.where):
            return self.where.stat().st_size if self.member is None else self.member.size

    def read(self, limit: int = MAX_BYTES) -> bytes:
        check_size(size := self.size, self, limit)
        unpack = PACKINGS.get(self.path.suffix.lower())
        with _reading(self.where):
            file: IO[bytes] = (
                self.where.open("rb") if self.member is None else io.BytesIO(self.member.read())
            )
            with file:
                # A pipe or a device has no size to tell of its end.
                data: bytes = (
                    unpack(file).read(limit + 1) if unpack else file.read(size or limit + 1)
                )
        check_size(len(data), self, limit)
        if data.startswith(b"version https://git-lfs"):
            raise InputError(
                _("{file} only points to the data. Fetch that with `git lfs pull`.", file=self)
            )
        return data

    def text(self) -> str:
        if advice := NOT_TEXT.get(PurePosixPath(self.name).suffix):
            raise InputError(_("{file} is {what}.", file=self, what=_(advice)))
        text = decode(self.read(MAX_TEXT_BYTES), self, self.encoding)
        if 20 * text.count("\0", 0, 10_000) > len(text[:10_000]):  # a stray one is only padding
            cause = _("this is not plain text. If it is UTF-16, say so with --encoding.")
            raise InputError.at(self, text.count("\n", 0, text.index("\0")) + 1, cause)
        return text.replace("\0", "")


def files_of(source: Source, decode_names: bool = True) -> list[DataFile]:
    """A folder's files, at any depth; an archive's; or the one file."""
    path = source.path()
    if path is None:
        return []
    if not path.is_dir():
        file = DataFile(PurePosixPath(path.name), path, source.encoding)
        return unpack(file, PurePosixPath(), decode_names) if file.is_archive else [file]
    recorded = catalogue()[source.spec].encodings if source.spec in catalogue() else {}
    return [
        DataFile(
            PurePosixPath(file.relative_to(path).as_posix()),
            file,
            recorded.get(file.name, source.encoding),
        )
        for file in sorted(_walk(path))
    ]


def _walk(top: Path) -> Iterator[Path]:
    """A folder that is hidden, unreadable or linked to again stands for all that it holds."""
    count, visited, closed = 0, set(), list[OSError]()
    for folder, folders, names in os.walk(top, onerror=closed.append, followlinks=True):
        visited.add(os.path.realpath(folder))
        skipped = [
            name
            for name in folders
            if name.startswith(".") or os.path.realpath(Path(folder, name)) in visited
        ]
        folders[:] = sorted(set(folders) - set(skipped))
        if (count := count + len(names)) > MAX_FILES:
            message = _("{folder} holds more than the limit of {limit:,} files.")
            raise InputError(message.format(folder=top, limit=MAX_FILES))
        yield from (Path(folder, name) for name in [*skipped, *names])
    if closed and not visited:
        raise InputError(_("Cannot read {path}: {reason}.", path=top, reason=reason(closed[0])))
    yield from (Path(error.filename) for error in closed)


def unpack(archive: DataFile, into: PurePosixPath, decode_names: bool) -> list[DataFile]:
    encoding = archive.encoding if decode_names else "cp437"
    with _reading(archive.where):
        members = {name.lstrip("/"): member for name, member in _members(archive.where, encoding)}
    return [
        DataFile(into / name, archive.where / name, archive.encoding, members[name])
        for name in sorted(members)
    ]


def _members(path: Path, encoding: str) -> Iterator[tuple[str, Member]]:
    if path.suffix.lower() == ".zip":
        zipped = zipfile.ZipFile(path)  # it closes when its last member is dropped
        check_size(sum(entry.file_size for entry in zipped.infolist()), path, MAX_BYTES)
        for entry in zipped.infolist():
            if not entry.is_dir():
                member = Member(entry.file_size, partial(zipped.read, entry))
                yield _zipped_name(entry, encoding), member
        return
    total = 0
    with tarfile.open(path) as archive:  # a packed tar cannot even be listed without unpacking it
        for info in archive:
            if info.isfile() and (file := archive.extractfile(info)):
                check_size(total := total + info.size, path, MAX_BYTES)
                yield info.name, Member(info.size, partial(bytes, file.read()))


def _zipped_name(entry: zipfile.ZipInfo, encoding: str) -> str:
    """macOS and Windows do not mark the encoding of names, and `zipfile` then assumes DOS's."""
    if not entry.flag_bits & ZIP_NAME_IS_UTF8:
        with suppress(UnicodeError, LookupError):
            stored = entry.filename.encode("cp437")
            return entry.filename if stored.isascii() else stored.decode(encoding)
    return entry.filename


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    damage = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)
    try:
        yield
    except (OSError, RuntimeError, *damage) as error:
        raise InputError(
            _("Cannot read {path}: {reason}.", path=path, reason=reason(error).splitlines()[0])
        ) from None
