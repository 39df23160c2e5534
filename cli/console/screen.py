"""Handing the terminal to the app."""

import os
import sys
from contextlib import suppress

from nlplab.engine.errors import InputError
from nlplab.engine.messages import _, remember_language
from nlplab.engine.stand_ins import STAND_INS
from nlplab.tui.app import LabApp, Opener


def run_app(pane: str, opener: Opener | None = None, light: bool = False) -> None:
    """Any data on standard input must have been read by now: the keys take its place."""
    if not sys.stderr.isatty():  # which is where Textual draws
        raise InputError(_("This needs a terminal. Over SSH, connect with `ssh -t`."))
    if was_piped := not sys.stdin.isatty():
        terminal = "CONIN$" if sys.platform == "win32" else os.ttyname(sys.stderr.fileno())
        os.dup2(os.open(terminal, os.O_RDWR), sys.stdin.fileno())
    sys.setswitchinterval(0.001)  # a key waits less long for a busy background thread
    app = LabApp(pane, opener, light)
    if refusal := app.run():
        raise refusal
    if app.running_runs and not app.restarts_in:
        message = _("Training goes on in the background. `nlplab tui` shows it again.")
        print(message, file=sys.stderr)
    sys.stdout.flush()
    sys.stderr.flush()
    if app.restarts_in:
        _restart(app, same_command=app.current == pane and opener is not None and not was_piped)
    os._exit(app.return_code or 0)  # a background thread may be deep inside torch


def _restart(app: LabApp, same_command: bool) -> None:
    """In the other language. Keys and forms got their words when they were imported."""
    with suppress(OSError):  # with a read-only home it still holds for this once
        remember_language(app.restarts_in)
    os.environ["NLPLAB_LANG"] = app.restarts_in
    own_code = [f"--with={each.path}" for each in STAND_INS]
    theme = [] if app.current_theme.dark else ["--light"]
    arguments = sys.argv[1:] if same_command else ["tui", app.current, *own_code, *theme]
    os.execv(sys.executable, [sys.executable, "-m", "nlplab", *arguments])
