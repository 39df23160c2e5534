"""A run that someone's own training loop writes, with no worker, data or weights of ours.

The loop only queues its numbers. A thread writes them a few times a second, and holds the run's
lock meanwhile, so a loop that is killed shows as interrupted.
"""

import itertools
import math
import re
import sys
import threading
import time
import warnings
import weakref
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from nlplab.engine.errors import InputError, RunError, quoted
from nlplab.engine.files import reason
from nlplab.engine.launch import create
from nlplab.engine.messages import _
from nlplab.engine.runs.config import TRACKED, Budget, Config
from nlplab.engine.runs.events import DevPoint, EventWriter
from nlplab.engine.runs.run import Run, State, Status
from nlplab.engine.settings import Value

WRITE_EVERY = 0.2  # seconds
LAST_STEP = 2**53  # a float counts no further
WENT_BACK = _("The steps that were given went back, so they are counted on instead.")
_SPLIT = re.compile(r"(?i)(?:(train|training)|dev|val|valid|validation|eval|(test))[_/ ](.+)")


class Curve(NamedTuple):
    name: str
    dev: bool


class Point(NamedTuple):
    curve: Curve
    step: int
    seconds: float
    value: float


class Tracker:
    """What `nlplab.api.track` returns. It ends with its `with`, or `finish`, or when it is gone."""

    def __init__(self, name: str, steps: int | None, settings: Mapping[str, object]) -> None:
        plain = {key: _setting(value) for key, value in settings.items()}
        config = Config(TRACKED, plain, _program(), budget=Budget(steps=steps))
        numbered = (f"{name[:54]}-{n}" for n in itertools.count(2))
        run = create(config, itertools.chain([name], numbered))
        self.name, self.step = run.name, 0
        self._curves: dict[str, Curve] = {}  # by the name that each is logged under
        self._last_steps: dict[Curve, int] = {}
        self._last_dev_step = 0
        self._writer = _Writer(run, steps)
        weakref.finalize(self, self._writer.abandon)  # which Python also calls as it exits

    def __repr__(self) -> str:
        return f"<run {self.name} at step {self.step:,}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._writer.end(error)

    def finish(self) -> None:
        self._writer.end(None)

    def log(
        self, numbers: Mapping[str, Any] | None = None, /, step: Any = None, **named: Any
    ) -> None:
        """Without a `step`, the next one begins when a name comes again."""
        writer = self._writer
        if writer.ended.is_set():
            raise InputError(_("{name} has ended. Call track again for a new run.", name=self.name))
        if numbers is not None:
            if not isinstance(numbers, Mapping):
                raise InputError(_("Give each number a name, as in log(loss=0.5)."))
            named = {**numbers, **named}
            step = named.pop("step", step)
        values = {self._curve(name): value for name, value in _numbers(named)}
        if step is not None:
            self.step = _step(step)
        elif not self.step or any(self._last_steps.get(c, -1) >= self.step for c in values):
            self.step += 1
        seconds = time.monotonic() - writer.began
        for curve, value in values.items():
            writer.queue.append(Point(curve, self._step_for(curve), seconds, value))
        writer.error_before = _uncaught_error()

    def _step_for(self, curve: Curve) -> int:
        """A curve never doubles back, as it would if each epoch counted its batches from 0."""
        step, last = self.step, self._last_steps.get(curve, 0)
        if step < last:
            step, self._writer.note = last + 1, WENT_BACK
        if curve.dev:  # the dev scores share their steps
            step = self._last_dev_step = max(step, self._last_dev_step)
        self._last_steps[curve] = step
        return step

    def _curve(self, name: str) -> Curve:
        """`train_loss` and `val_loss` are drawn together, but no two names share a curve."""
        if name not in self._curves:
            split = _SPLIT.fullmatch(name)
            short = name if not split else f"test_{split[3]}" if split[2] else split[3]
            dev = split is not None and not split[1]
            choices = itertools.chain([short, name], (f"{name}_{n}" for n in itertools.count(2)))
            curves = (Curve(choice, dev) for choice in choices)
            self._curves[name] = next(c for c in curves if c not in self._curves.values())
        return self._curves[name]


