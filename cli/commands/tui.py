"""`nlplab tui`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from nlplab.engine.contest import pane_for, problem_key
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.messages import _, join_list
from nlplab.tui.panes import PANES


def register(app: Typer) -> None:
    app.command()(tui)


def tui(
    lab: Annotated[str | None, Argument(help=_("One of: {names}.", names=join_list(PANES)))] = None,
    target: Annotated[
        str | None, Argument(metavar="[FILE_OR_RUN]", help="What to open; - is standard input.")
    ] = None,
    light: Annotated[bool, Option("--light", help="Start in the light theme.")] = False,
    offer_lesson: Annotated[bool, Option("--offer-lesson", hidden=True)] = False,
) -> None:
    """Open the laboratory.

    Example: nlplab tui grid input.txt
    """
    from nlplab.console.screen import run_app

    if lab and (problem := problem_key(lab)):
        _open_problem(problem, target, light)
        return
    by_title = {entry.title.lower(): name for name, entry in PANES.items()}
    pane = by_title.get(lab.lower(), lab.lower()) if lab else _pane_to_return_to()
    if pane not in PANES:
        message = _("No lab is called {lab}. There are: {names}.")
        raise InputError(message.format(lab=quoted(str(lab)), names=join_list(PANES)))
    if target == "-":
        from nlplab.console.streams import read_unlimited

        text, name = read_unlimited(None, None, "utf-8")
        run_app(pane, lambda opened: opened.open_text(text, name), light)
    elif offer_lesson and not lab:  # a bare `nlplab`
        from nlplab.tui.widgets.offer import begin_with_offer

        run_app(pane, begin_with_offer, light)
    else:
        run_app(pane, (lambda opened: opened.open_target(target)) if target else None, light)


def _open_problem(key: str, target: str | None, light: bool) -> None:
    from nlplab.console.screen import run_app
    from nlplab.console.streams import read_unlimited
    from nlplab.tui.panes.puzzles import PuzzlePane

    given = read_unlimited(None, Path(target), "utf-8") if target else None

    def opener(pane: object) -> None:
        assert isinstance(pane, PuzzlePane)
        pane.open_problem(key, given)

    run_app(pane_for(key), opener, light)


def _pane_to_return_to() -> str:
    """After a dropped connection, the run that is still going is what the user wants to see."""
    from nlplab.engine.runs.run import list_runs

    labs = [each.config.lab for each in list_runs() if each.config and each.status.state.alive]
    return next((lab for lab in labs if lab in PANES), "runs" if labs else "parser")
