"""`nlplab solve`. Without options, cli/main.py goes to `print_answer` directly."""

from typing import Annotated

from typer import Argument, Typer

from nlplab.console.options import Encoding, Json
from nlplab.engine.contest import PROBLEMS

PROBLEM_LIST = "\b\nProblems:\n" + "\n".join(f"  {k:<15} {v}" for k, v in PROBLEMS.items())
ProblemName = Annotated[str, Argument(metavar="PROBLEM", help="One of the problems below.")]


def register(app: Typer) -> None:
    app.command(epilog=PROBLEM_LIST)(solve)


def solve(
    problem: ProblemName,
    file: Annotated[str | None, Argument(help="Without FILE: standard input.")] = None,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Print the judge's answer to a contest problem. --json adds the route or the chosen set.

    Example: nlplab solve tractor input.txt
    """
    from nlplab.console.solving import print_answer, read_problem

    if as_json:
        from nlplab.console.streams import print_json

        print_json(read_problem(problem, file, encoding).explain())
    else:
        print_answer(problem, file, encoding)
