"""`--with FILE`, for every command in whose work an exercise's function has a place."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from nlplab.console.signatures import add_option
from nlplab.engine.messages import _

# By the names of their functions.
COMMANDS = {
    *("tui", "train", "evaluate", "resume", "fork", "solve", "parse", "translate", "attend"),
    *("tokenize", "generate", "lens", "fill_mask", "predict", "analogy", "gradcheck", "knn"),
}
Files = Annotated[
    list[Path] | None,
    Option("--with", metavar="FILE", help="Run your answer to an exercise in place of our code."),
]


def taking_own_code(command: Callable[..., Any]) -> Callable[..., Any]:
    if command.__name__ not in COMMANDS:
        return command

    @wraps(command)
    def run(own_files: list[Path] | None = None, **arguments: Any) -> Any:
        if not own_files:
            return command(**arguments)
        with _standing_in(own_files, detached=arguments.get("detach", False)):
            return command(**arguments)

    add_option(run, "own_files", Files, default=None)
    return run


@contextmanager
def _standing_in(files: list[Path], detached: bool) -> Iterator[None]:
    from nlplab.console.streams import say
    from nlplab.engine.exercises.own_code import check_files, running, stand_in

    stand_ins = []
    for found in check_files(files):
        assert found.exercise
        stand_ins.append(stand_in(found.exercise, Path(found.file), found))
        if found.passed:
            say(_("{file} passes the {exercise} check.", file=found.file, exercise=found.exercise))
        else:
            why = found.message
            if found.mistake:
                why = _("{mistake}. {why}", mistake=found.mistake, why=found.explanation)
            message = _("{file} does not pass the {exercise} check, and is taken as it is.")
            say(message.format(file=found.file, exercise=found.exercise))
            say(f"  {why}")
    with running(stand_ins) as learners:
        try:
            yield
        finally:
            for learner in learners:
                if learner.printed.strip():
                    message = _("{name} printed:\n{printed}")
                    say(message.format(name=learner.name, printed=learner.printed.rstrip()))
    for each in stand_ins:
        if each.used:
            say(_("Used {code}.", code=each))
        elif detached:
            message = _("{credit} is not used so far. The run will record it if it is.")
            say(message.format(credit=each.credit))
        else:
            message = _("{credit} was never used: nothing that this command did calls it.")
            say(message.format(credit=each.credit))
