"""`nlplab runs ...`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from nlplab.console.following import follow, summary
from nlplab.console.options import Detach, Json, NewName, RunName, Seconds, Steps
from nlplab.console.streams import open_model, print_json, print_picture, say
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.runs import launch
from nlplab.engine.runs.config import Budget
from nlplab.engine.runs.run import State, find_run, list_runs

group = Typer(
    help="List, watch, pause, stop, resume, fork, compare, export and remove runs.\n\n"
    "Example: nlplab runs list",
    no_args_is_help=True,
)


def register(app: Typer) -> None:
    app.add_typer(group, name="runs")


@group.command("list")
def list_all(as_json: Json = False) -> None:
    """List the runs, newest first.

    Example: nlplab runs list --json
    """
    listings = list_runs()
    if as_json:
        print_json([summary(each.run, each.config, each.status) for each in listings])
    elif listings:
        from nlplab.tui.render.runs import runs_table

        print_picture(runs_table(listings))
    else:
        say("No runs yet. `nlplab train parser` starts one.")


@group.command()
def attach(name: RunName, as_json: Json = False) -> None:
    """Watch a run. Ctrl-C leaves it going.

    Example: nlplab runs attach parser-1
    """
    run = find_run(name)
    follow(run, as_json, owner=False)


@group.command()
def pause(name: RunName) -> None:
    """Pause a run; its budget waits too.

    Example: nlplab runs pause parser-1
    """
    run = find_run(name)
    run.pause()
    status = launch.wait(run, until=lambda now: now.state is State.PAUSED)
    say(f"{run.name} is {status.state} at step {status.step:,}.")


@group.command()
def stop(name: RunName) -> None:
    """Stop a run and save it.

    Example: nlplab runs stop parser-1
    """
    run = find_run(name)
    run.stop()
    status = launch.wait(run)
    say(f"{run.name} is {status.state} at step {status.step:,}.")


@group.command()
def resume(
    name: RunName,
    seconds: Seconds = None,
    steps: Steps = None,
    detach: Detach = False,
    as_json: Json = False,
) -> None:
    """Go on with a paused, stopped or interrupted run, or give one that much more budget.

    Example: nlplab runs resume parser-1 --seconds 120
    """
    run, budget = find_run(name), Budget(seconds, steps)
    launch.resume(run, budget)
    _announce(budget)
    follow(run, as_json, detach)


@group.command()
def fork(
    model: Annotated[str, Argument(metavar="RUN@STEP", help="Where to branch.")],
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting to change.")
    ] = None,
    seconds: Seconds = None,
    steps: Steps = None,
    name: NewName = None,
    detach: Detach = False,
    as_json: Json = False,
) -> None:
    """Branch from a checkpoint with a setting changed. The parent is not touched.

    Example: nlplab runs fork parser-1@200 --set dropout=0.4
    """
    for change in changes or []:
        if "=" not in change:
            raise InputError(f"--set takes KEY=VALUE, not {quoted(change)}.")
    values = dict(change.split("=", 1) for change in changes or [])
    run = launch.fork(open_model(model), values, Budget(seconds, steps), name)
    if (budget := run.config().budget).from_step or seconds or steps:
        _announce(budget)
    follow(run, as_json, detach)


def _announce(budget: Budget) -> None:
    if budget.given:
        say(f"A new budget of {budget}: the learning-rate schedule starts again.")


@group.command()
def export(
    model: Annotated[str, Argument(metavar="RUN", help="A run, or RUN@STEP.")],
    target: Annotated[Path, Argument(metavar="FILE", help="What to write.")],
    kind: Annotated[
        str | None,
        Option(
            "--format", help="csv, json, model, or one of the lab's. Default: by FILE's ending."
        ),
    ] = None,
) -> None:
    """Write a run's curves, or its weights as a small folder that others can use as a MODEL.

    Example: nlplab runs export parser-1 curves.csv
    """
    from nlplab.engine.runs.export import export_run

    export_run(open_model(model), target, (kind or target.suffix[1:]).lower())
    say(f"Saved {target}.")


@group.command()
def remove(names: Annotated[list[str], Argument(metavar="RUN...")]) -> None:
    """Delete runs with their checkpoints.

    Example: nlplab runs remove parser-1
    """
    for run in [find_run(name) for name in dict.fromkeys(names)]:
        run.remove()
        say(f"Removed {run.name}.")
