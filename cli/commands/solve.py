"""`nlplab solve`. Without options, cli/main.py takes a short cut to the same reader and solver."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from nlplab.console.options import Encoding, Export, Json
from nlplab.engine.contest import PROBLEMS, RATIO_PROBLEMS, find_problem, pane_for
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _, join_list
from nlplab.engine.stand_ins import STAND_INS

if TYPE_CHECKING:
    from nlplab.engine.contest.problem import Problem

PROBLEM_LIST = "\n".join(
    ["\b", _("Problems:"), *(f"  {name:<15} {_(goal)}" for name, goal in PROBLEMS.items())]
)


class Method(StrEnum):
    DINKELBACH = "dinkelbach"
    BISECTION = "bisection"


def register(app: Typer) -> None:
    app.command(epilog=PROBLEM_LIST)(solve)


def solve(
    problem: Annotated[str, Argument(metavar="PROBLEM", help="A name or a number from below.")],
    file: Annotated[str | None, Argument(help="Without FILE: standard input.")] = None,
    animate: Annotated[bool, Option("--animate", help="Watch the search in the app.")] = False,
    method: Annotated[
        Method | None,
        Option(case_sensitive=False, help="The search for a best ratio. Default: dinkelbach."),
    ] = None,
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Print the judge's answer to a contest problem. --json adds the route or the chosen set.

    Example: nlplab solve tractor input.txt --animate
    """
    from nlplab.console import streams
    from nlplab.console.solving import read_problem
    from nlplab.engine.contest.ratio import SEARCHES, RatioProblem

    if animate and as_json:
        raise InputError(_("Give --animate or --json, not both."))
    if method and find_problem(problem).NAME not in RATIO_PROBLEMS:
        raise InputError(_("--method is for {problems}.", problems=join_list(RATIO_PROBLEMS)))
    found, source = read_problem(problem, file, encoding), Path(file or "-").name
    source, search = (
        streams.STANDARD_INPUT if source == "-" else source,
        method or Method.DINKELBACH,
    )
    if isinstance(found, RatioProblem):
        found.search = SEARCHES[search]
        if STAND_INS and (export or animate):
            streams.say(_("The picture is of nlplab's own search: only it can be watched."))
    if export:
        from nlplab.tui.render.solved import solving_reel

        reel = solving_reel(found, source, search)
        streams.save_picture(reel.last, export, reel)
    if as_json:
        streams.print_json(_explanation(found))
        return
    print(_answer(found), flush=True)  # it is there on the screen when the app closes
    if animate:
        _animate(found, source, search)


def _answer(problem: "Problem") -> str:
    if not STAND_INS:  # which spares loading NumPy
        return problem.answer()
    from nlplab.engine.exercises.contest.solving import answer

    return answer(problem)


def _explanation(problem: "Problem") -> dict[str, object]:
    if not STAND_INS:
        return problem.explain()
    from nlplab.engine.exercises.contest.solving import explanation

    return explanation(problem)


def _animate(problem: "Problem", source: str, search: Method) -> None:
    from nlplab.console.screen import run_app
    from nlplab.tui.panes.puzzles import PuzzlePane

    def play(pane: object) -> None:
        assert isinstance(pane, PuzzlePane)
        pane.follow_search(search)
        pane.show_problem(problem, source, play=True)

    run_app(pane_for(problem.NAME), play)
