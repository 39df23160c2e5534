"""Running a contest program in a scratch folder, where it finds NAME.in and may write NAME.out.

The folder mirrors the current one, so that relative names still work. But it holds none of the
user's own inputs and outputs, which a program that calls `freopen` would read and write over.
"""

import os
import re
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from nlplab.engine.contest.mirror import mirror
from nlplab.engine.contest.sources import command_for
from nlplab.engine.limits import MB, Limits, Outcome, Verdict, run_limited

SCANNED_BYTES = 4 * MB
INPUT_OF = {"output.txt": "input.txt", "out.txt": "in.txt"}
_INPUT_NAME = re.compile(
    r"""(?:(?<=["'\0])(?:[\w-]{1,60}/){1,5}|(?<![\w.-]))  # with its folders, if it is relative
    (?:[\w-]{1,60}\.in|input\.txt|in\.txt)(?=["'\0]|[ ]\()""",
    re.VERBOSE,
)


def _is_input(name: str) -> bool:
    return name.lower().endswith(".in") or name in INPUT_OF.values()


def _input_for(output: str) -> str:
    path = PurePosixPath(output)
    return str(path.with_name(INPUT_OF.get(path.name, f"{path.stem}.in")))


def _is_output(name: str) -> bool:
    return name.lower().endswith((".out", ".ans")) or name in INPUT_OF


class ScratchProgram:
    """A user's program. Its input is on standard input, and in each file that it may look for."""

    def __init__(
        self, words: Sequence[str], limits: Limits, scratch: Path, names: Iterable[str] = ()
    ) -> None:
        self.limits = limits
        self.command = _from_anywhere(command_for(words, scratch))
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        text = _text_of([*words, *self.command[1:]])
        mirror(self.folder, text, partial(_is_test_data, " ".join(self.command[1:])))
        self.mirrored = set(map(self._name_of, self.folder.rglob("*")))
        self.named = {f"{name}.in" for name in names} | set(_INPUT_NAME.findall(text))
        self.inputs = set(self.named)  # and those guessed from the outputs that it writes
        self.outputs = {f"{name.rpartition('.')[0]}.out" for name in self.named} | set(INPUT_OF)

    def __call__(self, text: str) -> Outcome:
        outcome, written = self._run([], text, self.inputs)
        # A name that the program puts together shows in what it wrote, or in its complaint.
        self.named.update(_INPUT_NAME.findall(outcome.errors) if outcome.fault else ())
        wanted = self.named | set(map(_input_for, written))
        if not wanted <= self.inputs:
            self.inputs |= wanted
            outcome, _ = self._run([], text, self.inputs)
        return outcome

    def generate(self, seed: int) -> Outcome:
        """As a generator, which prints an input or writes it to NAME.in."""
        return self._run([str(seed)], "", set())[0]

    def _run(self, arguments: list[str], text: str, inputs: set[str]) -> tuple[Outcome, list[str]]:
        """The outcome, with what it wrote to a file as its output, and the names of such files."""
        for name in inputs:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text.encode())
        watched = [self.folder / name for name in self.outputs - self.mirrored]
        outcome = run_limited([*self.command, *arguments], text, self.limits, self.folder, watched)
        outcome = replace(outcome, errors=outcome.errors.replace(f"{self.folder}{os.sep}", ""))
        made = self._made_beside(inputs)
        written = [name for name in made if name not in inputs]
        self.outputs.update(written)
        filled = [name for name in written if made[name].stat().st_size]
        paired = [name for name in filled if inputs and _input_for(name) in self.named]
        # Beside a printed answer, a file that pairs with no input is only a log.
        if answers := paired or ([] if outcome.output.strip() else filled):
            with made[answers[0]].open("rb") as file:
                output = file.read(self.limits.output + 1)
            fault = Verdict.FLOOD if len(output) > self.limits.output else outcome.fault
            outcome = replace(outcome, fault=fault, output=output.decode(errors="replace"))
        for path in made.values():  # or the next run could pass on this one's answer
            path.unlink()
        return outcome, [name for name in written if _is_output(made[name].name)]

    def _made_beside(self, inputs: set[str]) -> dict[str, Path]:
        """The inputs and outputs in the scratch folder, and in its subfolders that have inputs."""
        folders = {self.folder, *((self.folder / name).parent for name in inputs)}
        paths = sorted(path for folder in folders for path in folder.glob("*") if path.is_file())
        return {
            name: path
            for path in paths
            if (name := self._name_of(path)) not in self.mirrored
            if _is_input(path.name) or _is_output(path.name)
        }

    def _name_of(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


def _from_anywhere(command: list[str]) -> list[str]:
    """With whole paths for the program itself, and for whatever lies above the current folder."""
    first, *rest = command
    return [
        str(Path(first).absolute()) if Path(first).name != first else first,
        *(str(Path(word).absolute()) if Path(word).parts[:1] == ("..",) else word for word in rest),
    ]


def _is_test_data(command: str, path: Path) -> bool:
    is_run = path.name in command and os.access(path, os.X_OK)  # `time ./a.out`
    return (_is_input(path.name) or _is_output(path.name)) and not is_run


def _text_of(words: Sequence[str]) -> str:
    """A command, and each source or binary that it names: where it spells out its files' names."""
    texts = [" ".join(words)]
    for word in words:
        with suppress(OSError):  # most words name no file
            if Path(word).is_file() and Path(word).stat().st_size < SCANNED_BYTES:
                texts.append(Path(word).read_text("utf-8", "replace"))
    return "\n".join(texts)
