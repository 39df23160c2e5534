"""`nlplab data list`, `get` and `show`."""

import sys
from functools import cache
from typing import Annotated

from typer import Argument, Context, Option, Typer

from nlplab.console.options import Encoding, Export, Json
from nlplab.console.results import print_result
from nlplab.console.streams import print_json, print_picture, print_text, say
from nlplab.engine.data.catalogue import DataSet, catalogue, find_data_set
from nlplab.engine.errors import InputError, RunError, quoted
from nlplab.engine.messages import _, pgettext

group = Typer(
    help="See how your own data is read; list the real data sets, and download them.\n\n"
    "Example: nlplab data show reviews.csv --lab finetune",
    no_args_is_help=True,
)


def register(app: Typer) -> None:
    app.add_typer(group, name="data")


@group.command("list")
def list_all(as_json: Json = False) -> None:
    """Show each data set with its licence and credit, and whether it is on this machine.

    Example: nlplab data list
    """
    sets = [(data, data.find()) for data in catalogue().values()]
    if as_json:
        keys = ("name", "about", "licence", "credit", "megabytes")
        print_json(
            [
                {key: getattr(data, key) for key in keys}
                | {"present": bool(path), "path": path and str(path), "download": bool(data.url)}
                for data, path in sets
            ]
        )
        return
    from rich.table import Table
    from rich.text import Text

    table = Table(
        _("name"), "", "MB", _("what it is"), box=None, header_style="muted", pad_edge=False
    )
    table.columns[0].no_wrap, table.columns[2].justify = True, "right"
    for data, path in sets:
        if not path:
            how = pgettext("data set", "get") if data.url else pgettext("data set", "supply")
            state = Text(how, "muted")
        elif data.missing(path):
            state = Text(pgettext("data set", "part"), "warm")
        else:
            state = Text(pgettext("data set", "here"), "good")
        terms = _("Licence: {licence}. {credit}.", licence=_(data.licence), credit=data.credit)
        about = Text.assemble(_(data.about), (f"\n{terms}", "muted"))
        table.add_row(Text(data.name, "accent"), state, f"{data.megabytes:g}", about)
    print_picture(table)


@group.command()
def get(name: Annotated[str, Argument(help="A name from `nlplab data list`.")]) -> None:
    """Download a data set into the cache, check it, and print its folder.

    Example: nlplab data get ud-english-ewt
    """
    data = find_data_set(name.lower())
    message = _("{name}: {about}.\nLicence: {licence}.\nCredit: {credit}.")
    about, licence = _(data.about), _(data.licence)
    say(message.format(name=data.name, about=about, licence=licence, credit=data.credit))
    if data.find() is None:
        _download(data)
    elif data.find() == data.cache and data.shortfall():
        try:
            _download(data)
        except RunError as error:  # what is there still works
            say(str(error))
    if shortfall := data.shortfall():
        say(shortfall)
    print_text(f"{data.require()}\n")


@group.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def show(
    context: Context,
    data: Annotated[str, Argument(help="A file, a folder, an archive, demo or a data set's name.")],
    lab: Annotated[str, Option(help="The lab that is to read it: one of `nlplab train`.")],
    encoding: Encoding = "utf-8",
    export: Export = None,
    as_json: Json = False,
) -> None:
    """Show what a lab makes of DATA: its files, columns, splits, classes and a few examples.

    The lab's own options, such as --label-column or --source, may follow, as for `nlplab train`.

    Example: nlplab data show reviews.csv --lab finetune --label-column stars
    """
    from nlplab.engine.data.sources import Source
    from nlplab.engine.preview import preview
    from nlplab.tui.render.intake import IntakePicture

    report = preview(lab.lower(), Source.named(data, encoding), _settings(context.args))
    print_result(IntakePicture(report), report, export, as_json)


def _settings(words: list[str]) -> dict[str, str]:
    """From `--name value`, `--name=value`, `--flag` and `--no-flag`."""
    settings, left = {}, list(words)
    while left:
        option, has_value, value = left.pop(0).partition("=")
        if not option.startswith("--"):
            raise InputError(
                _("Give one DATA, and then the lab's options: not {option}.", option=quoted(option))
            )
        if has_value:
            settings[option] = value
        elif left and not left[0].startswith("--"):
            settings[option] = left.pop(0)
        else:
            settings[option.removeprefix("--no-")] = str(not option.startswith("--no-"))
    return settings


def _download(data: DataSet) -> None:
    if not sys.stderr.isatty():
        announce = cache(lambda file: say(_("fetching {file}", file=file)))  # once a file
        data.download(lambda file, *_sizes: announce(file))
        return
    from rich.progress import BarColumn, DownloadColumn, Progress, TransferSpeedColumn

    from nlplab.tui.render.theme import terminal_console

    columns = "{task.description}", BarColumn(), DownloadColumn(), TransferSpeedColumn()
    with Progress(*columns, console=terminal_console(stderr=True), transient=True) as progress:
        task = progress.add_task(_("connecting"), total=None)
        data.download(
            lambda file, done, total: progress.update(
                task, description=file, completed=done, total=total or None
            )
        )
