"""`nlplab train LAB`: one command a lab, whose options come from the lab's settings."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option, Typer

from nlplab.console.options import Detach, Encoding, Json, NewName, Seconds, Steps
from nlplab.engine.labs import Lab, all_labs
from nlplab.engine.messages import _
from nlplab.engine.settings import FIELDS, Setting, describe


def register(app: Typer) -> None:
    group = Typer(
        help="Train a model. The default budget is 60 seconds. Ctrl-C stops and saves; a dropped "
        "connection leaves the run going.\n\nExample: nlplab train parser --data ud-english-ewt",
        no_args_is_help=True,
    )
    for lab in all_labs().values():
        group.command(lab.name, help=f"{lab.summary}\n\nExample: {lab.example}")(_command(lab))
    app.add_typer(group, name="train")


def _command(lab: Lab) -> Callable[..., None]:
    def train(
        data: Annotated[
            str, Option(help="demo, a name in `nlplab data list`, a file, or a folder of splits.")
        ] = "demo",
        seconds: Seconds = None,
        steps: Steps = None,
        name: NewName = None,
        seed: Annotated[int, Option(help="Decides the first weights and the batches.")] = 0,
        threads: Annotated[
            int | None, Option(help="Default: one fewer than the cores, at most 4.")
        ] = None,
        device: Annotated[
            str, Option(metavar="auto|cpu|cuda|mps", help="Where to train.")
        ] = "auto",
        encoding: Encoding = "utf-8",
        detach: Detach = False,
        as_json: Json = False,
        **settings: Any,
    ) -> None:
        from nlplab.console.following import follow
        from nlplab.engine.launch import configure, start
        from nlplab.engine.runs.config import Budget

        given = {key: value for key, value in settings.items() if value is not None}
        budget = Budget(seconds, steps)
        config = configure(lab.name, given, data, encoding, budget, seed, threads, device)
        follow(start(config, name), as_json, detach)

    # Typer reads a signature, so `**settings` is spelt out in it.
    *shared, _ = inspect.signature(train).parameters.values()
    parameters = [*shared, *map(_parameter, describe(lab.settings).values())]
    train.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    train.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return train


def _parameter(setting: Setting) -> inspect.Parameter:
    kind, flags = type(setting.default), setting.option
    text = _(setting.help)
    if setting.default != "":
        text += "  " + _("[default: {value}]", value=setting.default)
    if kind is bool:
        flags += f"/--no-{flags[2:]}"
    spellings = [flags]
    if setting.name in FIELDS:
        spellings.append("--" + FIELDS[setting.name].replace("_", "-"))
    metavar = "NUMBER|auto" if setting.number else "|".join(setting.choices) or None
    option = Option(*spellings, help=text, metavar=metavar, show_default=False)
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(setting.name, keyword, default=None, annotation=annotation)
