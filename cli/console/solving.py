"""What `nlplab solve` does with or without Typer. Every import here is on its clock."""

from __future__ import annotations

import gc
import os
import sys

from nlplab.engine.contest import find_problem
from nlplab.engine.files import read_stream, read_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nlplab.engine.contest.problem import Problem


def read_problem(name: str, file: str | None = None, encoding: str = "utf-8") -> Problem:
    kind = find_problem(name)
    if file not in (None, "-"):
        problem = kind.read(read_text(str(file), encoding, kind.MAX_BYTES), str(file))
    else:
        if sys.stdin.isatty():
            end = "Ctrl-Z" if sys.platform == "win32" else "Ctrl-D"
            print(f"Type or paste the input, then press {end} on a new line.", file=sys.stderr)
        text = read_stream(sys.stdin.buffer, "standard input", encoding, kind.MAX_BYTES)
        problem = kind.read(text, "standard input")
    for note in problem.notes():
        print(note, file=sys.stderr)
    return problem


def print_answer(name: str, file: str | None = None) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # a large input loads NumPy, not for BLAS
    gc.disable()  # no solver makes cycles, and looking for them is a tenth of the time
    print(read_problem(name, file).answer())
    gc.freeze()  # nor should leaving look for any
