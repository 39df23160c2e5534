"""Copying the current folder for a program under test, so that its relative names still work.

Nothing is linked, since through a link the program would write over the user's own file.
"""

import re
import shutil
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from nlplab.engine.limits import MB

SMALL_BYTES, MOST_UNNAMED = MB, 500
_WORD = re.compile(r"\w+")


def mirror(folder: Path, program: str, is_left_out: Callable[[Path], bool]) -> None:
    """Copy whatever the text of the `program` names, and the nearest few of the other entries.

    The current folder may be a whole home, so it cannot all be copied.
    """
    words = set(_WORD.findall(program))

    def is_named(name: str) -> bool:
        return words.issuperset(_WORD.findall(name))

    def is_wanted(path: Path) -> bool:
        if not path.is_file() or is_left_out(path):
            return False
        return path.stat().st_size < SMALL_BYTES or is_named(path.name)

    waiting, room = deque([Path()]), MOST_UNNAMED
    while waiting:
        for path in _entries(waiting.popleft()):
            if not is_named(path.stem):  # a module is named without its ending
                if not room or path.name.startswith("."):
                    continue
                room -= 1
            with suppress(OSError):  # what we cannot read, the program could not have either
                if path.is_dir() and not _leads_back(path, folder):
                    (folder / path).mkdir()
                    waiting.append(path)
                elif is_wanted(path):
                    shutil.copy(path, folder / path)


def _leads_back(path: Path, copy: Path) -> bool:
    """Whether it is a link to a folder above itself, or holds the very copy that is being made."""
    target = path.resolve()
    return any(each.resolve().is_relative_to(target) for each in (path.parent, copy))


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []
