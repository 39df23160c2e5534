"""events.jsonl: a run's curves, appended by its worker and followed by any number of viewers.

{"kind": "start", "step": 100}       training goes on from here; later points are void
{"kind": "steps", "step": 103, "seconds": 2.5, "values": {"loss": [0.9, 0.8, 0.8]}}
{"kind": "dev", "step": 103, "seconds": 2.5, "scores": {"las": 61.2, "loss": 0.85}}
{"kind": "note", "text": "..."}

Dev scores from a sample also have "sample": [400, 2001, "sentences"].

A tracked loop may log any number at any step, so it gives each value's step and seconds:

{"kind": "points", "curves": {"reward": [[10, 0.3, -1.5], [20, 0.6, 0.5]]}}
"""

import json
import os
import re
from array import array
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from nlplab.engine.messages import _
from nlplab.engine.runs.bulk_steps import Steps, read_steps

BLOCK = 1 << 20  # bytes read at a time, in about ten milliseconds
_OTHER_EVENTS = re.compile(rb'(\n(?!\{"kind":"steps").*(?:\n(?!\{"kind":"steps").*)*)')
_DAMAGE = ValueError, KeyError, TypeError, AttributeError, RecursionError


class EventWriter:
    def __init__(self, path: Path) -> None:
        flags = os.O_RDWR | os.O_APPEND | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0)
        self.file = os.fdopen(os.open(path, flags, 0o666), "a+b")
        if self.file.seek(0, os.SEEK_END):
            self.file.seek(-1, os.SEEK_END)
            if self.file.read(1) != b"\n":  # a killed worker left half a line
                self.file.write(b"\n")

    def write(self, kind: str, **fields: Any) -> None:
        line = json.dumps({"kind": kind, **fields}, separators=(",", ":"))
        self.file.write(line.encode() + b"\n")
        self.file.flush()

    def write_dev(self, point: "DevPoint") -> None:
        self.write("dev", **{key: value for key, value in vars(point).items() if value is not None})

    def sync(self) -> None:
        os.fsync(self.file.fileno())


class Sample(NamedTuple):
    """The part of the dev data that some scores come from."""

    size: int
    total: int | None  # None if it is drawn afresh, as masks are
    unit: str

    def __str__(self) -> str:
        size, total, unit = self.size, self.total, _(self.unit)
        if total:
            return _("{size:,} of {total:,} {unit}", size=size, total=total, unit=unit)
        return _("{count:,} {unit}", count=size, unit=unit)

    @classmethod
    def from_json(cls, stored: Any) -> "Sample | None":
        if not stored:
            return None
        size, total, unit = stored
        return cls(int(size), total and int(total), str(unit))


@dataclass(frozen=True)
class DevPoint:
    step: int
    seconds: float
    scores: dict[str, float]
    sample: Sample | None = None  # None for the whole of the dev data


def dev_name(score: str) -> str:
    """A score's name beside training figures. One that is on the test split says so itself."""
    return score if score.startswith("test_") else f"dev_{score}"


class Places(NamedTuple):
    """Where a curve's values belong."""

    steps: "array[float]"
    seconds: "array[float]"


