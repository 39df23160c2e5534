"""A pane that also starts, pauses, stops and forks its lab's runs."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding

from nlplab.engine import launch
from nlplab.engine.data.catalogue import catalogue
from nlplab.engine.data.sources import DEMO, Source
from nlplab.engine.errors import InputError
from nlplab.engine.labs import Lab, find_lab
from nlplab.engine.runs.config import DEVICES, Budget
from nlplab.engine.runs.models import find_run_or_starter, starter_names
from nlplab.engine.runs.run import Run, State, list_runs
from nlplab.engine.settings import Setting, describe
from nlplab.tui.panes.timeline import TimelinePane
from nlplab.tui.widgets.dialogs import Choose, Download
from nlplab.tui.widgets.settings_form import SettingsForm

SECONDS = Setting("seconds", 60.0, "How long to train, counting only the steps.", 0.1, 1e7)
STEPS = Setting("steps", 0, "Train for this many steps instead: repeatable with the seed.", 0, 1e12)
SEED = Setting("seed", 0, "Decides the first weights and the batches.", 0, 2**32 - 1)
NAME = Setting("name", "", "A name for the run. Default: the lab's name and a number.")
DEVICE = Setting("device", "auto", "Where to train.", choices=DEVICES)
ENCODING = Setting("encoding", "utf-8", "The encoding of your text files, such as gb18030.")


class TrainingPane(TimelinePane):
    OPENS: ClassVar[str] = "A data file to train on"
    BINDINGS = [
        Binding("t", "train", "train", tooltip="Train a new model"),
        Binding("s", "settings", "settings", tooltip="Choose data and settings, then train"),
        Binding("p", "pause", show=False, tooltip="Pause or resume the run"),
        Binding("x", "stop", show=False, tooltip="Stop the run and save it"),
        Binding("b", "fork", show=False, tooltip="Branch from this checkpoint with other settings"),
        Binding("o", "choose", "open", tooltip="Open a run, a starter or a file"),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.chosen: dict[str, dict[str, str]] = {lab: {} for lab in self.labs}  # the forms' values

    @property
    def lab(self) -> Lab:
        """The one that `t` trains. A pane with several labs overrides this."""
        return find_lab(self.labs[0])

    def usual_data(self) -> str:
        """Real data is the normal path: the first of the lab's sets, whether here or not."""
        return self.lab.datasets[0]

    def action_train(self) -> None:
        followed = self.panel.followed
        if followed and followed.status.state.alive:
            self.app.notify(f"{followed.run.name} is training. x stops it; s starts another too.")
            return
        with self.reporting():
            self.train(self.chosen[self.lab.name])

    def action_settings(self) -> None:
        about = "A name from `nlplab data list`, a file, a folder, or demo (synthetic)."
        data = Setting("data", self.usual_data(), about, choices=(*self.lab.datasets, DEMO))
        own = describe(self.lab.settings).values()
        fields = [data, SECONDS, STEPS, *own, SEED, DEVICE, ENCODING, NAME]
        form = SettingsForm(
            f"Train: {self.lab.name}", fields, self.chosen[self.lab.name], self.train
        )
        self.app.push_screen(form)

    def train(self, values: dict[str, str]) -> None:
        own = dict(values)
        data, name = own.pop("data", self.usual_data()), own.pop("name", None)
        if data in catalogue() and catalogue()[data].url and not catalogue()[data].find():
            self.call_later(self._offer_download, data, values)
            return
        budget = _take_budget(own)
        seed, device = int(SEED.parse(own.pop("seed", 0))), own.pop("device", "auto").lower()
        encoding = own.pop("encoding", "utf-8")
        config = launch.configure(self.lab.name, own, data, encoding, budget, seed, None, device)
        self._watch_new(launch.start(config, name))
        self.chosen[self.lab.name] = {key: value for key, value in values.items() if key != "name"}

    def _watch_new(self, run: Run) -> None:
        self.remove_class("zoomed")
        self.follow(run)
        self.shell.count_runs()

    def _offer_download(self, name: str, values: dict[str, str]) -> None:
        data = catalogue()[name]

        def train_on(choice: str) -> None:
            with self.reporting():
                self.train(values | {"data": choice})

        def answered(choice: str | None) -> None:
            if choice == name:
                self.app.push_screen(Download(data), lambda done: train_on(name) if done else None)
            elif choice:
                train_on(DEMO)

        message = f"{data.about}.\nLicence: {data.licence}.\nCredit: {data.credit}."
        options = {
            name: f"Download it ({data.megabytes:g} MB) and train on it",
            DEMO: "Train on demo data (synthetic, offline)",
        }
        self.app.push_screen(Choose(f"{name} is not here yet", message, options), answered)

    def action_pause(self) -> None:
        if followed := self.panel.followed:
            with self.reporting():
                launch.pause_or_resume(followed.run)
                self.poll()

    def action_stop(self) -> None:
        if followed := self.panel.followed:
            with self.reporting():
                followed.run.stop()

    def action_fork(self) -> None:
        model = self.model
        if model is None or model.folder is None:
            return

        def fork(values: dict[str, str]) -> None:
            name, budget = values.pop("name", None), _take_budget(values)
            run = launch.fork(model, values, budget, name)
            self._watch_new(run)
            if (budget := run.config().budget).from_step == model.step:
                self.app.notify(f"A new budget of {budget}: the rate's schedule starts again.")

        with self.reporting():
            now = model.run.config().settings
            own = describe(find_lab(model.lab).settings).values()
            free = [each for each in own if not (each.shape or each.length)]
            fields = [replace(each, default=now.get(each.name, each.default)) for each in free]
            seconds = replace(SECONDS, default="", help="A new budget. Default: the parent's.")
            fields += [seconds, STEPS, NAME]
            self.app.push_screen(
                SettingsForm(f"Branch from {model.label}", fields, {}, fork, "Branch")
            )

    def action_choose(self) -> None:
        options = {"": f"{self.OPENS}…"}
        for name in starter_names():
            if find_run_or_starter(name).config().lab in self.labs:
                options[name] = f"{name}  (starter)"
        for each in list_runs():
            if each.config and each.config.lab in self.labs and each.status.state != State.REFUSED:
                about = f"{each.config.source.label}, {each.status.state}"
                options[each.run.name] = f"{each.run.name}  ({about})"

        def chosen(name: str | None) -> None:
            if name:
                with self.reporting():
                    self.open_model(name)
            elif name is not None:
                self.action_open()

        self.app.push_screen(Choose("Open", "", options), chosen)

    def open_path(self, path: Path) -> None:
        """A run's folder is followed. Anything else becomes the data for the next run."""
        folder = path.parent if path.name == "config.json" else path
        if (folder / "config.json").is_file():
            self.open_model(str(folder))
            return
        self.chosen[self.lab.name]["data"] = Source.named(str(path)).spec
        if self.model is None:
            self.begin()
        self.app.notify(f"Press t to train on {path.name}.")


def _take_budget(values: dict[str, str]) -> Budget:
    steps = int(STEPS.parse(values.pop("steps", 0))) or None
    seconds = values.pop("seconds", None)
    if steps and seconds:
        raise InputError("Fill in seconds or steps, not both.")
    return Budget(float(SECONDS.parse(seconds)) if seconds else None, steps)
