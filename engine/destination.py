"""Writing a file that the user has named, without ever costing them another.

Commands and the app write through a `Destination`. It refuses an existing file unless forced, and
an input or a run's own file always.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from nlplab.assets import ASSETS
from nlplab.engine.errors import InputError
from nlplab.engine.files import reason, replace_file
from nlplab.engine.machine import runs_folder
from nlplab.engine.messages import _

PICTURE_ENDINGS = (".svg", ".html")  # no lab reads these, so they may sit in a folder of data


class AlreadyExistsError(InputError):
    """The one refusal that `force` lifts."""


class Inputs:
    """The files and folders that this process was given to read."""

    def __init__(self) -> None:
        self.paths: set[Path] = set()
        self.standard_input: os.stat_result | None = None

    def begin(self, names: Iterable[str]) -> None:
        """Start from a command's arguments, and from whatever standard input is."""
        self.paths.clear()
        for name in names:
            self.add(name)
        with suppress(OSError):
            self.standard_input = os.fstat(0)

    def add(self, name: str | Path) -> None:
        self.paths.update(_paths_named(str(name)))


inputs = Inputs()


@dataclass(frozen=True)
class Destination:
    path: Path
    force: bool = False
    may_be_folder: bool = False

    @classmethod
    def named(cls, name: str, force: bool = False, may_be_folder: bool = False) -> "Destination":
        if not name:
            raise InputError(_("Name a file to write."))
        return cls(Path(os.path.expanduser(name)), force, may_be_folder)  # noqa: PTH111

    def __str__(self) -> str:
        return str(self.path)

    def check(self) -> None:
        """Refuse now what could not be written after the work."""
        with self._explaining():
            real = _real(self.path)
            if not real.parent.is_dir():
                message = _("Cannot write {path}: there is no folder {folder}.")
                raise InputError(message.format(path=self, folder=self.path.parent))
            if role := _part_of_a_model(self.path) or (real.exists() and _role_as_input(real)):
                message = _("{path} is {role}, so it is never written. Choose another name.")
                raise InputError(message.format(path=self, role=role))
            if real.exists() and not (real.is_file() or (real.is_dir() and self.may_be_folder)):
                raise InputError(
                    _("{path} exists and is not a plain file. Choose another name.", path=self)
                )
            if not os.access(real.parent, os.W_OK):
                raise InputError(_("Cannot write {path}: its folder is read-only.", path=self))
            if os.path.lexists(self.path) and not self.force:
                raise AlreadyExistsError(
                    _("{path} exists already. --force replaces it.", path=self)
                )

    def write_text(self, text: str) -> None:
        with self.draft() as draft:
            draft.write_bytes(text.encode(errors="backslashreplace"))

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """Where to build the file or folder. It takes the real name only once it is whole."""
        self.check()  # again: the work may have taken an hour
        real = _real(self.path)
        with self._explaining(), tempfile.TemporaryDirectory(".partial", ".", real.parent) as near:
            draft = Path(near) / real.name
            yield draft
            if real.exists() and real.is_dir() != draft.is_dir():
                kind = _("folder") if real.is_dir() else _("file")
                message = _("{path} is a {kind}, and this export is not. Name another.")
                raise InputError(message.format(path=self, kind=kind))
            if real.is_dir():
                self._replace_folder(draft, real)
                return
            if real.exists():
                shutil.copymode(real, draft)
            replace_file(draft, real)

    def _replace_folder(self, draft: Path, old: Path) -> None:
        """Only an earlier export is replaced: a folder with anything else in it is the user's."""
        for entry in old.iterdir():
            if not (draft / entry.name).exists():
                message = _("Replacing {path} would lose {entry}. Name a new folder.")
                raise InputError(message.format(path=self, entry=entry.name))
        aside = old.rename(draft.with_name(f"{draft.name}.old"))
        try:
            draft.rename(old)
        except BaseException:
            aside.rename(old)
            raise

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (OSError, UnicodeError) as error:
            raise InputError(
                _("Cannot write {path}: {reason}.", path=self, reason=reason(error))
            ) from None


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike `resolve`, it does not raise on a loop of links


def _paths_named(name: str) -> list[Path]:
    """What exists under this name, taken as a path, as hf:FOLDER or as FOLDER@STEP."""
    spellings = {name, name.removeprefix("hf:"), name.rpartition("@")[0]}
    expanded = (os.path.expanduser(each) for each in spellings if "\0" not in each)  # noqa: PTH111
    return [_real(Path(each)) for each in expanded if os.path.exists(each)]  # noqa: PTH110


def _part_of_a_model(path: Path) -> str | None:
    """Why nothing may be written here, if the name or what it links to is in a model's folder."""
    real = _real(path)
    if real.is_relative_to(_real(ASSETS)) and real.exists():
        return _("one of nlplab's own files")
    if real.is_relative_to(_real(runs_folder())) and real.exists():
        return _("a run's own")
    for folder in (*real.parents, *(_real(path.parent) / path.name).parents):
        if all((folder / name).exists() for name in ("config.json", "status.json", "checkpoints")):
            return _("inside the run {run}", run=folder.name)
        if folder.name.startswith("models--"):  # Hugging Face's cache
            return _("part of a downloaded model")
    return None


def _role_as_input(real: Path) -> str | None:
    """Why an existing file must be kept, if it must."""
    if inputs.standard_input and os.path.samestat(inputs.standard_input, real.stat()):
        return _("the standard input")
    return next((role for kept, role in _kept_paths().items() if _overlap(real, kept)), None)


def _kept_paths() -> dict[Path, str]:
    from nlplab.engine.data.catalogue import catalogue
    from nlplab.engine.runs.run import Run, list_runs

    kept = dict.fromkeys(inputs.paths, _("an input"))
    for run in [*(each.run for each in list_runs()), *map(Run, inputs.paths)]:
        with suppress(InputError):  # a damaged run, or no run at all
            config = run.config()
            for name in map(str, (config.data, *config.settings.values())):
                if Path(name.removeprefix("hf:")).is_absolute():
                    role = _("data that {run} was trained on", run=run.name)
                    kept |= dict.fromkeys(_paths_named(name), role)
    for data in catalogue().values():
        if folder := data.find():
            kept[_real(folder)] = _("part of the data set {data}", data=data.name)
    return kept


def _overlap(real: Path, kept: Path) -> bool:
    """Whether writing `real` would change `kept`, under any name or link."""
    if kept.is_relative_to(real):
        return True
    if kept.is_dir() and real.suffix.lower() in PICTURE_ENDINGS:
        return False
    for each in [kept, *kept.rglob("*")] if kept.is_dir() else [kept]:
        with suppress(OSError):  # a broken link
            if each.samefile(real):
                return True
    return False
