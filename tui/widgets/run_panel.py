"""The strip at the foot of a lab's pane: the run's state, its curve and its dev scores."""

import asyncio
from dataclasses import replace

from rich.cells import cell_len
from rich.console import Group
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.message import Message

from nlplab.engine import launch
from nlplab.engine.errors import InputError
from nlplab.engine.messages import _
from nlplab.engine.runs.events import dev_name
from nlplab.engine.runs.followed import Followed
from nlplab.engine.runs.models import STARTERS
from nlplab.engine.runs.run import State
from nlplab.tui.cycling import following
from nlplab.tui.render import progress
from nlplab.tui.render.canvas import fit
from nlplab.tui.render.curve import Curve
from nlplab.tui.render.runs import progress_bar, state_text
from nlplab.tui.render.text import compact, metric_name, visible
from nlplab.tui.widgets.picture import Picture
from nlplab.tui.wording import without_options

SMOOTHINGS = (progress.SMOOTHING, 20, 1)
# For the pane that holds the panel, whose `action_panel` passes them on.
RUN_KEYS = [
    Binding(
        "p", "panel('pause')", _("pause/resume"), show=False, tooltip=_("Pause or resume the run")
    ),
    Binding("x", "panel('stop')", _("stop"), show=False, tooltip=_("Stop the run and save it")),
    Binding("c", "panel('next_curve')", show=False, tooltip=_("Next curve")),
    Binding("l", "panel('toggle_log')", show=False, tooltip=_("Log scale on or off")),
    Binding("m", "panel('next_smoothing')", show=False, tooltip=_("More or less smoothing")),
]


