"""A run is a folder. One detached worker writes it; everything else only follows it."""

import json
import os
import re
import shutil
import time
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.files import write_atomically
from nlplab.engine.machine import runs_folder
from nlplab.engine.messages import N_, _
from nlplab.engine.runs.config import Config, check_types
from nlplab.engine.runs.events import Sample

if TYPE_CHECKING:
    from filelock import BaseFileLock

START_GRACE = 15.0  # seconds that a new worker has to take the lock


class State(StrEnum):
    STARTING = N_("starting")  # launched; the worker does not hold the lock yet
    LOADING = N_("loading")
    RUNNING = N_("running")
    PAUSED = N_("paused")
    FINISHED = N_("finished")
    STOPPED = N_("stopped")
    FAILED = N_("failed")
    DIVERGED = N_("diverged")
    REFUSED = N_("refused")  # bad data or settings: no step was taken
    INTERRUPTED = N_("interrupted")
    DAMAGED = N_("damaged")

    @property
    def alive(self) -> bool:
        return self in (State.STARTING, State.LOADING, State.RUNNING, State.PAUSED)


@dataclass(frozen=True)
class Status:
    """status.json: small, so that a list of hundreds of runs reads no curves."""

    state: State
    step: int = 0
    seconds: float = 0.0
    progress: float = 0.0
    seconds_left: float = 0.0
    speed: float = 0.0  # items a second
    scores: dict[str, float] = field(default_factory=dict)
    message: str = ""
    written: float = 0.0
    sample: Sample | None = None  # what the scores come from, unless it is all the dev data

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Status":
        sample = Sample.from_json(stored.get("sample"))
        return replace(cls(**stored), state=State(stored["state"]), sample=sample)


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def config_path(self) -> Path:
        return self.folder / "config.json"

    @property
    def events_path(self) -> Path:
        return self.folder / "events.jsonl"

    @property
    def data_path(self) -> Path:
        return self.folder / "data.json"

    @property
    def resume_path(self) -> Path:
        return self.folder / "resume.safetensors"

    @property
    def log_path(self) -> Path:
        return self.folder / "worker.log"

    @property
    def pause_flag(self) -> Path:
        return self.folder / "pause"

    @property
    def stop_flag(self) -> Path:
        return self.folder / "stop"

    def checkpoint_path(self, step: int) -> Path:
        return self.folder / "checkpoints" / f"{step:09d}.safetensors"

    def checkpoints(self) -> list[int]:
        paths = self.folder.glob("checkpoints/*.safetensors")
        return sorted(int(path.stem) for path in paths if re.fullmatch("[0-9]{9}", path.stem))

    def config(self) -> Config:
        return Config.read(self.config_path)

    def refuse_if_tracked(self, consequence: str) -> None:
        if self.config().tracked:
            message = _("{name} holds only what your own program logged: {consequence}.")
            raise InputError(message.format(name=self.name, consequence=consequence))

    def lock(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self.folder / "lock", thread_local=False)

    def has_worker(self) -> bool:
        """Only the lock knows: a dead worker's process id can linger or be reused."""
        from filelock import Timeout

        if not self.folder.is_dir():
            return False
        try:
            # A second look, because another viewer may be holding it for this same test.
            with self.lock().acquire(timeout=0.002, poll_interval=0.002):
                return False
        except Timeout:
            return True
        except (OSError, NotImplementedError):  # read-only, or no locks: no worker can be here
            return False

    def status(self) -> Status:
        status = self.stored_status()
        just_launched = 0 <= time.time() - status.written < START_GRACE
        if not status.state.alive or (status.state is State.STARTING and just_launched):
            return status
        if self.has_worker():
            return status
        status = self.stored_status()  # it may have ended properly between the two looks
        return (
            replace(status, state=State.INTERRUPTED, message="") if status.state.alive else status
        )

    def stored_status(self) -> Status:
        """What was last written, by a worker that may have died since."""
        try:
            status = Status.from_json(dict(json.loads((self.folder / "status.json").read_bytes())))
            check_types(status, step=int, scores=dict, message=str)
            times = status.seconds, status.seconds_left, status.written
            numbers = *times, status.progress, status.speed, *status.scores.values()
            if not all(isinstance(each, int | float) for each in numbers):
                raise TypeError("not a number")
        except (OSError, ValueError, KeyError, TypeError, RecursionError):
            return Status(State.INTERRUPTED)  # a power cut can leave the file empty
        return status

    def write_status(self, status: Status) -> None:
        stored = asdict(replace(status, written=time.time()))
        try:
            write_atomically(self.folder / "status.json", json.dumps(stored).encode())
        except PermissionError:
            # On Windows a reader can hold the file for long. Missed progress must not end a run.
            if status.state is not State.RUNNING:
                raise

    def size(self) -> int:
        """Bytes on disk."""
        total = 0
        for path in self.folder.rglob("*"):
            try:
                total += path.lstat().st_size
            except FileNotFoundError:  # the worker has just renamed it
                continue
        return total

    def pause(self) -> None:
        self._raise_flag(self.pause_flag)

    def stop(self) -> None:
        self._raise_flag(self.stop_flag)

    def _raise_flag(self, flag: Path) -> None:
        state = self.status().state
        if not state.alive:
            raise InputError(
                _("{name} is not running: it is {state}.", name=self.name, state=_(state))
            )
        self.refuse_if_tracked(_("pause or stop that program itself"))
        write_atomically(flag, b"")

    def remove(self) -> None:
        if self.folder.parent != runs_folder():
            message = _("{folder} is not in {home}, so it is left alone.")
            raise InputError(message.format(folder=self.folder, home=runs_folder()))
        if self.status().state.alive:
            raise InputError(_("{name} is still running. Stop it first.", name=self.name))
        if self.folder.is_symlink():
            self.folder.unlink()
        else:
            shutil.rmtree(self.folder)


