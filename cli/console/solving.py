"""What `nlplab solve` does with or without Typer. Every import here is on its clock."""

from __future__ import annotations

import gc
import os
import sys

from nlplab.engine.contest import find_problem
from nlplab.engine.files import read_stream, read_text
from nlplab.engine.messages import _

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nlplab.engine.contest.problem import Problem


class _StandardInput:
    """Its name is looked up only if an error has to give it."""

    def __str__(self) -> str:
        return _("standard input")


def read_problem(name: str, file: str | None = None, encoding: str = "utf-8") -> Problem:
    kind = find_problem(name)
    if file not in (None, "-"):
        problem = kind.read(read_text(str(file), encoding, kind.MAX_BYTES), str(file))
    else:
        if sys.stdin.isatty():
            end = "Ctrl-Z" if sys.platform == "win32" else "Ctrl-D"
            print(
                _("Type or paste the input, then press {key} on a new line.", key=end),
                file=sys.stderr,
            )
        source = _StandardInput()
        problem = kind.read(read_stream(sys.stdin.buffer, source, encoding, kind.MAX_BYTES), source)
    for note in problem.notes():
        print(note, file=sys.stderr)
    return problem


def print_answer(name: str, file: str | None = None) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # a large input loads NumPy, not for BLAS
    gc.disable()  # no solver makes cycles, and looking for them is a tenth of the time
    print(read_problem(name, file).answer())
    gc.freeze()  # nor should leaving look for any
