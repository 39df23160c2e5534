"""A learner's file as it runs: what it prints and calls, and which of its lines is to blame."""

import io
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from nlplab.engine.errors import quoted
from nlplab.engine.messages import _

MAX_PRINTED = 600  # characters that are kept
ENDLESS = _("It did not finish in time. Does a loop never end?")


class StoppedError(BaseException):
    """Raised inside a call that has run for too long."""


class ReadsInputError(BaseException):
    """Not an Exception, so that a loop which asks until it gets an answer does not swallow it."""


class NoInput(io.TextIOBase):
    def read(self, *_: object) -> str:
        raise ReadsInputError

    readline = read  # type: ignore[assignment]
    buffer = property(lambda self: self)


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or "can't allocate memory" in str(error)  # torch's words


class Learner(io.TextIOBase):
    """It stands in for standard output, too."""

    def __init__(self, path: str, source: str) -> None:
        self.path, self.source = path, source
        self.name = Path(path).name
        self.printed = ""
        self.printed_at: int | None = None
        self.borrowed: tuple[str, int | None] | None = None  # what to say of it, and the line

    def load(self) -> dict[str, Any]:
        """Run the file as an import would, so that its `__main__` part is left out."""
        module = sys.modules["learner"] = ModuleType("learner")
        module.__file__ = self.path
        if (folder := str(Path(self.path).absolute().parent)) not in sys.path:
            sys.path.append(folder)  # one answer may build on another
        exec(compile(self.source, self.path, "exec", dont_inherit=True), vars(module))
        return vars(module)

    def write(self, text: str) -> int:
        self.printed_at = self.printed_at or self.line_of(sys._getframe())
        self.printed = (self.printed + text[:MAX_PRINTED])[:MAX_PRINTED]
        return len(text)

    def line_of(self, frame: FrameType | None) -> int | None:
        """The innermost of the learner's lines that led to `frame`."""
        while frame and frame.f_code.co_filename != self.path:
            frame = frame.f_back
        return frame.f_lineno if frame else None

    def explain(self, error: BaseException) -> tuple[str, int | None]:
        """A sentence, and the learner's line."""
        walked = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in walked if frame.f_code.co_filename == self.path]
        if isinstance(error, RecursionError):
            lines.sort(key=Counter(lines).__getitem__)  # the call that repeats
        line = lines[-1] if lines else None
        said = "".join(str(error).strip().splitlines()[:1])[:200].rstrip(".")
        if isinstance(error, SyntaxError) and error.filename == self.path:
            return f"{type(error).__name__}: {error.msg.rstrip('.')}.", error.lineno
        if is_out_of_memory(error):
            return _("It ran out of memory. Does something grow without end?"), line
        if isinstance(error, StoppedError):
            return ENDLESS, line
        if isinstance(error, ReadsInputError):
            return _("It waits for input(), but all that it needs comes as arguments."), line
        if isinstance(error, NotImplementedError) and not said:
            return _("It is not written yet: it raises NotImplementedError."), line
        if isinstance(error, SystemExit):
            return _("It exits the program. Return the result instead."), line
        return f"{type(error).__name__}: {said}." if said else f"{type(error).__name__}.", line

    @contextmanager
    def noting_calls(self, ready_made: Collection[str], solution: object) -> Iterator[None]:
        """Set `borrowed` if the work is handed to one of those functions, or to nlplab."""

        def note(frame: FrameType, event: str, callee: Any) -> None:
            if event == "c_call":
                name, ours = callee.__name__, False
            elif event == "call" and frame.f_code.co_filename != self.path:
                name, module = frame.f_code.co_name, frame.f_globals.get("__name__", "")
                direct = frame.f_back is not None and frame.f_back.f_code.co_filename == self.path
                ours = module.startswith("nlplab.") and ".exercises." not in module and direct
                if ours and name == "__call__":  # a Replaceable
                    name = getattr(frame.f_locals.get("self"), "__name__", name)
                ours = ours or frame.f_code is getattr(solution, "__code__", None)
            else:
                return
            if (ours or name in ready_made) and not self.borrowed:
                if ours:
                    message = _("It calls nlplab's own {name}. The exercise is to write that.")
                else:
                    message = _("It calls the library's {name}. The exercise is to write that.")
                self.borrowed = message.format(name=quoted(name)), self.line_of(frame)

        sys.setprofile(note)
        try:
            yield
        finally:
            sys.setprofile(None)

    def first_line(
        self, work: Callable[[], object], spoilt: Callable[[list[Any]], bool]
    ) -> int | None:
        """The line after which `spoilt(local values)` is first true; else the last that ran."""
        current: dict[FrameType, int] = {}
        culprits: list[int] = []
        last = None

        def trace(frame: FrameType, event: str, result: Any) -> Any:
            nonlocal last
            if frame.f_code.co_filename != self.path or culprits:
                return None
            values = [*frame.f_locals.values(), result if event == "return" else None]
            with suppress(Exception):  # a value of theirs that cannot be looked at
                if frame in current and spoilt(values):
                    culprits.append(current[frame])
            if event != "call":
                last = current[frame] = frame.f_lineno
            return trace

        sys.settrace(trace)
        try:
            work()
        finally:
            sys.settrace(None)
        return culprits[0] if culprits else last