class RunPanel(Horizontal):
    IDLE_KEYS = _("enter opens it")

    class Scrubbed(Message):
        def __init__(self, step: int) -> None:
            super().__init__()
            self.step = step

    class CaughtUp(Message):
        """A long run's curves have been read to their end."""

    def __init__(self) -> None:
        super().__init__()
        self._reading = False
        self.about, self.plot, self.scores = (Picture(id) for id in ("about", "plot", "scores"))
        self.followed: Followed | None = None
        self.cursor: int | None = None  # the checkpoint on show, unless it is simply the newest
        self.curve_name, self.log_scale, self.smoothing = "loss", True, SMOOTHINGS[0]

    def compose(self) -> ComposeResult:
        yield from (self.about, self.plot, self.scores)

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def curve_shown(self) -> tuple[str, bool]:
        """Its name, and whether on a log scale. The chosen one, unless this run lacks it."""
        names = progress.curve_names(self.followed.history) if self.followed else ["loss"]
        if self.curve_name in names:
            return self.curve_name, self.log_scale
        return names[0], "loss" in names[0]

    def action_pause(self) -> None:
        if self.followed:
            self.followed.run.refuse_if_tracked(_("pause that program itself, or run it again"))
        if self.followed and self.followed.run.status().state is State.FINISHED:
            name = self.followed.run.name
            raise InputError(
                _("{name} has finished. In its lab's pane, b forks it to train on.", name=name)
            )
        if self.followed:
            launch.pause_or_resume(self.followed.run)

    def action_stop(self) -> None:
        if self.followed:
            self.followed.run.stop()

    def action_next_curve(self) -> None:
        names = progress.curve_names(self.followed.history) if self.followed else ["loss"]
        self.curve_name = following(self.curve_shown()[0], names)
        self.log_scale = "loss" in self.curve_name  # a loss falls by factors; a score does not
        self.redraw()

    def action_toggle_log(self) -> None:
        self.curve_name, log_scale = self.curve_shown()
        self.log_scale = not log_scale
        self.redraw()

    def action_next_smoothing(self) -> None:
        self.smoothing = following(self.smoothing, SMOOTHINGS)
        self.redraw()

    def redraw(self) -> None:
        if self.followed:
            self._draw_about(self.followed)
            self._draw_curve(self.followed)
            self._draw_scores(self.followed)
            if self.followed.history.behind and not self._reading:
                self._reading = True
                self.run_worker(self._catch_up())

    async def _catch_up(self) -> None:
        while self.followed and self.followed.history.behind:
            await asyncio.sleep(0.001)  # keys are answered between blocks
            if self.followed:
                self.followed.history.refresh()
        self._reading = False
        self.redraw()
        self.post_message(self.CaughtUp())

    def _draw_about(self, followed: Followed) -> None:
        config, status = followed.config, followed.status
        width, time = self.about.size.width, progress.time_text(status)
        starter = followed.run.folder.parent == STARTERS
        speed = "" if starter else progress.speed_text(config, status)  # not this machine's
        doing = status.message if status.state.alive else ""
        lines = [
            Text(fit(config.source.label, width)),
            Text(_("starter model"), "violet") if starter else state_text(status),
            progress_bar(status, max(0, width - cell_len(time) - 1)) + Text(f" {time}"),
            Text(_("step {step:,}", step=status.step))
            + Text(f" · {compact(followed.size)}B", "muted"),
            Text(fit(doing or speed, width), "muted"),
        ]
        if config.own_code:
            own = Text(fit(config.own_code[-1].version, width), "violet")
            lines[-1:] = (
                [own, *lines[-1:]] if doing or self.about.size.height > len(lines) else [own]
            )
        if self.about.size.height > len(lines) + 1:
            remarks = ["" if status.state.alive else status.message, *followed.history.notes]
            lines += [
                Text(),
                *(Text(visible(without_options(remark)), "muted") for remark in remarks if remark),
            ]
        keys = _("p pause  x stop") if status.state.alive else self.IDLE_KEYS
        if status.state in (State.PAUSED, State.STOPPED, State.INTERRUPTED):
            keys = _("p resume")
        self.about.show(
            Group(*lines), followed.run.name, _("your loop") if config.tracked else keys
        )

    def _draw_curve(self, followed: Followed) -> None:
        history = followed.history
        name, log_scale = self.curve_shown()
        curve = progress.run_curve(history, followed.status, name, self.smoothing)
        curve = replace(curve, log=log_scale, ticks=followed.checkpoints, cursor=self.cursor)
        smoothed = _("mean of ≤{count}", count=self.smoothing) if self.smoothing > 1 else _("raw")
        options = _("log, {smoothed}", smoothed=smoothed) if log_scale else smoothed
        self.plot.show(curve, progress.curve_legend(name, history), options)

    def _draw_logged(self, followed: Followed) -> None:
        status, width = followed.status, self.scores.size.width or 80
        dev = {dev_name(name): score for name, score in status.scores.items()}
        lines = progress.score_texts(dev | followed.history.last_logged(), {}, width)
        self.scores.show(Group(*lines), _("newest"), _("step {step:,}", step=status.step))

    def _draw_scores(self, followed: Followed) -> None:
        if followed.config.tracked:
            self._draw_logged(followed)
            return
        dev = [p for p in followed.history.dev if self.cursor is None or p.step <= self.cursor]
        title = _("dev, synthetic") if followed.config.source.synthetic else _("dev")
        if not dev:
            self.scores.show(Text(_("not scored yet"), "muted"), title)
            return
        scores = dev[-1].scores
        before = progress.scores_before(dev, followed.status)
        lines = progress.score_texts(scores, before, self.scores.size.width or 80)
        if sample := dev[-1].sample:
            lines.insert(
                1, Text(_("sample of {count:,}", count=sample.size), "muted", no_wrap=True)
            )
        room = self.scores.size.height - len(lines) - 1
        extra: list[Text | Curve] = []
        if room >= 4 and scores:
            headline = next(iter(scores))
            series = progress.dev_series(followed.history, headline, "good")
            heading = Text(metric_name(headline), "good", justify="right")
            extra = [heading, Curve([replace(series, marker="")], height=room, cursor=self.cursor)]
        self.scores.show(Group(*lines, *extra), title, _("step {step:,}", step=dev[-1].step))

    @on(Picture.Pointed)
    def scrub(self, event: Picture.Pointed) -> None:
        event.stop()
        if event.picture is self.plot and isinstance(curve := self.plot.renderable, Curve):
            self.post_message(self.Scrubbed(round(curve.x_at(event.at.x, self.plot.size.width))))
