"""`nlplab exercise`: write it yourself, and have it checked."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from nlplab.console.options import Json
from nlplab.console.streams import print_json, print_picture, print_text, say
from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError, first_few
from nlplab.engine.exercises import progress
from nlplab.engine.exercises.catalogue import Sheet, all_sheets, find_sheet
from nlplab.engine.messages import _

if TYPE_CHECKING:
    from nlplab.engine.exercises.checker import Checker

Name = Annotated[str, Argument(help="A name from `nlplab exercise list`, or a teacher's file.")]
Chosen = Annotated[
    str | None, Option(metavar="NAME", help="Default: the one whose function a file defines.")
]
NO_SANDBOX = _("This runs the students' code with your rights, in no sandbox.")

group = Typer(
    help="Write attention, backprop or 0-1 BFS yourself, and have your mistake named.\n\n"
    "Example: nlplab exercise start softmax",
    no_args_is_help=True,
)


def register(app: Typer) -> None:
    app.add_typer(group, name="exercise")


@group.command("list")
def list_all(as_json: Json = False) -> None:
    """Show the exercises by track, and which you have passed.

    Example: nlplab exercise list
    """
    sheets, done = all_sheets().values(), progress.read_progress()
    if as_json:
        about = ("name", "track", "title", "function")
        print_json(
            [
                {key: vars(sheet)[key] for key in about}
                | {"state": (own := done.get(sheet.name, progress.Progress())).state}
                | {"passed": own.passed, "file": own.file}
                for sheet in sheets
            ]
        )
        return
    from nlplab.tui.render.exercises import exercise_list

    print_picture(exercise_list(sheets, done))


@group.command()
def start(
    name: Name, folder: Annotated[Path, Argument(help="Default: the current one.")] = Path()
) -> None:
    """Write a file with the statement and a skeleton, and print its name. It overwrites nothing.

    Example: nlplab exercise start softmax
    """
    import shlex

    sheet = find_sheet(name)
    path = progress.start(sheet, folder)
    print_text(f"{path}\n")
    chosen = [] if sheet.name in all_sheets() else ["--exercise", name]
    command = shlex.join(["nlplab", "exercise", "check", str(path), *chosen, "--watch"])
    say(_("Fill it in with any editor. To check it on every save: {command}", command=command))


@group.command()
def hint(name: Name) -> None:
    """Give one more hint. Each gives away more than the last.

    Example: nlplab exercise hint softmax
    """
    sheet = find_sheet(name)
    for number, text in enumerate(progress.next_hints(sheet), 1):
        line = _(
            "Hint {number} of {count}: {text}", number=number, count=len(sheet.hints), text=text
        )
        print_text(f"{line}\n")


@group.command()
def solution(name: Name) -> None:
    """Print our own plain version, as a file that passes.

    Example: nlplab exercise solution softmax
    """
    from nlplab.engine.exercises.solutions import standalone

    print_text(standalone(find_sheet(name).load().solution))


@group.command()
def check(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Your answers.")],
    exercise: Chosen = None,
    watch: Annotated[bool, Option("--watch", help="Check again on every save.")] = False,
    as_json: Json = False,
) -> None:
    """Try your code on many inputs. If it fails, see the smallest such input, and why.

    Example: nlplab exercise check softmax.py --watch
    """
    from nlplab.engine.exercises.checker import Checker

    sheet = find_sheet(exercise) if exercise else None
    if missing := [file for file in files if not file.is_file()]:
        raise InputError(
            _("{file} is no file. `nlplab exercise start NAME` writes one.", file=missing[0])
        )
    with Checker() as checker:
        if watch:
            _watch(checker, files, sheet, as_json)
        elif not _check(checker, files, sheet, as_json):
            raise Exit(1)


def _check(checker: "Checker", files: list[Path], sheet: Sheet | None, as_json: bool) -> bool:
    findings = []
    for finding in (each for file in files for each in checker.check(file, sheet)):
        progress.record(finding)
        findings.append(finding)
        if not as_json:
            from nlplab.tui.render.exercises import finding_picture

            print_picture(finding_picture(finding))
    if as_json:
        print_json([each.to_json() for each in findings])
    return all(each.passed for each in findings)


def _watch(checker: "Checker", files: list[Path], sheet: Sheet | None, as_json: bool) -> None:
    from nlplab.engine.exercises.saves import saves
    from nlplab.tui.render.theme import terminal_console

    with suppress(KeyboardInterrupt):
        for saved in saves(files):
            if not as_json:
                terminal_console().clear()  # which does nothing to a pipe
            _check(checker, saved, sheet, as_json)
            sys.stdout.flush()
            say(_("\nWaiting for the next save. Ctrl-C leaves."))


@group.command()
def grade(
    folder: Annotated[Path, Argument(help="With a folder, or a file, for each student.")],
    exercise: Chosen = None,
    export: Annotated[
        Destination | None,
        Option(parser=Destination.named, metavar="FILE", help="Also save as .csv or .json."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Check a class's files. This runs the students' code with your rights, in no sandbox.

    Example: nlplab exercise grade homework --export grades.csv
    """
    from nlplab.console.streams import to_json
    from nlplab.engine.exercises import grading
    from nlplab.engine.export import csv_text
    from nlplab.tui.render.exercises import grades_picture

    ending = export.path.suffix.lower() if export else ""
    if export and ending not in (".csv", ".json"):
        raise InputError(
            _("--export takes a name that ends in .csv or .json, not {export}.", export=export)
        )
    say(NO_SANDBOX)
    sheet = find_sheet(exercise) if exercise else None
    grades = grading.grade(folder, sheet, _show_progress)
    if grades.left_out:
        say(_("Left out as not .py: {files}.", files=first_few(grades.left_out)))
    if export:
        # Without the byte-order mark, Excel misreads Chinese names.
        rows = grades.rows()
        export.write_text("\ufeff" + csv_text(rows) if ending == ".csv" else to_json(rows))
        say(_("Saved {file}.", file=export))
    if as_json:
        print_json(grades.rows())
    else:
        print_picture(grades_picture(grades))


def _show_progress(file: Path) -> None:
    if sys.stderr.isatty():
        say(_("checking {file}", file=file))
