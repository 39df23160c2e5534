"""`nlplab runs ...`."""

from typing import Annotated, Literal

from typer import Argument, Option, Typer

from nlplab.console.following import follow, summary
from nlplab.console.options import Detach, Export, Json, NewName, RunName, Seconds, Steps
from nlplab.console.results import print_result
from nlplab.console.streams import named_model, print_json, print_picture, say
from nlplab.engine import launch
from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError, quoted
from nlplab.engine.messages import _, join_list
from nlplab.engine.runs.config import Budget
from nlplab.engine.runs.followed import Followed, differences
from nlplab.engine.runs.models import find_run_or_starter
from nlplab.engine.runs.run import Run, State, find_run, list_runs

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
    for cause in launch.take_unseen_refusals():
        say(cause)
    listings = list_runs()
    if as_json:
        print_json([summary(each.run, each.config, each.status) for each in listings])
    elif listings:
        from nlplab.tui.render.runs import runs_table

        print_picture(runs_table(listings))
    else:
        say(_("No runs yet. `nlplab train parser` starts one."))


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
    message = _("{name} is {state} at step {step:,}.")
    say(message.format(name=run.name, state=_(status.state), step=status.step))


@group.command()
def stop(name: RunName) -> None:
    """Stop a run and save it.

    Example: nlplab runs stop parser-1
    """
    run = find_run(name)
    run.stop()
    status = launch.wait(run)
    message = _("{name} is {state} at step {step:,}.")
    say(message.format(name=run.name, state=_(status.state), step=status.step))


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
    model: Annotated[str, Argument(metavar="RUN@STEP", help="Where to fork.")],
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting to change.")
    ] = None,
    seconds: Seconds = None,
    steps: Steps = None,
    name: NewName = None,
    detach: Detach = False,
    as_json: Json = False,
) -> None:
    """Start a new run from a checkpoint with a setting changed. The parent is not touched.

    Example: nlplab runs fork parser-1@200 --set dropout=0.4
    """
    for change in changes or []:
        if "=" not in change:
            raise InputError(_("--set takes KEY=VALUE, not {change}.", change=quoted(change)))
    values = dict(change.split("=", 1) for change in changes or [])
    run = launch.fork(named_model(model), values, Budget(seconds, steps), name)
    if (budget := run.config().budget).from_step or seconds or steps:
        _announce(budget)
    follow(run, as_json, detach)


def _announce(budget: Budget) -> None:
    if budget.given:
        say(_("A new budget of {budget}: the learning-rate schedule starts again.", budget=budget))


@group.command()
def compare(
    names: Annotated[list[str], Argument(metavar="RUN...")],
    metric: Annotated[
        str | None, Option(help="The curve to draw, or a dev score. Default: the loss.")
    ] = None,
    by: Annotated[Literal["step", "time"], Option(help="The x axis.")] = "step",
    log: Annotated[bool, Option("--log", help="Use a log scale.")] = False,
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Overlay runs' curves, with their scores and the settings that differ.

    Example: nlplab runs compare parser-1 parser-1-fork-1 --metric las
    """
    from nlplab.tui.render.comparison import Comparison, metrics_of

    runs = [Followed.open(find_run_or_starter(name)) for name in names]
    metrics = metrics_of(runs)
    metric = metric or metrics[0]
    spellings = {name.lower(): name for name in metrics}
    if metric.lower() not in spellings:
        message = _("--metric is one of {metrics}, not {metric}.")
        raise InputError(message.format(metrics=join_list(metrics), metric=quoted(metric)))
    chosen = metric if metric in metrics else spellings[metric.lower()]
    picture = Comparison(runs, chosen, by == "time", log)
    summaries = [summary(each.run, each.config, each.status) for each in runs]
    print_result(picture, {"runs": summaries, "differences": differences(runs)}, export, as_json)


def _file_or_folder(name: str) -> Destination:
    return Destination.named(name, may_be_folder=True)


@group.command()
def export(
    name: Annotated[str, Argument(metavar="RUN", help="A run, RUN@STEP, or an experiment.")],
    target: Annotated[
        Destination, Argument(metavar="FILE", parser=_file_or_folder, help="What to write.")
    ],
    kind: Annotated[
        str | None,
        Option(
            "--format",
            help="csv, json, html, png, pdf, model, hf or word2vec. Default: by FILE's ending.",
        ),
    ] = None,
) -> None:
    """Write a run's curves, a report, or its weights as a small folder that serves as a MODEL.

    Example: nlplab runs export parser-1 report.html
    """
    from nlplab.console.experiments import export_experiment
    from nlplab.engine.experiments.design import experiment_files
    from nlplab.engine.export import TABLES, export_curves, export_run
    from nlplab.tui.render.export import FIGURES, export_figure, figure_parts
    from nlplab.tui.render.report import run_report
    from nlplab.tui.render.run_figure import run_curves

    kind = (kind or target.path.suffix[1:]).lower()
    is_run = any(each.run.name == name for each in list_runs())
    if not is_run and (name in experiment_files() or name.lower().endswith(".toml")):
        export_experiment(name, target, kind)
    elif kind == "html":
        target.write_text(run_report(Followed.open(_run_of(name))))
    elif kind in TABLES:
        export_curves(_run_of(name), target, kind)
    elif f".{kind}" in FIGURES:
        curves = run_curves(Followed.open(named_model(name).run))
        export_figure(figure_parts(curves), target, kind)
    else:
        export_run(named_model(name), target, kind)
    say(_("Saved {file}.", file=target))


def _run_of(name: str) -> Run:
    """Curves need no checkpoint, and a tracked run has none."""
    try:
        return find_run_or_starter(name)
    except InputError:
        return named_model(name).run


@group.command()
def remove(names: Annotated[list[str], Argument(metavar="RUN...")]) -> None:
    """Delete runs with their checkpoints.

    Example: nlplab runs remove parser-1
    """
    for run in [find_run(name) for name in dict.fromkeys(names)]:
        run.remove()
        say(_("Removed {name}.", name=run.name))
