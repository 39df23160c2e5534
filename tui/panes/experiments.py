"""The Experiments pane: the textbook's claims, put to the test."""

from contextlib import suppress
from pathlib import Path

from rich.console import Group
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from nlplab.engine.errors import InputError
from nlplab.engine.experiments.design import SIZES, experiment_files, find_design
from nlplab.engine.experiments.trial import Progress, Trial
from nlplab.tui.panes.base import Pane
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.experiment import ExperimentPicture, verdict_text
from nlplab.tui.render.text import visible
from nlplab.tui.widgets.picture import Picture


class ExperimentsPane(Pane):
    VIEWS = tuple(reversed(SIZES))  # the full size comes with our recorded results
    BINDINGS = [
        Binding(
            "t", "train", "run it", tooltip="Run the experiment at this size, or go on with it"
        ),
        Binding("x", "stop", "stop", tooltip="Stop it; the finished runs are kept"),
        Binding("down", "select(1)", "next", tooltip="Next claim"),
        Binding("up", "select(-1)", show=False, tooltip="Previous claim"),
    ]
    DEFAULT_CSS = """
    ExperimentsPane {
        #claims { width: 22; padding: 0; }
        #result { width: 1fr; }
    }
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.claims, self.result = Picture("claims"), Picture("result")
        self.files: dict[str, Path] = {}
        self.selected = ""
        self.progress: dict[str, Progress] = {}

    def compose(self) -> ComposeResult:
        yield self.view_bar
        yield Horizontal(self.claims, self.result)

    def on_mount(self) -> None:
        self.set_interval(1, self.poll)

    def begin(self) -> None:
        self.files = experiment_files() | self.files
        self.selected = self.selected or next(iter(self.files), "")
        self.set_view(self.view)

    def open_target(self, target: str) -> None:
        design = find_design(target)
        self.files[design.name], self.selected = design.path, design.name
        self.begin()

    def open_path(self, path: Path) -> None:
        self.open_target(str(path))

    def trial(self, name: str) -> Trial:
        return Trial(find_design(str(self.files[name]), self.view))

    def set_view(self, view: str) -> None:
        self.view, self.progress = view, {}
        for name in self.files:
            with suppress(InputError):  # shown when it is selected
                self.progress[name] = self.trial(name).progress()
        super().set_view(view)

    def poll(self) -> None:
        alive = [name for name, each in self.progress.items() if each.status.state.alive]
        if alive and self.display:
            for name in alive:
                with suppress(InputError):
                    self.progress[name] = self.trial(name).progress()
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
        self.claims.show(Group(*rows), "Claims")
        if not self.selected:
            return
        try:
            trial = self.trial(self.selected)
        except InputError as error:
            self.result.show(Text(visible(str(error)), "bad"), self.selected)
            return
        picture = ExperimentPicture(
            trial.design, self.progress.get(self.selected) or trial.progress()
        )
        self.result.show(picture, self.selected, f"t runs the {self.view} size here")

    def pictures(self) -> list[Picture]:
        return [self.result]

    def action_select(self, by: int) -> None:
        if names := list(self.files):
            index = max(0, min(len(names) - 1, names.index(self.selected) + by))
            self.selected = names[index]
            self.claims.reveal(index)
            self.result.scroll_home(animate=False)
            self.redraw()

    @on(Picture.Pointed, "#claims")
    def click_claim(self, event: Picture.Pointed) -> None:
        if event.at.y < len(self.files):
            self.action_select(event.at.y - list(self.files).index(self.selected))

    def action_train(self) -> None:
        with self.reporting():
            trial = self.trial(self.selected)
            trial.start()
            self.progress[self.selected] = trial.progress()
            self.redraw()

    def action_stop(self) -> None:
        with self.reporting():
            self.trial(self.selected).stop()
