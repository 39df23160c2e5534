"""Decoded data, kept on disk so that a second start is quick."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from nlplab.engine.checkpoint import Checkpoint
from nlplab.engine.errors import InputError
from nlplab.engine.machine import cache_folder
from nlplab.engine.messages import language

KEPT = 8  # the newest entries; older ones are removed
WORTH_KEEPING = 100_000  # bytes; less is quicker to read again


def cached(files: Sequence[Path], key: object, decode: Callable[[], Checkpoint]) -> Checkpoint:
    """What `decode` makes of `files`. `key` holds whatever else its result depends on."""
    stamps = [(str(f.absolute()), (stat := f.stat()).st_size, stat.st_mtime_ns) for f in files]
    if sum(size for _, size, _ in stamps) < WORTH_KEEPING:
        return decode()
    folder = cache_folder() / "decoded"
    name = ascii((stamps, key, language()))  # what was decoded may hold notes for the user
    path = folder / hashlib.sha256(name.encode()).hexdigest()[:32]
    with suppress(InputError):  # not there yet, or damaged
        return Checkpoint.read(path)
    decoded = decode()
    with suppress(OSError):  # without a cache it is only slower
        folder.mkdir(parents=True, exist_ok=True)
        for old in sorted(folder.iterdir(), key=lambda file: -file.stat().st_mtime)[KEPT - 1 :]:
            old.unlink()
        decoded.write(path)
    return decoded
