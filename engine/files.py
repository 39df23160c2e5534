"""Reading text, and writing files so that a crash never leaves half of one."""

import gzip
import os
import zlib
from pathlib import Path
from typing import BinaryIO

from nlplab.engine.errors import InputError, quoted

MAX_TEXT_BYTES = 1 << 30


def decode(data: bytes, name: object, encoding: str = "utf-8") -> str:
    """Text with no BOM, whose lines end in a line feed."""
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"--encoding {quoted(encoding)} is not a known encoding.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = f"this is not {encoding} text. Name its encoding with --encoding, such as gb18030."
        raise InputError.at(name, line, cause) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_stream(stream: BinaryIO, name: object, encoding: str, limit: int = MAX_TEXT_BYTES) -> str:
    data = stream.read(limit + 1)
    _check_size(len(data), name, limit)
    return decode(data, name, encoding)


def read_text(path: Path, encoding: str = "utf-8", limit: int = MAX_TEXT_BYTES) -> str:
    """A text file, plain or gzipped, of at most `limit` bytes."""
    try:
        _check_size(path.stat().st_size, path, limit)
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            return read_stream(file, path, encoding, limit)  # type: ignore[arg-type]
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {reason(error)}.") from None


def _check_size(size: int, name: object, limit: int) -> None:
    if size > limit:
        raise InputError(f"{name} is larger than the limit of {limit >> 20:,} MB.")


def reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def write_atomically(path: Path, data: bytes, durable: bool = False) -> None:
    """Readers see the old file or the new one. With `durable`, so does the next boot."""
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)  # in someone else's run it could be a link to anywhere
    try:
        with partial.open("xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
