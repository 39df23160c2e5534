"""Taking a resume back: only the worker can tell that it cannot go on, and by then the run's
state and budget have been changed for it."""

import json
from dataclasses import asdict, dataclass

from nlplab.engine.files import write_atomically
from nlplab.engine.runs.run import Run, Status

NOTE = "before-resume.json"
REFUSAL = "refusal.txt"


@dataclass(frozen=True)
class Undo:
    config: str  # the text of config.json
    status: Status

    @staticmethod
    def leave(run: Run, status: Status) -> None:
        """Note how the run stands, for the worker that is about to start."""
        undo = Undo(run.config_path.read_text("utf-8"), status)
        (run.folder / REFUSAL).unlink(missing_ok=True)
        write_atomically(run.folder / NOTE, json.dumps(asdict(undo)).encode())

    @classmethod
    def take(cls, run: Run) -> "Undo | None":
        """None unless this worker was started by a resume."""
        if (text := _take(run, NOTE)) is None:
            return None
        stored = json.loads(text)
        return cls(stored["config"], Status.from_json(stored["status"]))

    def apply(self, run: Run, cause: str) -> None:
        write_atomically(run.folder / REFUSAL, cause.encode(errors="backslashreplace"))
        write_atomically(run.config_path, self.config.encode(), durable=True)
        run.write_status(self.status)  # last: whoever is watching then looks for the cause


def take_refusal(run: Run) -> str | None:
    """Why the last resume was taken back. It is told once, and leaves no trace."""
    return _take(run, REFUSAL)


def _take(run: Run, name: str) -> str | None:
    path = run.folder / name
    try:
        text = None if path.is_symlink() else path.read_text("utf-8", errors="replace")
        path.unlink()
    except OSError:
        return None
    return text
