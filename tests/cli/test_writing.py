"""No command or key costs the user a file."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from typer.main import get_command

from nlplab.commands import build_app
from nlplab.engine import files
from nlplab.engine.destination import AlreadyExistsError, Destination
from nlplab.engine.errors import InputError
from nlplab.engine.runs.models import STARTERS
from nlplab.engine.runs.run import Run

MAZE = "1 2\n1 1\n..\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")


def command(*arguments):
    arguments = list(map(str, arguments))
    build_app(arguments)(arguments, standalone_mode=False)


@pytest.fixture
def run(home):
    """A finished run that names the folder `data` as its data."""
    Path("data").mkdir()
    Path("data/train.csv").write_text("x,label\n")
    copy = Run(shutil.copytree(STARTERS / "spirals", home / "runs" / "mine"))
    replace(copy.config(), data=str(Path("data").absolute())).write(copy.config_path)
    return copy


def test_every_command_that_writes_a_file_has_force():
    def leaves(group):
        for each in group.commands.values():
            yield from leaves(each) if hasattr(each, "commands") else [each]

    build_app([])  # groups are shared with the next app, and must not gain the option twice
    for each in leaves(get_command(build_app([]))):
        options = [name for parameter in each.params for name in parameter.opts]
        writes = bool({"--export", "--save"} & set(options)) or each.name == "export"
        assert options.count("--force") == writes, each.name


def test_an_existing_file_needs_force_and_keeps_its_link_and_mode(run):
    old = Path("old.csv")
    old.write_text("mine")
    old.chmod(0o600)
    Path("link.csv").symlink_to(old)
    with pytest.raises(AlreadyExistsError, match="--force"):
        command("runs", "export", "mine", "link.csv")
    assert old.read_text() == "mine"
    command("runs", "export", "mine", "link.csv", "--force")
    assert old.read_text().startswith("step,") and Path("link.csv").is_symlink()
    assert old.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["book.txt", "../here/./book.txt", "soft.txt", "hard.txt"])
@pytest.mark.parametrize("given", [("--file", "book.txt"), ("--file", "soft.txt"), ("book.txt",)])
def test_an_input_is_refused_before_the_work_however_it_is_named(name, given):
    Path("book.txt").write_text("Call me Ishmael.")
    Path("soft.txt").symlink_to("book.txt")
    os.link("book.txt", "hard.txt")
    with pytest.raises(InputError, match="is an input"):  # and not: no such model
        command("parse", *given, "--model", "absent", "--export", name, "--force")
    assert Path("book.txt").read_text() == "Call me Ishmael."


def test_the_file_behind_standard_input_is_refused():
    Path("maze.txt").write_text(MAZE)
    arguments = "solve", "maze", "--export", "maze.txt", "--force"
    with Path("maze.txt").open() as stream:
        done = subprocess.run(
            [sys.executable, "-m", "nlplab", *arguments], stdin=stream, capture_output=True
        )
    assert done.returncode == 2 and b"standard input" in done.stderr
    assert Path("maze.txt").read_text() == MAZE


def test_a_file_of_vectors_is_refused_as_its_own_export():
    Path("v.txt").write_text("2 2\ncat 1 0\ndog 1 1\n")
    with pytest.raises(InputError, match="is an input"):
        command("neighbours", "cat", "--model", "v.txt", "--export", "v.txt", "--force")


def test_a_runs_files_and_data_and_a_starters_are_refused(run):
    Path("elsewhere.csv").write_text("x,label\n")
    Path("data/dev.csv").symlink_to("../elsewhere.csv")
    Path("link.json").symlink_to(run.config_path)
    own = run.config_path, run.stop_flag, run.folder, "link.json", STARTERS / "spirals/status.json"
    for name in (*own, "data/train.csv", "elsewhere.csv", "data", "."):
        with pytest.raises(InputError, match="never written"):
            command("runs", "export", "mine", name, "--format", "json", "--force")
    for _ in range(2):
        command("runs", "export", "mine", "data/report.html", "--force")


def test_a_folder_is_replaced_only_if_it_is_an_earlier_export(run):
    command("runs", "export", "mine", "shared", "--format", "model")
    Path("shared/events.jsonl").write_text("stale")
    command("runs", "export", "mine", "shared", "--format", "model", "--force")
    assert json.loads(Path("shared/events.jsonl").read_text().splitlines()[0])
    Path("shared/thesis.txt").write_text("years of work")
    for kind in ("model", "csv"):
        with pytest.raises(InputError, match="Name"):
            command("runs", "export", "mine", "shared", "--format", kind, "--force")
    assert Path("shared/thesis.txt").exists()


def test_a_failed_export_leaves_nothing_behind_and_the_old_file_whole(run, monkeypatch):
    def fill_the_disk(target, data):
        target.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    Path("old.csv").write_text("mine")
    for name in ("old.csv", "new.csv"):
        with pytest.raises(InputError, match="No space left"):
            command("runs", "export", "mine", name, "--force")
    assert sorted(each.name for each in Path().iterdir()) == ["data", "old.csv"]
    assert Path("old.csv").read_text() == "mine"


@pytest.mark.parametrize("name", ["a.jpg", "absent/a.svg", "folder.svg", "x" * 300 + ".svg", ""])
def test_a_name_that_cannot_be_written_is_refused_before_the_work(name):
    Path("folder.svg").mkdir()
    with pytest.raises(InputError, match=r"Cannot|plain file|Name a file"):
        command("parse", "Hello", "--model", "absent", "--export", name, "--force")


def test_a_file_that_appears_during_the_work_is_kept():
    destination = Destination(Path("a.txt"))
    destination.check()
    Path("a.txt").write_text("mine")
    with pytest.raises(AlreadyExistsError):
        destination.write_text("ours")


def test_a_rename_waits_for_a_reader_as_windows_demands(monkeypatch):
    rename, refusals = Path.replace, [PermissionError(13, "Access is denied")] * 3

    def while_open(new, old):
        if refusals:
            raise refusals.pop()
        return rename(new, old)

    monkeypatch.setattr(Path, "replace", while_open)
    files.write_atomically(Path("status.json"), b"new")
    assert Path("status.json").read_bytes() == b"new" and not refusals


async def test_the_app_replaces_a_file_only_on_its_own_key(open_app):
    Path("grid.svg").write_text("mine")
    async with open_app("grid") as user:
        await user.press("e", "enter", "enter")
        assert "exists already" in user.screen and "--force" not in user.screen
        assert Path("grid.svg").read_text() == "mine"
        await user.press("ctrl+r")
        assert "<svg" in Path("grid.svg").read_text()
