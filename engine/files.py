"""Reading text, and writing files so that a crash never leaves half of one.

`nlplab solve` loads this file, so it imports nothing that takes a millisecond.
"""

from __future__ import annotations

import os
import time

from nlplab.engine.errors import EncodingError, InputError, quoted
from nlplab.engine.messages import N_, _

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import BinaryIO

MAX_TEXT_BYTES = 1 << 30
REPLACE_PAUSES = (0.001, 0.01, 0.03, 0.1, 0.2, 0.4, 0.8, 1.6)  # seconds
SYSTEM_ERRORS = (  # those that `reason` can translate
    N_("No such file or directory"),
    N_("Permission denied"),
    N_("Operation not permitted"),
    N_("Is a directory"),
    N_("Not a directory"),
    N_("File exists"),
    N_("Directory not empty"),
    N_("File name too long"),
    N_("File too large"),
    N_("No space left on device"),
    N_("Disk quota exceeded"),
    N_("Read-only file system"),
    N_("Too many open files"),
    N_("Too many levels of symbolic links"),
    N_("Input/output error"),
    N_("Exec format error"),
    N_("Cannot allocate memory"),
    N_("Connection refused"),
    N_("Connection reset by peer"),
    N_("Connection timed out"),
    N_("Network is unreachable"),
    N_("Name or service not known"),
    N_("Temporary failure in name resolution"),
)


def decode(data: bytes, name: object, encoding: str = "utf-8") -> str:
    """Text with no BOM, whose lines end in a line feed."""
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(
            _("--encoding {encoding} is not a known encoding.", encoding=quoted(encoding))
        ) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = _(
            "this is not {encoding} text. Name its encoding with --encoding, such as gb18030.",
            encoding=encoding,
        )
        failure = EncodingError.at(name, line, cause)
        summary = _("this is not {encoding} text.", encoding=encoding)
        failure.summary = str(InputError.at(name, line, summary))
        start = max(data.rfind(b"\n", 0, error.start) + 1, error.start - 20)
        failure.sample = data[start : start + 200]
        raise failure from None
    text = text.removeprefix("\ufeff")
    text = text.replace("\r\n", "\n")  # apart, so that only two copies are held at once
    # A stray carriage return must not end a line: it would shift one of two aligned files.
    return text.replace("\r", "\n" if text.count("\r") > text.count("\n") else " ")


def valid_text(text: str) -> str:
    """Stray surrogates, from a command line that is not UTF-8 or from JSON, become `?`."""
    return text.encode(errors="replace").decode()


def read_stream(stream: BinaryIO, name: object, encoding: str, limit: int = MAX_TEXT_BYTES) -> str:
    data = stream.read(limit + 1)
    check_size(len(data), name, limit)
    return decode(data, name, encoding)


def read_text(path: Path | str, encoding: str = "utf-8", limit: int = MAX_TEXT_BYTES) -> str:
    """A text file, plain or gzipped, of at most `limit` bytes."""
    failures: tuple[type[Exception], ...] = (OSError, EOFError)
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            check_size(os.fstat(file.fileno()).st_size, path, limit)
            if not str(path).lower().endswith(".gz"):
                return read_stream(file, path, encoding, limit)
            import gzip
            import zlib

            failures += (zlib.error,)
            return read_stream(gzip.open(file), path, encoding, limit)  # type: ignore[arg-type]
    except failures as error:
        raise InputError(
            _("Cannot read {path}: {reason}.", path=path, reason=reason(error))
        ) from None


def check_size(size: int, name: object, limit: int) -> None:
    if size > limit:
        raise InputError(
            _("{name} is larger than the limit of {limit:,} MB.", name=name, limit=limit >> 20)
        )


def reason(error: Exception) -> str:
    """The system's own words, which Python gives in English whatever the locale."""
    words = getattr(error, "strerror", None)
    return _(words) if words else str(error)


def write_atomically(
    path: Path, data: bytes | list[bytes | memoryview], durable: bool = False
) -> None:
    """Readers see the old file or the new one. With `durable`, so does the next boot."""
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)  # in someone else's run it could be a link to anywhere
    try:
        with partial.open("xb") as file:
            file.writelines(data if isinstance(data, list) else [data])
            if durable:
                file.flush()
                os.fsync(file.fileno())
        replace_file(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def replace_file(new: Path, old: Path) -> None:
    """Rename, with patience: Windows refuses for as long as a reader has the old file open."""
    for pause in REPLACE_PAUSES:
        try:
            new.replace(old)
            return
        except PermissionError:
            time.sleep(pause)
    new.replace(old)
