"""Checking learners' files. Their code runs in another process, which stays ready for the next."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from typing import Self

from nlplab.engine.errors import InputError
from nlplab.engine.exercises.catalogue import MAX_BYTES, Sheet, sheets_answered
from nlplab.engine.exercises.findings import Finding
from nlplab.engine.files import reason
from nlplab.engine.machine import THREAD_VARIABLES
from nlplab.engine.messages import _, language

CALL_SECONDS = 2.0  # of CPU time, for one input
CHECK_SECONDS = 60.0  # for a whole file, with the libraries' loading
CRASHED = _("It crashed Python, or was ended by the system for the time or memory that it took.")


@dataclass(frozen=True)
class Request:
    sheet: Sheet
    path: str
    source: str
    explain: bool = True  # shrink a failure, and name it
    seconds: float = CALL_SECONDS


def read_answer(path: Path) -> str:
    """As Python itself reads a source file."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            message = _("{path} is larger than the limit of {limit} MB.")
            raise InputError(message.format(path=path, limit=MAX_BYTES >> 20))
        return decode_source(data)
    except OSError as error:
        raise InputError(
            _("Cannot read {path}: {reason}.", path=path, reason=reason(error))
        ) from None
    except (SyntaxError, UnicodeError):
        raise InputError(_("Python cannot read {path}. Save it as UTF-8.", path=path)) from None


class Checker:
    """Use it in a `with`, or `close` it. One thread at a time."""

    def __init__(self) -> None:
        self._server: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def check(self, path: Path, sheet: Sheet | None = None) -> list[Finding]:
        """A finding for each exercise that the file answers. A bad file is a finding too."""
        try:
            source = read_answer(path)
        except InputError as error:
            sheet = sheet or next(iter(sheets_answered("", path)), None)
            return [Finding(str(path), sheet.name if sheet else None, False, str(error))]
        if sheets := [sheet] if sheet else sheets_answered(source, path):
            return [self.ask(Request(each, str(path), source)) for each in sheets]
        return [Finding(str(path), None, False, _no_exercise(source, path))]

    def ask(self, request: Request) -> Finding:
        server = self._server = self._server or _start_server()
        assert server.stdin and server.stdout
        alarm = threading.Timer(CHECK_SECONDS, _kill, [server])
        alarm.daemon = True
        alarm.start()
        try:
            server.stdin.write(pickle.dumps(request))
            server.stdin.flush()
            reply: Finding | InputError = pickle.load(server.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            late = _("It did not finish within {seconds:g} s.", seconds=CHECK_SECONDS)
            message = CRASHED if not alarm.finished.is_set() else late
            reply = Finding(request.path, request.sheet.name, False, message)
            self.close()
        finally:
            alarm.cancel()
        if not hasattr(os, "fork"):
            self.close()
        if isinstance(reply, InputError):
            raise reply
        return reply

    def close(self) -> None:
        if server := self._server:
            self._server = None
            _kill(server)
            with suppress(OSError), server:  # closes its pipes, and waits for it
                pass


def _no_exercise(source: str, path: Path) -> str:
    try:
        compile(source, str(path), "exec", dont_inherit=True)
    except SyntaxError as error:
        cause = f"{type(error).__name__}: {error.msg.rstrip('.')}."
        return _("Line {line}: {message}", line=error.lineno or 1, message=cause)
    except (ValueError, RecursionError, MemoryError):
        return _("This is not Python.")
    return _("It defines no exercise's function. Keep the name that the skeleton gave it.")


def _start_server() -> "subprocess.Popen[bytes]":
    # -P: a learner's `random.py` must not stand in for the library. -B: no __pycache__ beside it.
    settings = {"PYTHONHASHSEED": "0", "NLPLAB_LANG": language()}
    return subprocess.Popen(
        [sys.executable, "-P", "-B", "-m", "nlplab.engine.exercises.server"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | dict.fromkeys(THREAD_VARIABLES, "1") | settings,
        start_new_session=True,
    )


def _kill(server: "subprocess.Popen[bytes]") -> None:
    """With whatever an answer has started."""
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(server.pid, signal.SIGKILL)
        else:
            server.kill()
