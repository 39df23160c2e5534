"""Starting and forking a pane's runs: the forms, and the offer to download their data."""

from dataclasses import replace
from typing import TYPE_CHECKING

from nlplab.engine import launch
from nlplab.engine.data.catalogue import catalogue
from nlplab.engine.data.sources import DEMO
from nlplab.engine.errors import InputError
from nlplab.engine.labs import find_lab
from nlplab.engine.messages import _
from nlplab.engine.runs.config import DEVICES, Budget
from nlplab.engine.runs.models import Model
from nlplab.engine.runs.run import Run
from nlplab.engine.settings import AUTO, Setting, describe
from nlplab.tui.widgets.dialogs import Choose, Download, terms_of
from nlplab.tui.widgets.settings_form import SettingsForm

if TYPE_CHECKING:
    from nlplab.tui.panes.lab import LabPane

SECONDS = Setting("seconds", 60.0, _("How long to train, counting only the steps."), 0.1, 1e7)
STEPS = Setting(
    "steps",
    AUTO,
    _("Train for this many steps instead: repeatable with the seed."),
    1,
    1e12,
    number=int,
    also_auto=0,
)
SEED = Setting("seed", 0, _("Decides the first weights and the batches."), 0, 2**32 - 1)
NAME = Setting("name", "", _("A name for the run. Default: the lab's name and a number."))
DEVICE = Setting("device", "auto", _("Where to train."), choices=DEVICES)
ENCODING = Setting("encoding", "utf-8", _("The encoding of your text files, such as gb18030."))


class Training:
    def __init__(self, pane: "LabPane") -> None:
        self.pane = pane
        self.values: dict[str, str] = {}  # what the user last filled in
        self.picked: set[str] = set()  # which of those were picked in a preview

    @property
    def data(self) -> str:
        return self.values.get("data") or self.pane.usual_data()

    def again(self) -> None:
        followed = self.pane.timeline.followed
        if followed and followed.status.state.alive:
            message = _(
                "{name} is training. x stops it; s starts another too.", name=followed.run.name
            )
            self.pane.app.notify(message)
        else:
            self.try_to_start(self.values)

    def ask(self) -> None:
        lab, implied = self.pane.lab, self.pane.implied(self.values | {"data": self.data})
        about = _("One of the lab's data sets, a file, a folder, or demo (synthetic).")
        data = Setting("data", self.pane.usual_data(), about, choices=(*lab.datasets, DEMO))
        own = describe(lab.settings).values()
        fields = [data, SECONDS, STEPS, *own, SEED, DEVICE, ENCODING, NAME]
        fields = [replace(each, default=implied.get(each.name, each.default)) for each in fields]
        form = SettingsForm(_("Train: {lab}", lab=lab.name), fields, self.values, self.start)
        self.pane.app.push_screen(form)

    def preview(self, data: str, encoding: str = "utf-8") -> None:
        """Show what the lab makes of new data. Unless that is nothing, it is what `t` trains on."""
        from nlplab.tui.widgets.preview import MORE_SETTINGS, Preview

        kept = self.carried_over() | {"data": data}

        def closed(wish: str | None) -> None:
            if wish == MORE_SETTINGS or dialog.may_train:
                self.values, self.picked = kept | dialog.picks.picked, set(dialog.picks.picked)
                self.pane.data_chosen()
            if wish == MORE_SETTINGS:
                self.ask()

        given = self.pane.implied(kept) | kept
        dialog = Preview(self.pane.lab, data, given, lambda picked: self.start(kept | picked))
        if encoding != ENCODING.default:
            dialog.picks.pick(ENCODING.name, encoding)
        self.pane.app.push_screen(dialog, closed)

    def carried_over(self) -> dict[str, str]:
        """The values that still hold for other data: not those that say how to read this."""
        columns = {name for name, each in describe(self.pane.lab.settings).items() if each.column}
        stale = self.picked | columns | {"task", "encoding"}
        return {name: value for name, value in self.values.items() if name not in stale}

    def try_to_start(self, values: dict[str, str]) -> None:
        with self.pane.reporting():
            self.start(values)

    def start(self, values: dict[str, str]) -> None:
        own = {"data": self.pane.usual_data()} | values
        own = self.pane.implied(own) | own
        data, name = own.pop("data"), own.pop("name", None)
        if data in catalogue() and catalogue()[data].url and not catalogue()[data].find():
            self.pane.call_later(self._offer_download, data, values)
            return
        budget = _take_budget(own)
        seed, device = int(SEED.parse(own.pop("seed", 0))), own.pop("device", "auto").lower()
        encoding = own.pop("encoding", "utf-8")
        config = launch.configure(
            self.pane.lab.name, own, data, encoding, budget, seed, device=device
        )
        run = launch.start(config, name)
        self.values = {key: value for key, value in values.items() if key != "name"}
        self._watch(run)

    def _watch(self, run: Run) -> None:
        self.pane.zoomed = False
        self.pane.timeline.follow(run)
        self.pane.make_room()
        self.pane.shell.count_runs()

    def _offer_download(self, name: str, values: dict[str, str]) -> None:
        data, app = catalogue()[name], self.pane.app

        def downloaded(done: bool | None) -> None:
            if done:
                self.try_to_start(values | {"data": name})

        def answered(choice: str | None) -> None:
            if choice == name:
                app.push_screen(Download(name, data.download), downloaded)
            elif choice:
                self.try_to_start(values | {"data": DEMO})

        message = _("{about}.\n{terms}", about=_(data.about), terms=terms_of(data))
        options = {
            name: _("Download it ({megabytes:g} MB) and train on it", megabytes=data.megabytes),
            DEMO: _("Train on demo data (synthetic, offline)"),
        }
        app.push_screen(Choose(_("{name} is not here yet", name=name), message, options), answered)

    def ask_to_fork(self, model: Model) -> None:
        def fork(values: dict[str, str]) -> None:
            name, budget = values.pop("name", None), _take_budget(values)
            run = launch.fork(model, values, budget, name)
            self._watch(run)
            if (budget := run.config().budget).from_step == model.step:
                message = _(
                    "A new budget of {budget}: the learning rate's schedule starts again.",
                    budget=budget,
                )
                self.pane.app.notify(message)

        now = model.run.config().settings
        own = describe(find_lab(model.lab).settings).values()
        free = [each for each in own if not (each.shape or each.length)]
        fields = [replace(each, default=now.get(each.name, each.default)) for each in free]
        seconds = replace(SECONDS, default="", help=_("A new budget. Default: the parent's."))
        fields += [seconds, STEPS, NAME]
        self.pane.app.push_screen(
            SettingsForm(_("Fork {model}", model=model.label), fields, {}, fork, _("Fork"))
        )


def _take_budget(values: dict[str, str]) -> Budget:
    given = STEPS.parse(values.pop("steps", AUTO))
    steps = None if given == AUTO else int(given)
    seconds = values.pop("seconds", None)
    if steps and seconds:
        raise InputError(_("Fill in seconds or steps, not both."))
    return Budget(float(SECONDS.parse(seconds)) if seconds else None, steps)
