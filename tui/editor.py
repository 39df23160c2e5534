"""Lending the terminal to the user's editor, since many have only one window."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import reason
from nlplab.engine.messages import _

FALLBACKS = ("nano", "vim", "vi", "notepad")
TAKE_A_LINE = {"nano", "vi", "vim", "nvim", "emacs", "micro"}  # as +LINE


def editor_command(path: Path, line: int | None) -> list[str]:
    chosen = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    chosen = chosen or next(filter(shutil.which, FALLBACKS), "")
    if not chosen:
        raise InputError(
            _("No editor was found, and EDITOR is not set. The file is {path}.", path=path)
        )
    try:
        words = [word.strip('"') for word in shlex.split(chosen, posix=sys.platform != "win32")]
    except ValueError as error:
        raise InputError(
            _("Cannot start the editor {editor}: {error}.", editor=quoted(chosen, 80), error=error)
        ) from None
    place = [f"+{line}"] if line and Path(words[0]).stem in TAKE_A_LINE else []
    return [shutil.which(words[0]) or words[0], *words[1:], *place, str(path)]


def edit(app: App[Any], path: Path, line: int | None = None) -> None:
    command, failure = editor_command(path, line), ""
    try:
        with app.suspend():
            try:  # in here, or the app would stay suspended
                subprocess.run(command, stdout=sys.__stderr__, check=False)
            except OSError as error:
                failure = reason(error)
    except SuspendNotSupported:
        failure = _("this terminal cannot be lent to it")
    if failure:
        message = _("Cannot start the editor {editor}: {failure}. The file is {path}.")
        raise InputError(message.format(editor=command[0], failure=failure, path=path))
