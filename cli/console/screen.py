"""Handing the terminal to the app."""

import os
import sys

from nlplab.engine.errors import InputError
from nlplab.engine.messages import _
from nlplab.tui.app import LabApp, Opener


def run_app(pane: str, opener: Opener | None = None, light: bool = False) -> None:
    """Any data on standard input must have been read by now: the keys take its place."""
    if not sys.stderr.isatty():  # which is where Textual draws
        raise InputError(_("This needs a terminal. Over SSH, connect with `ssh -t`."))
    if not sys.stdin.isatty():
        terminal = "CONIN$" if sys.platform == "win32" else os.ttyname(sys.stderr.fileno())
        os.dup2(os.open(terminal, os.O_RDWR), sys.stdin.fileno())
    sys.setswitchinterval(0.001)  # a key waits less long for a busy background thread
    app = LabApp(pane, opener, light)
    if refusal := app.run():
        raise refusal
    if app.running_runs:
        print(
            _("Training goes on in the background. `nlplab tui` shows it again."), file=sys.stderr
        )
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(app.return_code or 0)  # a background thread may be deep inside torch
