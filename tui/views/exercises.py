"""The exercises in three columns: the list, a statement, and the check of the learner's answer."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.text import Text
from textual.binding import Binding

from nlplab.engine.errors import InputError
from nlplab.engine.exercises import catalogue, progress
from nlplab.engine.exercises.progress import Progress
from nlplab.engine.exercises.solutions import standalone
from nlplab.engine.messages import N_, _, pgettext
from nlplab.tui.app import shell_of
from nlplab.tui.checking import Checked, Checking
from nlplab.tui.editor import edit
from nlplab.tui.own_code import OwnCode, place_of
from nlplab.tui.render.exercises import finding_picture
from nlplab.tui.render.text import visible
from nlplab.tui.render.workbook import Code, statement_picture, track_rows
from nlplab.tui.views.view import Box, Sheet, View
from nlplab.tui.widgets.dialogs import Ask, Choose, Page
from nlplab.tui.widgets.picture import Picture

LIST, STATEMENT, CHECK = range(3)
WIDE = 140  # columns, from which all three are on show
SEE_IT = _("Press r to see it at work in the real model.")


class ExercisesView(View):
    NAME = N_("exercises")
    BINDINGS = [
        Binding(
            "enter",
            "start",
            pgettext("exercise", "start"),
            tooltip=_("Write this exercise's file, to fill in"),
        ),
        Binding("enter", "see_check", _("check"), tooltip=_("Go to the check of your file")),
        Binding("i", "edit", _("edit"), tooltip=_("Edit your file here, in your own editor")),
        Binding("h", "hint", _("hint"), tooltip=_("One more hint")),
        Binding(
            "r", "swap", _("run it"), tooltip=_("Put your function into its lab, or take it out")
        ),
        Binding("s", "solution", _("solution"), tooltip=_("See our solution")),
        Binding("right", "column(1)", show=False, tooltip=_("To the statement, then the check")),
        Binding("left", "column(-1)", show=False, tooltip=_("Back, towards the list")),
        Binding("down", "browse(1)", show=False, tooltip=_("Next exercise, or scroll down")),
        Binding("up", "browse(-1)", show=False, tooltip=_("Previous exercise, or scroll up")),
        Binding("pagedown", "browse(12)", show=False),
        Binding("pageup", "browse(-12)", show=False),
    ]
    DEFAULT_CSS = """
    ExercisesView {
        .box.tracks { width: 27; }
        .box.check { width: 1.15fr; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.sheets: dict[str, catalogue.Sheet] = {}
        self.progress: dict[str, Progress] = {}
        self.chosen, self.column = "", LIST
        self.rows: list[catalogue.Sheet | None] = []
        self.checking = Checking(shell_of(self), self._checked)
        self.own_code = OwnCode(shell_of(self), self.redraw)

    def make_pictures(self) -> list[Picture]:
        return [Picture(classes=f"box {name}") for name in ("tracks", "statement", "check")]

    def on_show(self) -> None:
        self.redraw()

    def on_unmount(self) -> None:
        self.checking.close()
        self.own_code.close()

    @property
    def exercise(self) -> catalogue.Sheet:
        return self.sheets[self.chosen]

    @property
    def own(self) -> Progress:
        return self.progress.get(self.chosen, Progress())

    @property
    def file(self) -> Path | None:
        """None if it was never started, or has gone since."""
        return Path(file) if (file := self.own.file) and Path(file).is_file() else None

    @property
    def checked(self) -> Checked | None:
        checked = self.checking.results.get(self.chosen)
        return checked if checked and checked.finding.file == str(self.file) else None

    # Choosing.

    def load(self) -> None:
        """Begin at the first one that is under way, or else the first that is not passed."""
        self.sheets, self.progress = catalogue.all_sheets(), progress.read_progress()
        states = {name: self.progress.get(name, Progress()).state for name in self.sheets}
        order = ["started", "new", "passed"]
        self.choose(min(states, key=lambda name: order.index(states[name])))

    def choose(self, name: str, column: int = LIST) -> None:
        self.chosen, self.column, self.progress = name, column, progress.read_progress()
        self.checking.watch(self.exercise, self.file)
        self.redraw()
        self.refresh_bindings()
        for picture in self.pictures[STATEMENT:]:
            picture.scroll_home(animate=False)
        self.call_after_refresh(self.main.reveal, self.rows.index(self.exercise))

    def action_browse(self, by: int) -> None:
        if self.column == LIST:
            names = list(self.sheets)
            self.choose(names[max(0, min(len(names) - 1, names.index(self.chosen) + by))])
        else:
            self.pictures[self.column].scroll_relative(y=by, animate=False)

    def action_column(self, by: int) -> None:
        self._go_to(max(LIST, min(CHECK, self.column + by)))

    def _go_to(self, column: int) -> None:
        self.column = column
        self.redraw()
        self.refresh_bindings()

    def point(self, event: Picture.Pointed) -> None:
        column = self.pictures.index(event.picture)
        if event.dragging:
            return
        if column == LIST:
            if sheet := dict(enumerate(self.rows)).get(event.at.y):
                self.choose(sheet.name)
        else:
            self._go_to(column)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if not self.chosen:
            return False
        possible = {
            "start": self.file is None,
            "see_check": self.file is not None and self.column != CHECK,
            "edit": self.file is not None,
            "hint": self.own.hints < len(self.exercise.hints),
            "swap": self.chosen in self.own_code.findings
            or bool(self.checked and place_of(self.exercise)),
        }
        return possible.get(action, super().check_action(action, parameters))

    # Working.

    def action_start(self) -> None:
        sheet = self.exercise

        def start(folder: str) -> None:
            try:
                progress.start(sheet, Path(folder).expanduser())
            except InputError as error:
                message = _(
                    "{error} Choose another folder, or press esc and then o to open that file.",
                    error=error,
                )
                raise InputError(message) from None
            self.choose(sheet.name, STATEMENT)
            self.app.notify(_("Press i to edit {file}, or use any editor.", file=self.file))

        message = _("The folder in which to write {file}", file=sheet.file_name)
        self.app.push_screen(
            Ask(_("Start {name}", name=sheet.name), message, str(Path.cwd()), start)
        )

    def action_see_check(self) -> None:
        self.choose(self.chosen, CHECK)

    def action_edit(self) -> None:
        if file := self.file:
            self.choose(self.chosen, CHECK)
            try:
                edit(self.app, file, self.checked.finding.line if self.checked else None)
            except InputError as error:
                shell_of(self).report(error)

    def _checked(self, name: str) -> None:
        if self.checking.waiting != name:
            self.progress = progress.read_progress()
            self.pictures[CHECK].scroll_home(animate=False)
            if name in self.own_code.findings:
                self.own_code.put_in(name, self.checking.results[name].finding)
        self.redraw()
        self.refresh_bindings()

    def action_hint(self) -> None:
        progress.next_hints(self.exercise)
        self.progress = progress.read_progress()
        self._go_to(STATEMENT if self.column == CHECK and self.size.width < WIDE else self.column)
        self.call_after_refresh(self.pictures[STATEMENT].scroll_end, animate=False)

    def action_solution(self) -> None:
        sheet, shell = self.exercise, shell_of(self)

        def show(source: str) -> None:
            shell.push_screen(Page(_("Our {function}", function=sheet.function), Code(source)))

        def answered(choice: str | None) -> None:
            if choice == "show":
                shell.background.submit(self, partial(_solution, sheet), show, shell.report)

        message = "" if self.own.passed else _("It gives the whole answer away.")
        options = {"no": _("Not yet"), "show": _("Show it")}
        shell.push_screen(
            Choose(_("See the solution to {name}?", name=sheet.name), message, options), answered
        )

    def action_swap(self) -> None:
        try:
            if self.chosen in self.own_code.findings:
                self.own_code.take_out(self.chosen)
            elif self.checked:
                self.own_code.put_in(self.chosen, self.checked.finding, place_of(self.exercise))
                self.app.notify(_("Putting it into the real models…"), timeout=2)
        except InputError as error:
            shell_of(self).report(error)

    # Drawing.

    def redraw(self) -> None:
        if not self.chosen:
            return
        shown = {LIST, STATEMENT} if self.column == LIST else {self.column}
        if self.size.width >= WIDE:
            shown = {LIST, STATEMENT, CHECK}
        boxes = [self._tracks(), self._statement(), self._check()]
        self.paint(Sheet(boxes, below=[self._file_line()]))
        for column, picture in enumerate(self.pictures):
            picture.display = column in shown
            picture.set_class(column == self.column, "current")

    def _tracks(self) -> Box:
        sheets = list(self.sheets.values())
        rows = list(track_rows(sheets, self.progress, self.chosen, self.own_code.findings))
        self.rows = [sheet for sheet, _row in rows]
        passed = sum(self.progress.get(name, Progress()).passed for name in self.sheets)
        return Box(
            Group(*(row for _sheet, row in rows)),
            _("Tracks"),
            _("{passed} of {count} passed", passed=passed, count=len(sheets)),
        )

    def _statement(self) -> Box:
        ways = {LIST: _("↑↓ choose · → read"), STATEMENT: _("← list · ↑↓ scroll · → check")}
        picture = statement_picture(self.exercise, self.own.hints)
        return Box(picture, self.chosen, ways.get(self.column, ""))

    def _check(self) -> Box:
        parts: list[RenderableType]
        if checked := self.checked:
            finding = checked.finding
            parts = [finding_picture(replace(finding, file="")), Text()]
            if finding.passed and self.check_action("swap", ()):
                live = self.chosen in self.own_code.findings
                advice = _("The real models run it. r takes it out.") if live else SEE_IT
                parts += [Text(f"  {advice}", "violet"), Text()]
            heading = Rule(Text(visible(Path(finding.file).name), "muted"), style="faint")
            parts += [heading, Code.of_answer(checked.source, finding.line)]
        elif self.file:
            parts = [Text(_("Checking…"), "muted")]
        else:
            heading = Rule(Text(visible(self.exercise.file_name), "muted"), style="faint")
            advice = _(
                "Press enter to write this file, and fill it in. Every save is checked here."
            )
            parts = [Text(advice), Text(), heading, Code(self.exercise.skeleton)]
        ways = _("← statement · ↑↓ scroll") if self.column == CHECK else ""
        return Box(Group(*parts), _("Check of {name}", name=self.chosen), ways)

    def _file_line(self) -> Text:
        """The verdict in a word, since the check may be out of sight, and the file's path."""
        if self.file is None:
            gone = _("{file} has gone. ", file=self.own.file) if self.own.file else ""
            return Text(visible(gone + _("Not started: enter writes its file.")), "muted")
        verdict = Text(_("◌ checking"), "accent")
        if (checked := self.checked) and self.checking.waiting != self.chosen:
            mistake = checked.finding.mistake or _("not yet")
            verdict = Text(visible(f"✕ {mistake}"), "bad")
            verdict = Text(_("✓ passes"), "good") if checked.finding.passed else verdict
        return Text.assemble(verdict, "  ", (visible(str(self.file)), "muted"))


def _solution(sheet: catalogue.Sheet) -> str:
    return standalone(sheet.load().solution)
