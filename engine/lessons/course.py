"""The lessons in their order, and the plain code that each ends at."""

import ast
from functools import cache
from pathlib import Path

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.exercises.catalogue import bound_by, find_sheet
from nlplab.engine.lessons.lesson import COURSE, Lesson
from nlplab.engine.lessons.reading import read_lesson
from nlplab.engine.messages import _

ENGINE = Path(__file__).parents[1]


@cache
def course() -> list[Lesson]:
    return [read_lesson(path) for path in sorted(COURSE.glob("*.toml"))]


def own_lesson(path: Path) -> Lesson:
    """A teacher's. A fault in its ending is told now, and not after its last step."""
    lesson = read_lesson(path)
    try:
        for name in lesson.exercises:
            find_sheet(name)
        for place in lesson.code:
            plain_code(place)
    except (InputError, ValueError) as error:
        raise InputError(f"{path}: {error}") from None
    return lesson


def find_lesson(name: str) -> Lesson:
    """By its number, its name, a part of its name or title, or a teacher's by its file."""
    if name.lower().endswith(".toml"):
        return own_lesson(Path(name).expanduser())
    wanted = _hyphenated(name)
    if wanted.isdecimal():
        found = [lesson for lesson in course() if wanted.lstrip("0") == str(lesson.number)]
    else:
        found = [lesson for lesson in course() if wanted == lesson.name]
        found = found or [lesson for lesson in course() if wanted in lesson.name]
        found = found or [lesson for lesson in course() if wanted in _hyphenated(lesson.title)]
    if len(found) == 1:
        return found[0]
    names = ", ".join(f"{lesson.number} {lesson.name}" for lesson in found or course())
    if found:
        raise InputError(_("{name} could be any of: {names}.", name=quoted(name), names=names))
    raise InputError(
        _("No lesson is called {name}. There are: {names}.", name=quoted(name), names=names)
    )


def _hyphenated(words: str) -> str:
    return "-".join(words.lower().replace("_", " ").split())


def plain_code(place: str) -> str:
    """A file of the engine, or with `:NAME` one definition in it. Nothing is imported."""
    file, _colon, name = place.partition(":")
    path = (ENGINE / file).resolve()
    if path.suffix == ".py" and path.is_relative_to(ENGINE.resolve()) and path.is_file():
        source = path.read_text("utf-8")
        if not name:
            return source
        for node in ast.parse(source).body:
            if name in bound_by(node):
                return "\n".join(source.split("\n")[node.lineno - 1 : node.end_lineno])
    raise InputError(_("The engine has no code at {place}.", place=quoted(place)))
