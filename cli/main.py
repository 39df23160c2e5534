"""The `nlplab` command. It imports next to nothing until it knows what was asked."""

import os
import sys

from nlplab.engine.errors import USER_ERRORS, InputError
from nlplab.engine.messages import _


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        try:
            _run(sys.argv[1:])
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # `| head`: keep Python's own last flush from complaining
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        sys.exit(130)
    except MemoryError:
        sys.exit("nlplab: " + _("The memory ran out. Try a smaller input or model."))
    except USER_ERRORS as error:
        from nlplab.engine.files import reason
        from nlplab.tui.render.text import visible

        if isinstance(error, OSError) and error.strerror:
            error.strerror = reason(error)
        print(f"nlplab: {visible(str(error), keep_lines=True)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


def _is_plain_solve(arguments: list[str]) -> bool:
    """`solve PROBLEM [FILE]` with no option: importing Typer would take longer than solving."""
    options = [word for word in arguments if word.startswith("-") and word != "-"]
    return arguments[:1] == ["solve"] and len(arguments) in (2, 3) and not options


def _is_at_a_terminal() -> bool:
    return all(map(os.isatty, (0, 1, 2))) and os.environ.get("TERM") != "dumb"


def _run(arguments: list[str]) -> None:
    if not arguments and _is_at_a_terminal():
        sys.argv[1:] = arguments = ["tui", "--offer-lesson"]
    if _is_plain_solve(arguments):
        from nlplab.console.solving import print_answer

        print_answer(*arguments[1:])
        return

    import atexit
    import gc

    from nlplab.engine.machine import THREAD_VARIABLES, default_threads

    gc.set_threshold(200_000)  # imports and readers make many objects, and almost no cycles
    atexit.register(gc.freeze)  # nor should leaving look for any
    for variable in THREAD_VARIABLES:  # NumPy and torch read these when they are imported
        os.environ.setdefault(variable, str(default_threads()))
    from nlplab.commands import build_app

    build_app(arguments)(prog_name="nlplab")
