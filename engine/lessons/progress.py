"""How far the learner has come with each lesson, in NLPLAB_HOME/lessons.json."""

from contextlib import suppress
from dataclasses import dataclass

from nlplab.engine.lessons.course import course
from nlplab.engine.lessons.lesson import Lesson
from nlplab.engine.progress_file import ProgressFile


@dataclass(frozen=True)
class Place:
    step: int = 0  # where to go on, from 0
    finished: bool = False  # once: taking it again takes nothing away

    @property
    def state(self) -> str:
        return "finished" if self.finished else "started" if self.step else "new"


_FILE = ProgressFile("lessons.json", Place)


def read_places() -> dict[str, Place]:
    """By the lessons' keys, with the one that was open last at the end."""
    return _FILE.read()


def step_to_go_on_from(lesson: Lesson) -> int:
    """Its file may have become shorter since."""
    step = read_places().get(lesson.key, Place()).step
    return max(0, min(step, len(lesson.steps) - 1))


def record(lesson: Lesson, step: int) -> None:
    """The step after the last is the ending. From there, the lesson next opens at its start."""
    ended = step == len(lesson.steps)
    _FILE.update(lesson.key, lambda place: Place(0 if ended else step, place.finished or ended))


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
    try:
        _FILE.path.parent.mkdir(parents=True, exist_ok=True)
        _FILE.path.touch(exist_ok=False)
    except OSError:
        return False
    return True


def put_back_first_offer() -> None:
    """For someone who could not read it."""
    if not read_places():
        with suppress(OSError):
            _FILE.path.unlink()