def is_run_name(name: str) -> bool:
    return re.fullmatch(r"\w[\w .+=-]{0,59}", name) is not None and name[-1] not in ". "


def find_run(name: str) -> Run:
    """A run by its name or its folder."""
    if is_run_name(name) and (runs_folder() / name).is_dir():
        return Run(runs_folder() / name)
    folder = Path(name).expanduser()
    if len(name) < 1000 and (folder / "config.json").is_file():
        return Run(folder.resolve())
    raise InputError(
        _("No run is called {name}. `nlplab runs list` shows them.", name=quoted(name, 200))
    )


@dataclass(frozen=True)
class Listing:
    run: Run
    config: Config | None  # None if it cannot be read
    status: Status


_settled: dict[str, tuple[tuple[int, int], Listing]] = {}


def list_runs() -> list[Listing]:
    """Newest first. A damaged run is listed as such and hides no other."""
    try:
        with os.scandir(runs_folder()) as entries:
            folders = [entry for entry in entries if is_run_name(entry.name) and entry.is_dir()]
    except OSError:
        return []
    listings = filter(None, map(_listing, folders))
    return sorted(listings, key=lambda each: -each.config.created if each.config else 0)


def _listing(folder: os.DirEntry[str]) -> Listing | None:
    """The app asks every few seconds, so a run that has ended is read again only if it changed."""
    try:
        stamp = folder.inode(), folder.stat().st_mtime_ns
    except OSError:  # removed just now
        return None
    if folder.path in _settled and _settled[folder.path][0] == stamp:
        return _settled[folder.path][1]
    run = Run(Path(folder.path))
    try:
        listing = Listing(run, run.config(), run.status())
    except InputError as error:
        return Listing(run, None, Status(State.DAMAGED, message=str(error)))
    if not listing.status.state.alive:
        _settled[folder.path] = stamp, listing
    return listing
