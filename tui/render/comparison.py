"""Several runs on one pair of axes, over a table of their scores and of what differs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

from rich.console import Console, ConsoleOptions, RenderableType
from rich.table import Table
from rich.text import Text

from nlplab.engine.messages import N_, _
from nlplab.engine.runs.events import dev_name
from nlplab.engine.runs.followed import Followed, differences
from nlplab.engine.settings import label_of
from nlplab.tui.render.curve import Curve, Series
from nlplab.tui.render.progress import SMOOTHING, curve_names, dev_series
from nlplab.tui.render.text import clock, metric_name, metric_value, visible
from nlplab.tui.render.theme import SERIES

MARKERS = "•×+◦▪*^"  # runs stay apart without colour


def looks() -> Iterator[tuple[str, str]]:
    """(ink, marker) for one line after another."""
    return zip(cycle(SERIES), cycle(MARKERS))


def metrics_of(runs: Sequence[Followed]) -> list[str]:
    return list(dict.fromkeys(name for run in runs for name in curve_names(run.history)))


@dataclass(frozen=True)
class Comparison:
    runs: Sequence[Followed]
    metric: str = "loss"
    by_time: bool = False
    log: bool = False
    smooth: int = SMOOTHING

    def series(self) -> list[Series]:
        lines = []
        for run, (ink, marker) in zip(self.runs, looks(), strict=False):
            train: Sequence[float] = run.history.train.get(self.metric, [])
            dev = replace(dev_series(run.history, self.metric, ink, self.by_time), marker=marker)
            xs = run.history.axis(self.metric, self.by_time)
            lines += [
                Series(
                    train, xs, ink, self.smooth, band=False, name=_("{run} train", run=run.run.name)
                ),
                replace(dev, line=not train, name=_("{run} dev", run=run.run.name)),
            ]
        return lines

    def curve(self) -> Curve:
        unit = N_(" s") if self.by_time else N_(" steps")
        return Curve(self.series(), self.log, x_unit=unit, y_name=metric_name(self.metric))

    def rows(self) -> list[list[str]]:
        """The table without its heading: a name, then a cell for each run."""
        statuses = [run.status for run in self.runs]
        rows = [
            [metric_name(dev_name(name))]
            + [metric_value(name, s.scores[name]) if name in s.scores else "" for s in statuses]
            for name in dict.fromkeys(name for status in statuses for name in status.scores)
        ]
        logged = [run.history.last_logged() for run in self.runs]
        for name in dict.fromkeys(name for last in logged for name in last):
            cells = (f"{last[name]:.4g}" if name in last else "" for last in logged)
            rows.append([_("last {metric}", metric=metric_name(name)), *cells])
        if any(status.sample for status in statuses):
            rows.append([_("scored on"), *(str(s.sample or _("all of dev")) for s in statuses)])
        spent = (
            _("{steps:,} steps, {time}", steps=s.step, time=clock(s.seconds)) for s in statuses
        )
        rows.append([_("trained"), *spent])
        differing = differences(self.runs)
        if any(run.config.source.synthetic for run in self.runs):
            differing["data"] = [run.config.source.label for run in self.runs]
        for name, values in differing.items():
            if any(values):  # or one run has it switched off, and the other is older than it
                cells = ("" if value is None else str(value) for value in values)
                rows.append([label_of(name), *cells])
        return rows

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        table = Table("", box=None, pad_edge=False)
        table.columns[0].style = "muted"
        for run, (ink, marker) in zip(self.runs, looks(), strict=False):
            table.add_column(Text(f"{marker} {visible(run.run.name)}", ink), overflow="fold")
        for row in self.rows():
            table.add_row(*(Text(visible(cell)) for cell in row))
        trained = any(self.metric in run.history.train for run in self.runs)
        key = _("  lines: train, marks: dev") if trained else _("  dev")
        yield Text.assemble(metric_name(self.metric), (key, "muted"))
        height = max(7, min(30, options.max_height - table.row_count - 2))
        yield replace(self.curve(), height=height)
        yield table
