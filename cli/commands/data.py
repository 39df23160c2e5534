"""`nlplab data list` and `nlplab data get`."""

import sys
from functools import cache
from typing import Annotated

from typer import Argument, Typer

from nlplab.console.options import Json
from nlplab.console.streams import print_json, print_picture, print_text, say
from nlplab.engine.data.catalogue import DataSet, catalogue, find_data_set

group = Typer(
    help="List the real data sets, and download them.\n\nExample: nlplab data get ud-english-ewt",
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

    table = Table("name", "", "MB", "what it is", box=None, header_style="muted", pad_edge=False)
    table.columns[0].no_wrap, table.columns[2].justify = True, "right"
    for data, path in sets:
        state = Text("here", "good") if path else Text("get" if data.url else "supply", "muted")
        about = Text.assemble(data.about, (f"\nLicence: {data.licence}. {data.credit}.", "muted"))
        table.add_row(Text(data.name, "accent"), state, f"{data.megabytes:g}", about)
    print_picture(table)


@group.command()
def get(name: Annotated[str, Argument(help="A name from `nlplab data list`.")]) -> None:
    """Download a data set into the cache, check it, and print its folder.

    Example: nlplab data get ud-english-ewt
    """
    data = find_data_set(name.lower())
    say(f"{data.name}: {data.about}.\nLicence: {data.licence}.\nCredit: {data.credit}.")
    if data.find() is None:
        _download(data)
    print_text(f"{data.require()}\n")


def _download(data: DataSet) -> None:
    if not sys.stderr.isatty():
        announce = cache(lambda file: say(f"fetching {file}"))  # once a file
        data.download(lambda file, *_: announce(file))
        return
    from rich.progress import BarColumn, DownloadColumn, Progress, TransferSpeedColumn

    from nlplab.tui.render.theme import terminal_console

    columns = "{task.description}", BarColumn(), DownloadColumn(), TransferSpeedColumn()
    with Progress(*columns, console=terminal_console(stderr=True), transient=True) as progress:
        task = progress.add_task("connecting", total=None)
        data.download(
            lambda file, done, total: progress.update(
                task, description=file, completed=done, total=total or None
            )
        )
