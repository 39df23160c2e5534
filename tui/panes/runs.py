"""The Runs pane: every run, with its curves."""

from dataclasses import replace

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from nlplab.engine.errors import InputError
from nlplab.engine.messages import _
from nlplab.engine.runs.followed import Followed
from nlplab.engine.runs.run import Listing, find_run, list_runs
from nlplab.engine.runs.undo import take_refusal
from nlplab.tui.panes import PANES
from nlplab.tui.panes.pane import Pane
from nlplab.tui.render.runs import RunList
from nlplab.tui.views.runs import ByStepView, ByTimeView, Chosen, RunsView, SettingsView
from nlplab.tui.widgets.dialogs import Choose
from nlplab.tui.widgets.picture import Picture
from nlplab.tui.widgets.run_panel import RUN_KEYS, RunPanel


class RunsPane(Pane[RunsView]):
    VIEWS = (SettingsView, ByStepView, ByTimeView)
    BINDINGS = [
        Binding(
            "k", "mark", _("compare"), tooltip=_("Keep this run in the comparison, or drop it")
        ),
        Binding(
            "enter,o", "show", _("open"), key_display="enter", tooltip=_("Open the run in its lab")
        ),
        Binding("down", "select(1)", show=False, tooltip=_("Next run")),
        Binding("up", "select(-1)", show=False, tooltip=_("Previous run")),
        Binding("pagedown", "select(10)", show=False),
        Binding("pageup", "select(-10)", show=False),
        Binding("delete,r", "remove", _("remove"), key_display="r", tooltip=_("Delete the run")),
        *(replace(key, show=bool(key.description)) for key in RUN_KEYS),
    ]
    DEFAULT_CSS = """
    RunsPane {
        #list { height: 1fr; min-height: 6; overflow-y: hidden; }
        #body { max-height: 5; }
        &.comparing #list { max-height: 25%; }
        &.comparing #body { max-height: 100%; }
    }
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.panel, self.table = RunPanel(), Picture("list")
        self.marked: dict[str, Followed] = {}
        self.listings: list[Listing] = []
        self.selected: Listing | None = None

    def compose(self) -> ComposeResult:
        yield from (self.view_bar, self.table, self.body, self.panel)

    def on_mount(self) -> None:
        self.set_interval(1, self.poll)

    def on_show(self) -> None:
        self.poll()

    def begin(self) -> None:
        self.poll()
        self.update()

    def open_target(self, target: str) -> None:
        run = find_run(target)
        self.begin()
        self._select(next((each for each in self.listings if each.run == run), None))

    def poll(self) -> None:
        if self.display and (listings := list_runs()) != self.listings:
            self.listings = listings
            names = {each.run.name for each in listings}
            self.marked = {name: run for name, run in self.marked.items() if name in names}
            for marked in self.marked.values():
                marked.refresh()
            run = self.selected and self.selected.run
            self._select(next((each for each in listings if each.run == run), None))

    def _select(self, listing: Listing | None) -> None:
        self.selected = listing or next(iter(self.listings), None)
        followed, self.panel.followed = self.panel.followed, None
        if self.selected and followed and followed.config == self.selected.config:
            followed.refresh()
            self.panel.followed = followed
        elif self.selected and self.selected.config:
            with self.reporting():
                self.panel.followed = Followed.open(self.selected.run, gradually=True)
        self.update()

    @property
    def index(self) -> int:
        return self.listings.index(self.selected) if self.selected else 0

    @on(RunPanel.CaughtUp)
    def update(self) -> None:
        panel, problem = self.panel, ""
        if self.selected is None:
            self.table.show(Text(_("No runs yet. Go to a lab and press t."), "muted"), _("Runs"))
        else:
            count = _("{number:,} of {total:,}", number=self.index + 1, total=len(self.listings))
            self.table.show(RunList(self.listings, self.index, self.marked), _("Runs"), count)
            problem = "" if self.selected.status.state.alive else self.selected.status.message
            if not self.selected.status.state.alive and (cause := take_refusal(self.selected.run)):
                self.shell.report(InputError(cause))
        compared = self.marked | {each.run.name: each for each in [panel.followed] if each}
        curve = *panel.curve_shown(), panel.smoothing
        self.view.show(Chosen(panel.followed, list(compared.values()), problem, *curve))
        self.set_class(self.view.sheet.tall, "comparing")
        panel.display = panel.followed is not None and not self.view.sheet.tall
        panel.redraw()

    def pictures(self) -> list[Picture]:
        return [self.table, *super().pictures()]

    def action_mark(self) -> None:
        if followed := self.panel.followed:
            if self.marked.pop(followed.run.name, None) is None:
                self.marked[followed.run.name] = followed
                followed.history.gradually = False  # the panel reads on only for the run on show
                followed.refresh()
            self.select(type(self.view) if self.view.sheet.tall else ByStepView)

    def action_select(self, by: int) -> None:
        if self.listings:
            self._select(self.listings[max(0, min(len(self.listings) - 1, self.index + by))])

    @on(Picture.Pointed, "#list")
    def click_row(self, event: Picture.Pointed) -> None:
        if isinstance(rows := self.table.renderable, RunList) and event.at.y:
            self.action_select(rows.first_row(self.table.size.height) + event.at.y - 1 - self.index)

    async def action_show(self) -> None:
        if (listing := self.selected) and listing.config:
            with self.reporting():
                listing.run.refuse_if_tracked(_("it has no model to open"))
            if listing.config.lab in PANES:
                await self.shell.action_pane(listing.config.lab, str(listing.run.folder))

    async def action_panel(self, action: str) -> None:
        with self.reporting():
            await self.panel.run_action(action)
        self.update()

    def action_remove(self) -> None:
        if (listing := self.selected) is None:
            return

        def answered(choice: str | None) -> None:
            if choice == "remove":
                with self.reporting():
                    listing.run.remove()
                self.poll()

        options = {"keep": _("Keep it"), "remove": _("Delete it, with its checkpoints")}
        self.app.push_screen(
            Choose(_("Delete {name}?", name=listing.run.name), "", options), answered
        )
