"""Noticing that a file was saved."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from watchfiles import watch


def saves(files: Sequence[Path], stop: threading.Event | None = None) -> Iterator[list[Path]]:
    """All the files at first, and then those whose contents have changed, as they do."""
    seen: dict[Path, bytes] = {}

    def changed() -> list[Path]:
        before = dict(seen)
        for file in files:
            try:
                with file.open("rb") as opened:
                    seen[file] = opened.read(2 << 20)
            except OSError:  # an editor is replacing it
                continue
        return [file for file in files if seen.get(file) != before.get(file)]

    yield changed()
    # Folders, since editors save by renaming. A network drive sends no events, hence the timeout.
    folders = {file.resolve().parent for file in files}
    for _ in watch(
        *folders,
        watch_filter=None,
        debounce=200,
        step=30,
        stop_event=stop,
        rust_timeout=400,
        yield_on_timeout=True,
        recursive=False,
    ):
        if saved := changed():
            yield saved
