"""How far the learner has come with each lesson, in NLPLAB_HOME/lessons.json."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from nlplab.engine.files import write_atomically
from nlplab.engine.home import home_folder
from nlplab.engine.lessons.course import course
from nlplab.engine.lessons.lesson import Lesson


@dataclass(frozen=True)
class Place:
    step: int = 0  # where to go on, from 0
    finished: bool = False  # once: taking it again takes nothing away

    @property
    def state(self) -> str:
        return "finished" if self.finished else "started" if self.step else "new"


def _path() -> Path:
    return home_folder() / "lessons.json"


def read_places() -> dict[str, Place]:
    """By the lessons' names, with the one that was open last at the end."""
    try:
        stored = json.loads(_path().read_bytes()).items()
        return {name: Place(max(0, int(at["step"])), bool(at["finished"])) for name, at in stored}
    except (OSError, ValueError, TypeError, LookupError, AttributeError, OverflowError):
        return {}


def _write(places: dict[str, Place]) -> bool:
    with suppress(OSError):  # a read-only home must not stop a lesson
        home_folder().mkdir(parents=True, exist_ok=True)
        stored = {name: asdict(place) for name, place in places.items()}
        write_atomically(_path(), json.dumps(stored, indent=1).encode())
        return True
    return False


def record(lesson: Lesson, step: int) -> None:
    """The step after the last is the ending. From there, the lesson next opens at its start."""
    places, ended = read_places(), step == len(lesson.steps)
    finished = places.pop(lesson.name, Place()).finished or ended
    _write(places | {lesson.name: Place(0 if ended else step, finished)})


def next_lesson() -> Lesson:
    """The one that was left midway, or else the first unfinished one after the last taken."""
    places, lessons = read_places(), course()
    names = [lesson.name for lesson in lessons]
    last = next((names.index(name) for name in reversed(places) if name in names), 0)
    for lesson in lessons[last:] + lessons[:last]:
        place = places.get(lesson.name, Place())
        if place.step or not place.finished:
            return lesson
    return lessons[0]


def take_first_offer() -> bool:
    """True once, for someone new. Never where that cannot be remembered, or it would nag."""
    return not _path().exists() and _write({})