class _Writer:
    def __init__(self, run: Run, steps: int | None) -> None:
        self.run, self.steps, self.lock = run, steps, run.lock()
        self.queue: deque[Point] = deque()
        self.note = ""  # still to be written
        self.status, self.dev = Status(State.RUNNING), DevPoint(0, 0.0, {})
        self.began, self.ended = time.monotonic(), threading.Event()
        self.outcome = State.FINISHED, ""
        self.error_before = _uncaught_error()
        try:
            self.lock.acquire(timeout=3, poll_interval=0.01)  # viewers take it for an instant
            self.events = EventWriter(run.events_path)
            run.write_status(self.status)
        except (OSError, NotImplementedError) as error:
            raise RunError(
                _("Cannot write to {folder}: {reason}.", folder=run.folder, reason=reason(error))
            ) from None
        self.thread = threading.Thread(target=self._keep_writing, daemon=True)
        self.thread.start()

    def end(self, error: BaseException | None) -> None:
        if not self.ended.is_set():
            self.outcome = _outcome(error)
            self.ended.set()
        if threading.current_thread() is not self.thread:  # the collector may call from there
            self.thread.join()

    def abandon(self) -> None:
        """With no `with` to tell us, an error that has been printed since the last number does."""
        error = _uncaught_error()
        self.end(None if error is self.error_before else error)

    def _keep_writing(self) -> None:
        try:
            with self.events.file:
                while not self.ended.wait(WRITE_EVERY):
                    if self.queue:
                        self._write_queue()
                        self.run.write_status(self.status)
                self._write_queue()
            state, message = self.outcome
            progress = 1.0 if state is State.FINISHED else self.status.progress
            last = replace(self.status, state=state, message=message, progress=progress)
            self.run.write_status(last)
        except OSError as error:  # a full disk must not cost the training too
            self.queue = deque(maxlen=0)
            warnings.warn(
                _("{run} is no longer written: {reason}.", run=self.run.name, reason=reason(error)),
                stacklevel=1,
            )
        finally:
            self.lock.release()

    def _write_queue(self) -> None:
        points = [self.queue.popleft() for _ in range(len(self.queue))]
        curves: dict[str, list[tuple[int, float, float]]] = {}
        scores = dict(self.status.scores)
        for (name, dev), step, seconds, value in points:
            if dev:
                others = self.dev.scores if self.dev.step == step else {}
                self.dev = DevPoint(step, round(seconds, 3), others | {name: value})
                self.events.write_dev(self.dev)
                scores[name] = value
            else:
                curves.setdefault(name, []).append((step, round(seconds, 3), value))
        if curves:
            self.events.write("points", curves=curves)
        if self.note:
            self.events.write("note", text=self.note)
            self.note = ""
        if points:
            step = max(self.status.step, max(point.step for point in points))
            self._advance(step, points[-1].seconds, scores)

    def _advance(self, step: int, seconds: float, scores: dict[str, float]) -> None:
        progress = min(1.0, step / self.steps) if self.steps else 0.0
        left = seconds * (1 / progress - 1) if progress else 0.0
        finite = {name: score for name, score in scores.items() if math.isfinite(score)}
        self.status = Status(State.RUNNING, step, seconds, progress, left, scores=finite)


def _numbers(named: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, float]]:
    """`dev={"f1": 80}` is `dev_f1=80`, and None is no number."""
    for key, value in named.items():
        name = f"{within}{key}"
        if isinstance(value, dict):
            yield from _numbers(value, f"{name}_")
        elif value is not None:
            yield name, _number(name, value)


def _number(name: str, value: Any) -> float:
    try:
        return float(value.item() if hasattr(value, "item") else value)
    except (TypeError, ValueError, RuntimeError, OverflowError):
        if hasattr(value, "shape"):
            what = _("of shape {shape}", shape=tuple(value.shape))
        else:
            what = quoted(repr(value))
        raise InputError(
            _("{name} must be one number, and is {what}.", name=name, what=what)
        ) from None


def _step(step: Any) -> int:
    number = _number("step", step)
    if not (number.is_integer() and 0 <= number < LAST_STEP):
        raise InputError(_("step is a whole number from 0, not {number:g}.", number=number))
    return int(number)


def _setting(value: Any) -> Value:
    value = value.tolist() if hasattr(value, "tolist") else value
    return value if isinstance(value, bool | int | float | str) else str(value)


def _program() -> str:
    """The script, which stands where another run has its data."""
    script = getattr(sys.modules["__main__"], "__file__", None)
    return str(Path(script).absolute()) if script else "Python"


def _uncaught_error() -> BaseException | None:
    return vars(sys).get("last_value")


def _outcome(error: BaseException | None) -> tuple[State, str]:
    if error is None or (isinstance(error, SystemExit) and not error.code):
        return State.FINISHED, ""
    if isinstance(error, KeyboardInterrupt):
        return State.STOPPED, ""
    return State.FAILED, _(
        "Its program raised {kind}: {error}", kind=type(error).__name__, error=str(error)[:300]
    )
