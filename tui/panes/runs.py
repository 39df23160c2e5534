"""The Runs pane: every run, with its curves."""

from rich.console import Group
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from nlplab.engine import launch
from nlplab.engine.runs.followed import Followed
from nlplab.engine.runs.run import Listing, find_run, list_runs
from nlplab.tui.panes import pane_for
from nlplab.tui.panes.base import Pane
from nlplab.tui.render.comparison import Comparison, metrics_of
from nlplab.tui.render.runs import RunList
from nlplab.tui.render.text import visible
from nlplab.tui.widgets.dialogs import Choose
from nlplab.tui.widgets.picture import Picture
from nlplab.tui.widgets.run_panel import RunPanel


class RunsPane(Pane):
    VIEWS = ("runs", "compare by step", "compare by time")
    BINDINGS = [
        Binding("k", "mark", "compare", tooltip="Keep this run in the comparison, or drop it"),
        Binding("enter,o", "show", "open", key_display="enter", tooltip="Open the run in its lab"),
        Binding("down", "select(1)", show=False, tooltip="Next run"),
        Binding("up", "select(-1)", show=False, tooltip="Previous run"),
        Binding("pagedown", "select(10)", show=False),
        Binding("pageup", "select(-10)", show=False),
        Binding("p", "pause", "pause/resume", tooltip="Pause or resume the run"),
        Binding("x", "stop", "stop", tooltip="Stop the run and save it"),
        Binding("delete,r", "remove", "remove", key_display="r", tooltip="Delete the run"),
        Binding("c", "panel('next_curve')", show=False, tooltip="Next curve"),
        Binding("l", "panel('toggle_log')", show=False, tooltip="Log scale on or off"),
        Binding("m", "panel('next_smoothing')", show=False, tooltip="More or less smoothing"),
    ]
    DEFAULT_CSS = """
    RunsPane {
        #list { height: 1fr; overflow-y: hidden; }
        #details { height: 5; }
        #overlay { display: none; height: 3fr; }
        &.comparing RunPanel, &.comparing #details { display: none; }
        &.comparing #overlay { display: block; }
        &.comparing #list { min-height: 6; }
    }
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.panel, self.table, self.details = RunPanel(), Picture("list"), Picture("details")
        self.overlay = Picture("overlay")
        self.marked: dict[str, Followed] = {}
        self.listings: list[Listing] = []
        self.selected: Listing | None = None

    def compose(self) -> ComposeResult:
        yield from (self.view_bar, self.panel, self.overlay, self.table, self.details)

    def on_mount(self) -> None:
        self.set_interval(1, self.poll)

    def on_show(self) -> None:
        self.poll()

    def begin(self) -> None:
        self.poll()
        self.redraw()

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
                self.panel.followed = Followed.open(self.selected.run)
        self.redraw()

    @property
    def index(self) -> int:
        return self.listings.index(self.selected) if self.selected else 0

    def redraw(self) -> None:
        self.set_class(self.view != self.VIEWS[0], "comparing")
        self.panel.redraw()
        self._draw_comparison()
        if self.selected is None:
            self.table.show(Text("No runs yet. Go to a lab and press t.", "muted"), "Runs")
            self.details.show("", "Settings")
            return
        count = f"{self.index + 1:,} of {len(self.listings):,}"
        self.table.show(RunList(self.listings, self.index, self.marked), "Runs", count)
        message = self.selected.status.message
        settings = self.panel.followed.choices() if self.panel.followed else {}
        pairs = (
            Text.assemble((visible(f"{k} "), "muted"), visible(str(v))) for k, v in settings.items()
        )
        problem = [Text(visible(message), "bad")] * bool(
            message and not self.selected.status.state.alive
        )
        self.details.show(Group(*problem, Text("  ").join(pairs)), "Settings")

    def _compared(self) -> list[Followed]:
        """The marked runs, and the selected one."""
        selected = (
            {self.panel.followed.run.name: self.panel.followed} if self.panel.followed else {}
        )
        return list((self.marked | selected).values())

    def _draw_comparison(self) -> None:
        if self.view != self.VIEWS[0]:
            panel, runs = self.panel, self._compared()
            metric = panel.curve_name if panel.curve_name in metrics_of(runs) else "loss"
            by_time = self.view == self.VIEWS[2]
            picture = Comparison(runs, metric, by_time, panel.log_scale, panel.smoothing)
            self.overlay.show(picture if runs else "", "Comparison", "k keeps a run · c next curve")

    def action_mark(self) -> None:
        if followed := self.panel.followed:
            if self.marked.pop(followed.run.name, None) is None:
                self.marked[followed.run.name] = followed
            self.set_view(self.VIEWS[1] if self.view == self.VIEWS[0] else self.view)

    def action_select(self, by: int) -> None:
        if self.listings:
            self._select(self.listings[max(0, min(len(self.listings) - 1, self.index + by))])

    @on(Picture.Pointed, "#list")
    def click_row(self, event: Picture.Pointed) -> None:
        if isinstance(rows := self.table.renderable, RunList) and event.at.y:
            self.action_select(rows.first_row(self.table.size.height) + event.at.y - 1 - self.index)

    async def action_show(self) -> None:
        if self.selected and self.selected.config and (pane := pane_for(self.selected.config.lab)):
            await self.shell.action_pane(pane, str(self.selected.run.folder))

    def action_panel(self, change: str) -> None:
        getattr(self.panel, change)()
        self._draw_comparison()

    def action_pause(self) -> None:
        if self.selected:
            with self.reporting():
                launch.pause_or_resume(self.selected.run)

    def action_stop(self) -> None:
        if self.selected:
            with self.reporting():
                self.selected.run.stop()

    def action_remove(self) -> None:
        if (listing := self.selected) is None:
            return

        def answered(choice: str | None) -> None:
            if choice == "remove":
                with self.reporting():
                    listing.run.remove()
                self.poll()

        options = {"keep": "Keep it", "remove": "Delete it, with its checkpoints"}
        self.app.push_screen(Choose(f"Delete {listing.run.name}?", "", options), answered)
