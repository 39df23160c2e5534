"""From a PROGRAM, which is a command or a source file, to a command that runs it."""

import os
import re
import shlex
import shutil
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from traceback import format_exception_only

from nlplab.engine.errors import InputError, quoted
from nlplab.engine.limits import MB, Limits, run_limited
from nlplab.engine.messages import _

COMPILING = Limits(seconds=120, memory=2048 * MB)
SHOWN_ERRORS = 30  # lines
CPP_SUFFIXES = (".cpp", ".cc", ".cxx")
SOURCE_SUFFIXES = (".py", ".c", ".java", *CPP_SUFFIXES)
JUDGES_FLAGS = ("-O2", "-DONLINE_JUDGE")
_PUBLIC_CLASS = re.compile(r"^public\s+(?:final\s+)?class\s+(\w+)", re.MULTILINE)
_MAIN_METHOD = b"\x00\x04main"  # as a class file spells the name


def words_of(program: str) -> list[str]:
    """A PROGRAM that was given as one string. A file's name may hold spaces."""
    try:
        words = [program] if os.path.lexists(program) else shlex.split(program)
    except ValueError as error:
        message = _("Cannot run {program}: {cause}.")
        raise InputError(
            message.format(program=quoted(program, 200), cause=str(error).lower())
        ) from None
    if not words:
        raise InputError(_("A program's name cannot be empty."))
    return words


def command_for(words: Sequence[str], build: Path) -> list[str]:
    """A source file is compiled, somewhere in `build`. Any other command is left as it is."""
    source, arguments = Path(words[0]), words[1:]
    suffix = source.suffix.lower()
    if suffix not in SOURCE_SUFFIXES:
        return list(words)
    if not source.is_file():
        if shutil.which(words[0]):
            return list(words)
        raise InputError(
            _("Cannot run {program}: there is no such file.", program=quoted(words[0], 200))
        )
    if suffix == ".py":
        return [*_python(source), *arguments]
    folder = Path(tempfile.mkdtemp(dir=build))
    return [*(_java(source, folder) if suffix == ".java" else _native(source, folder)), *arguments]


def _python(source: Path) -> list[str]:
    text = source.read_bytes()
    if os.access(source, os.X_OK) and text.startswith(b"#!"):
        return [str(source.absolute())]  # it has chosen its own Python
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, source, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        raise _not_compiled(source, "".join(format_exception_only(error)).splitlines()) from None
    # Its copy in the scratch folder, if it has one, in case it looks for files beside itself.
    whole = source.parent.resolve() / source.name
    path = whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole
    return [sys.executable, "-B", "--", str(path)]


def _native(source: Path, folder: Path) -> list[str]:
    if source.suffix == ".c":
        compiler, flags = ["gcc"], os.environ.get("CFLAGS", "")
    else:
        compiler, flags = ["g++", "-std=gnu++17"], os.environ.get("CXXFLAGS", "")
    program = str(folder / "program.exe")
    _compile(source, [*compiler, *JUDGES_FLAGS, str(source), "-o", program, "-lm", *flags.split()])
    return [program]


def _java(source: Path, folder: Path) -> list[str]:
    """As at a judge, the file may have any name: javac gets a copy named for its public class."""
    text = source.read_text("utf-8-sig", errors="replace")
    public = _PUBLIC_CLASS.search(text)
    copy = folder / f"{public[1] if public else source.stem}.java"
    copy.write_text(text, "utf-8")
    options = ["-encoding", "UTF-8", "-sourcepath", str(source.parent), "-d", str(folder)]
    _compile(source, ["javac", *options, str(copy)], copy)
    mains = [each for each in folder.rglob("*.class") if _MAIN_METHOD in each.read_bytes()]
    if not mains:
        raise InputError(_("{source} has no main method.", source=source))
    main = min(mains, key=lambda each: (each.stem != copy.stem, "$" in each.stem, each))
    return ["java", "-cp", str(folder), ".".join(main.relative_to(folder).with_suffix("").parts)]


def _compile(source: Path, command: list[str], copy: Path | None = None) -> None:
    if not shutil.which(command[0]):
        message = _("Compiling {source} needs {compiler}, which is not installed.")
        raise InputError(message.format(source=source, compiler=command[0]))
    outcome = run_limited(command, "", COMPILING, errors_as_output=True)
    if outcome.fault:
        errors = outcome.output.replace(str(copy or source), str(source)).splitlines()
        errors = [line for line in errors if "JDK_JAVA_OPTIONS" not in line]
        raise _not_compiled(source, errors or [_(outcome.fault)])


def _not_compiled(source: Path, errors: list[str]) -> InputError:
    heading = _("{source} does not compile:", source=source)
    return InputError("\n".join([heading, *errors[:SHOWN_ERRORS]]))
