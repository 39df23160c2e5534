"""The Experiments pane: the textbook's claims, put to the test."""

from contextlib import suppress
from pathlib import Path

from rich.console import Group
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from nlplab.engine.data.catalogue import DataSet
from nlplab.engine.errors import InputError
from nlplab.engine.experiments.design import experiment_files, find_design
from nlplab.engine.experiments.trial import Progress
from nlplab.engine.messages import _
from nlplab.tui.panes.pane import Pane
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.experiment import verdict_text
from nlplab.tui.views.experiments import FullView, QuickView, SizeView
from nlplab.tui.widgets.dialogs import Choose, Download, terms_of
from nlplab.tui.widgets.picture import Picture


class ExperimentsPane(Pane[SizeView]):
    VIEWS = (FullView, QuickView)  # the full size comes with our recorded results
    BINDINGS = [
        Binding(
            "t",
            "train",
            _("run it"),
            tooltip=_("Run the experiment at this size, or go on with it"),
        ),
        Binding("x", "stop", _("stop"), tooltip=_("Stop it; the finished runs are kept")),
        Binding("down", "select(1)", _("next"), tooltip=_("Next claim")),
        Binding("up", "select(-1)", show=False, tooltip=_("Previous claim")),
    ]
    DEFAULT_CSS = "ExperimentsPane #claims { width: 22; padding: 0; }"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.claims = Picture("claims")
        self.files: dict[str, Path] = {}
        self.selected = ""
        self.progress: dict[str, Progress] = {}

    def compose(self) -> ComposeResult:
        yield self.view_bar
        yield Horizontal(self.claims, self.body)

    def on_mount(self) -> None:
        self.set_interval(1, self.poll)

    def begin(self) -> None:
        self.files = experiment_files() | self.files
        self.selected = self.selected or next(iter(self.files), "")
        self.update()

    def open_target(self, target: str) -> None:
        design = find_design(target)
        self.files[design.name], self.selected = design.path, design.name
        self.begin()

    def open_path(self, path: Path) -> None:
        self.open_target(str(path))

    def update(self) -> None:
        self.progress = {}
        self._look_at(list(self.files))

    def poll(self) -> None:
        alive = [name for name, each in self.progress.items() if each.status.state.alive]
        if alive and self.display:
            self._look_at(alive)

    def _look_at(self, names: list[str]) -> None:
        for name in names:
            with suppress(InputError):  # shown when it is selected
                self.progress[name] = self.view.trial(self.files[name]).progress()
        self.redraw()

    def redraw(self) -> None:
        rows = []
        for name in self.files:
            mark, progress = Text(" "), self.progress.get(name)
            if progress and progress.status.state.alive:
                mark = Text("●", "good")
            elif progress and progress.cells:
                mark = verdict_text(progress.outcome.verdict, words=False)
            label = (f" {fit(name, 17)} ", "selected" if name == self.selected else "")
            rows.append(Text.assemble(" ", mark, label, no_wrap=True))
        self.claims.show(Group(*rows), _("Claims"))
        if self.selected:
            self.view.show(self.files[self.selected], self.progress.get(self.selected))

    def action_select(self, by: int) -> None:
        if names := list(self.files):
            index = max(0, min(len(names) - 1, names.index(self.selected) + by))
            self.selected = names[index]
            self.claims.reveal(index)
            self.view.main.scroll_home(animate=False)
            self.redraw()

    @on(Picture.Pointed, "#claims")
    def click_claim(self, event: Picture.Pointed) -> None:
        if event.at.y < len(self.files):
            self.action_select(event.at.y - list(self.files).index(self.selected))

    def action_train(self) -> None:
        with self.reporting():
            trial = self.view.trial(self.files[self.selected])
            if missing := trial.missing_data():
                self._offer_download(missing[0])
            else:
                trial.start()
                self._look_at([self.selected])

    def _offer_download(self, data: DataSet) -> None:
        def downloaded(done: bool | None) -> None:
            if done:
                self.action_train()

        def answered(choice: str | None) -> None:
            if choice == "download":
                self.app.push_screen(Download(data.name, data.download), downloaded)
            elif choice:
                self.select(QuickView)
                self.action_train()

        options = {}
        if data.url:
            options["download"] = _(
                "Download it ({megabytes:g} MB) and run", megabytes=data.megabytes
            )
        if not self.view_of(QuickView).trial(self.files[self.selected]).missing_data():
            options["quick"] = _("Run the quick size, which needs no download")
        if not options:
            data.require()  # which says how to supply it
        terms = terms_of(data) if data.url else data.by_hand()
        dialog = Choose(
            _("{name} is not here yet", name=data.name),
            _("{about}.\n{terms}", about=_(data.about), terms=terms),
            options,
        )
        self.app.push_screen(dialog, answered)

    def action_stop(self) -> None:
        with self.reporting():
            self.view.trial(self.files[self.selected]).stop()
