"""What the Grid and Ratio panes share: choosing, opening and saving an input, and long work."""

import asyncio
import time
from collections.abc import Callable, Generator
from pathlib import Path
from random import Random
from typing import ClassVar, TypeVar

from textual.binding import Binding

from nlplab.engine.contest import PROBLEMS, find_problem, pane_for, recognise, term
from nlplab.engine.contest.problem import Problem
from nlplab.engine.contest.puzzles import PUZZLES, puzzle_title, read_puzzle
from nlplab.engine.destination import Destination
from nlplab.engine.errors import InputError
from nlplab.engine.files import read_text
from nlplab.engine.messages import _
from nlplab.engine.remembered import recall, remember
from nlplab.tui.panes.pane import Pane, V
from nlplab.tui.widgets.dialogs import Choose, SaveAs

T = TypeVar("T")
MAX_BYTES = 128 << 20
REMEMBERED_BYTES = 100_000  # a larger input would hold up the next start
AT_ONCE, SLICE, REST = 0.03, 0.005, 0.002  # seconds


class PuzzlePane(Pane[V]):
    PROBLEMS: ClassVar[dict[str, str]]
    RANDOM_SCALE: ClassVar[dict[str, float]] = {}  # of generated inputs, for a good picture
    BINDINGS = [
        Binding("n", "puzzles", _("puzzles"), tooltip=_("Choose a puzzle")),
        Binding("r", "random", show=False, tooltip=_("A random input of this problem")),
        Binding("w", "save", show=False, tooltip=_("Write this input to a file, as the judge's")),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.problem: Problem | None = None
        self.source = ""
        self.progress = 0  # of the long work
        self._work: Generator[int, None, object] | None = None

    def show_problem(self, problem: Problem, source: str, play: bool = False) -> None:
        raise NotImplementedError

    def first_puzzle(self) -> str:
        raise NotImplementedError

    def follow_search(self, search: str) -> None:
        """Put on show the view of this way to search, if there is a choice."""

    def show_progress(self) -> None:
        """Called a few times a second during long work."""

    # Opening and saving.

    def begin(self) -> None:
        last = recall(str(self.name))
        try:
            problem = find_problem(last["problem"]).read(last["text"], last["source"])
            self.show_problem(problem, last["source"])
        except (KeyError, InputError):
            self.open_puzzle(self.first_puzzle())

    def open_puzzle(self, key: str) -> None:
        self.show_problem(*read_puzzle(key))

    def open_problem(self, key: str, given: tuple[str, str] | None) -> None:
        """One that the user named: the `given` text and its name, or else its first puzzle."""
        if given:
            text, name = given
            self._take(find_problem(key).read(text, name), Path(name).name, text)
        else:
            self.open_puzzle(f"{key}/{min((PUZZLES / key).glob('*.txt')).stem}")

    def open_path(self, path: Path) -> None:
        self.open_text(read_text(path, limit=MAX_BYTES), str(path))

    def open_text(self, text: str, name: str) -> None:
        problems = recognise(text, name)
        mine = {each.NAME: each for each in problems if pane_for(each.NAME) == self.name}
        source = Path(name).name

        def chosen(key: str | None) -> None:
            with self.reporting():
                if key:
                    self._take(mine[key], source, text)
                elif self.problem is None:
                    self.begin()

        if len(mine) > 1:
            options = {key: _("{name}: {about}", name=key, about=_(PROBLEMS[key])) for key in mine}
            message = _("{source} could be an input of any of these.", source=source)
            self.app.push_screen(Choose(_("Which problem?"), message, options), chosen)
        elif mine:
            self._take(next(iter(mine.values())), source, text)
        else:
            chosen(None)
            self.app.call_later(self._hand_over, problems[0], source, text)

    def _take(self, problem: Problem, source: str, text: str) -> None:
        for note in problem.notes():
            self.app.notify(note, severity="warning")
        self.show_problem(problem, source)
        if len(text) <= REMEMBERED_BYTES:
            remember(str(self.name), {"problem": problem.NAME, "source": source, "text": text})

    async def _hand_over(self, problem: Problem, source: str, text: str) -> None:
        other = await self.shell.action_pane(pane_for(problem.NAME))
        if isinstance(other, PuzzlePane):
            with other.reporting():
                other._take(problem, source, text)

    def action_puzzles(self) -> None:
        files = (path for name in self.PROBLEMS for path in sorted((PUZZLES / name).glob("*.txt")))
        keys = [(path.parent.name, path.stem) for path in files]
        options = {f"{name}/{stem}": f"{name:<16}{puzzle_title(stem)}" for name, stem in keys}
        dialog = Choose(_("Puzzles"), "", options)
        self.app.push_screen(dialog, lambda key: self.open_puzzle(key) if key else None)

    def action_random(self) -> None:
        if self.problem:
            random, kind = Random(), type(self.problem)
            shape = random.choice([each for each in kind.SHAPES if "corner" not in each])
            problem = kind.generate(random, shape, self.RANDOM_SCALE.get(kind.NAME, 0.2))
            self.show_problem(problem.compact(), _("random: {shape}", shape=term(shape)))

    def action_save(self) -> None:
        if (problem := self.problem) is None:
            return

        def save(destination: Destination) -> None:
            destination.write_text(problem.text())

        message = _(
            "A file for the judge, or for: nlplab solve {problem} FILE", problem=problem.NAME
        )
        self.app.push_screen(SaveAs(_("Save the input"), message, f"{problem.NAME}.in", save))

    # Long work runs here in slices, between keys. A thread would fight the UI for the interpreter.

    @property
    def working(self) -> bool:
        return self._work is not None

    def work_on(self, work: Generator[int, None, T], done: Callable[[T], object]) -> None:
        """Drops any earlier work. Short work is finished before this returns."""
        self._work = work

        def advance(seconds: float) -> bool:
            deadline = time.monotonic() + seconds
            try:
                while self._work is work and time.monotonic() < deadline:
                    self.progress = next(work)
            except StopIteration as finished:
                self._work = None
                done(finished.value)
            except Exception as error:  # a learner's search may be at work
                self._work = None
                self.shell.report(error)
            return self._work is work

        async def go_on() -> None:
            shown_at = 0.0
            while advance(SLICE):
                if time.monotonic() > shown_at + 0.25:
                    shown_at = time.monotonic()
                    self.show_progress()
                await asyncio.sleep(REST)

        if advance(AT_ONCE):
            self.run_worker(go_on)  # type: ignore[arg-type]
