"""`nlplab experiment list` and `nlplab experiment run`."""

from typing import Annotated

from typer import Argument, Option, Typer

from nlplab.console.options import Export, Json

group = Typer(
    help="Test a textbook claim with real runs.\n\nExample: nlplab experiment run standardising",
    no_args_is_help=True,
)


def register(app: Typer) -> None:
    app.add_typer(group, name="experiment")


@group.command("list")
def list_all(as_json: Json = False) -> None:
    """List the claims, with the verdicts reached so far.

    Example: nlplab experiment list
    """
    from nlplab.console.experiments import print_experiments

    print_experiments(as_json)


@group.command()
def run(
    name: Annotated[str, Argument(help="A name from `nlplab experiment list`, or a .toml file.")],
    full: Annotated[
        bool, Option("--full/--quick", help="On real data, or in about two minutes.")
    ] = False,
    detach: Annotated[bool, Option("--detach", help="Leave it running in the background.")] = False,
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Run an experiment, or go on with one that was interrupted, and print the verdict.

    Example: nlplab experiment run standardising --full
    """
    from nlplab.console.experiments import run_experiment

    run_experiment(name, "full" if full else "quick", detach, export, as_json)