class History:
    """The curves so far. Element i of a training curve belongs to step i + 1, or its `places`.

    One that is read `gradually` takes a block at each `refresh`, and is `behind` until the last.
    """

    def __init__(self, path: Path, gradually: bool = False) -> None:
        self.path, self.gradually, self.behind = path, gradually, False
        self.train: dict[str, array[float]] = {}
        self.places: dict[str, Places] = {}
        self.seconds: array[float] = array("d")
        self.dev: list[DevPoint] = []
        self.notes: list[str] = []
        self._read_up_to = 0
        self.refresh()

    @property
    def steps(self) -> int:
        return len(self.seconds)

    def refresh(self) -> bool:
        """Read what was appended since the last call. True if there was anything."""
        before = self._read_up_to
        self._read_block()
        while self.behind and not self.gradually:
            self._read_block()
        return self._read_up_to > before

    def _read_block(self) -> None:
        try:
            with self.path.open("rb") as file:
                file.seek(self._read_up_to)
                block = file.read(BLOCK) + file.readline()
        except OSError:
            block = b""
        lines = block[: block.rfind(b"\n") + 1]  # the last may be unfinished
        self._read_up_to += len(lines)
        self.behind = len(lines) >= BLOCK
        # Stretches of training steps alternate with stretches of other events.
        for index, stretch in enumerate(_OTHER_EVENTS.split(b"\n" + lines[:-1])):
            if index % 2 or not self._apply_in_bulk(stretch[1:] + b"\n"):
                self._apply_each(stretch[1:])

    def _apply_in_bulk(self, lines: bytes) -> bool:
        try:
            self._add_steps(read_steps(lines))
        except _DAMAGE:
            return False
        return True

    def _apply_each(self, lines: bytes) -> None:
        for line in lines.split(b"\n"):
            try:
                self._apply(json.loads(line))
            except _DAMAGE:
                continue  # torn by a crash; the resumed run writes those steps again

    def _apply(self, event: dict[str, Any]) -> None:
        match event["kind"]:
            case "start":
                self._rewind(int(event["step"]))
            case "steps":
                values = {name: array("d", points) for name, points in event["values"].items()}
                self._add_steps(Steps([float(event["seconds"])], [len(values["loss"])], values))
            case "points":
                for name, triples in event["curves"].items():
                    steps, seconds, new = (array("d", each) for each in zip(*triples, strict=True))
                    places = self.places.setdefault(name, Places(array("d"), array("d")))
                    places.steps.extend(steps)
                    places.seconds.extend(seconds)
                    self.train.setdefault(name, array("d")).extend(new)
            case "dev":
                scores = {str(name): float(score) for name, score in event["scores"].items()}
                sample = Sample.from_json(event.get("sample"))
                point = DevPoint(int(event["step"]), float(event["seconds"]), scores, sample)
                while self.dev and self.dev[-1].step >= point.step:
                    self.dev.pop()
                self.dev.append(point)
            case "note":  # in the language that it was trained in; the starters' have translations
                if (note := _(str(event["text"]))) not in self.notes:
                    self.notes.append(note)

    def _add_steps(self, steps: Steps) -> None:
        if set(steps.counts) == {1}:
            self.seconds.extend(steps.ends)
        else:
            for end, count in zip(steps.ends, steps.counts, strict=True):
                before = self.seconds[-1] if self.seconds else 0.0
                pace = (end - before) / max(count, 1)  # a line's steps share its time evenly
                self.seconds.extend([before + pace * (i + 1) for i in range(count)])
        for name, points in steps.values.items():
            self.train.setdefault(name, array("d")).extend(points)

    def _rewind(self, step: int) -> None:
        for curve in (self.seconds, *self.train.values()):
            del curve[step:]
        self.dev = [point for point in self.dev if point.step <= step]

    def axis(self, name: str, by_time: bool = False) -> "array[float] | None":
        """The x of each of a training curve's values. None stands for 1, 2, 3, ..."""
        if places := self.places.get(name):
            return places.seconds if by_time else places.steps
        return self.seconds[: len(self.train.get(name, ()))] if by_time else None

    def last_logged(self) -> dict[str, float]:
        """The newest value of each curve that a tracked loop has logged."""
        return {name: self.train[name][-1] for name in self.places}

    def dev_names(self) -> list[str]:
        return list(dict.fromkeys(name for point in reversed(self.dev) for name in point.scores))

    def dev_at(self, step: int) -> DevPoint:
        """The dev scores that were newest at `step`."""
        return next((p for p in reversed(self.dev) if p.step <= step), DevPoint(0, 0.0, {}))

    def write(self, path: Path, up_to: int) -> None:
        """Start another run's events with these, as far as step `up_to`."""
        events = EventWriter(path)
        with events.file:
            for text in self.notes:
                events.write("note", text=text)
            up_to = min(up_to, self.steps)
            for start in range(0, up_to, 100):
                end = min(start + 100, up_to)
                values = {name: curve[start:end].tolist() for name, curve in self.train.items()}
                seconds = round(self.seconds[end - 1], 3)
                events.write("steps", step=end, seconds=seconds, values=values)
            for point in self.dev:
                if point.step <= up_to:
                    events.write_dev(point)
