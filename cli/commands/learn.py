"""`nlplab learn`."""

import sys
from typing import Annotated, cast

from typer import Argument, Typer

from nlplab.console.options import Json
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _


def register(app: Typer) -> None:
    app.command()(learn)


def learn(
    lesson: Annotated[
        str | None,
        Argument(help="A lesson's number, name or file; or `list`, for the course."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Take the course: short lessons on live pictures, from a first network to GPT.

    Example: nlplab learn 3
    """
    from nlplab.engine.lessons.course import find_lesson

    if lesson == "list" or (lesson is None and (as_json or not sys.stdout.isatty())):
        _print_course(as_json)
        return
    chosen = None if lesson is None else find_lesson(lesson)
    if as_json:
        raise InputError(_("--json goes with `nlplab learn list`."))
    from nlplab.console.screen import run_app
    from nlplab.tui.panes.learn import LearnPane

    run_app("learn", (lambda pane: cast(LearnPane, pane).play(chosen)) if chosen else None)


def _print_course(as_json: bool) -> None:
    from nlplab.console.streams import print_json, print_picture
    from nlplab.engine.lessons.course import course
    from nlplab.engine.lessons.progress import Place, next_lesson, read_places
    from nlplab.tui.render.course import course_table

    stored = read_places()
    places = {each.name: stored.get(each.name, Place()) for each in course()}
    if as_json:
        about = ("number", "name", "title", "minutes", "exercises")
        print_json(
            [
                {key: getattr(each, key) for key in about}
                | {"steps": len(each.steps), "step": place.step + 1, "state": place.state}
                for each, place in zip(course(), places.values(), strict=True)
            ]
        )
    else:
        print_picture(course_table(course(), places, next_lesson()))
