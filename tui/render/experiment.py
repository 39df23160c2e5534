"""An experiment's result: the claim, its verdict, the scores behind it, and the curves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType
from rich.table import Table
from rich.text import Text

from nlplab.engine.experiments.design import Design
from nlplab.engine.experiments.trial import Progress
from nlplab.engine.experiments.verdict import Conclusion, Finding, Summary
from nlplab.engine.messages import N_, _, ngettext
from nlplab.tui.render.comparison import looks
from nlplab.tui.render.curve import Curve, Series
from nlplab.tui.render.runs import progress_bar, state_text
from nlplab.tui.render.text import metric_name, metric_value, visible

_VERDICTS = {Conclusion.SUPPORTED: "✓good", Conclusion.REFUTED: "✕bad", Conclusion.UNCLEAR: "?warm"}
STRIP = 24  # cells for the dot plot of the seeds


def verdict_text(verdict: Conclusion, words: bool = True) -> Text:
    glyph, ink = _VERDICTS[verdict][0], _VERDICTS[verdict][1:]
    return Text(f"{glyph} {_(verdict)}" if words else glyph, f"{ink}.bold")


@dataclass(frozen=True)
class ExperimentPicture:
    design: Design
    progress: Progress

    def conditions(self) -> str:
        design = self.design
        trained = [arm.data for arm in design.arms if not (arm.model and arm.score_on)]
        scored = [arm.score_on for arm in design.arms if arm.score_on]
        data = ", ".join(dict.fromkeys([*trained, *scored]))
        data = _("{data} (synthetic)", data=data) if design.synthetic else data
        seeds = ngettext("{count:,} seed", "{count:,} seeds", len(design.seeds))
        line = _("{size} size · {data} · {seeds}", size=_(design.size), data=data, seeds=seeds)
        return _("{line} · our recorded result", line=line) if self.progress.recorded else line

    def finding_line(self, finding: Finding) -> str:
        expected, reason = finding.expected, finding.reason
        if finding.gap is not None:
            reason = _("{gap:+g}, {reason}", gap=round(finding.gap, 2) + 0, reason=reason)
        higher, lower = map(self.design.arm_name, (expected.higher, expected.lower))
        line = _("{higher} > {lower} on {metric}: {reason}")
        metric = metric_name(expected.metric)
        return line.format(higher=higher, lower=lower, metric=metric, reason=reason)

    def judged_line(self, finding: Finding) -> str:
        """With its verdict in a word, where there is no mark for it."""
        return _("{name}: {about}", name=_(finding.verdict), about=self.finding_line(finding))

    def rows(self) -> list[list[str]]:
        """For each arm, its name and each metric's mean ± standard deviation."""

        def cell(metric: str, summary: Summary | None) -> str:
            if summary is None:
                return ""
            spread = f" ± {metric_value(metric, summary.spread)}" if len(summary.values) > 1 else ""
            return metric_value(metric, summary.mean) + spread

        design = self.design
        return [
            [design.arm_name(arm), *(cell(metric, scores.get(metric)) for metric in design.metrics)]
            for arm, scores in self.progress.outcome.arms.items()
        ]

    def series(self) -> list[Series]:
        """Every seed's dev curve. Arms that share their runs are drawn once."""
        arms = dict(zip(self.progress.outcome.arms, looks(), strict=False))
        lines: dict[str, Series] = {}
        for cell in sorted(self.progress.cells, key=lambda cell: list(arms).index(cell.arm)):
            if cell.curve:
                steps, scores = zip(*cell.curve, strict=True)
                ink, marker = arms[cell.arm]
                marker *= cell.seed == self.design.seeds[0]
                name = self.design.arm_name(cell.arm)
                line = Series(scores, steps, ink, marker=marker, name=name)
                lines.setdefault(repr(cell.curve), line)
        return list(lines.values())

    def curve(self) -> Curve:
        return Curve(
            self.series(),
            x_unit=N_(" steps"),
            y_name=_("dev {metric}", metric=metric_name(self.design.curve)),
        )

    def _strips(self) -> list[str]:
        """Each seed's main score as a dot, on one scale."""
        main = [arm.get(self.design.metrics[0]) for arm in self.progress.outcome.arms.values()]
        rows = [summary.values if summary else [] for summary in main]
        low, high = (pick((v for row in rows for v in row), default=0) for pick in (min, max))
        dots = [{round((v - low) / (high - low or 1) * (STRIP - 1)) for v in row} for row in rows]
        return ["".join("●" if x in row else "·" for x in range(STRIP)) for row in dots]

    def _table(self, width: int) -> Table:
        names = map(metric_name, self.design.metrics)
        table = Table("", *names, box=None, pad_edge=False, header_style="muted")
        for column in table.columns[1:]:
            column.justify = "right"
        rows = self.rows()
        roomy = (
            sum(max(map(cell_len, column)) + 4 for column in zip(*rows, strict=True)) + STRIP
            <= width
        )
        if roomy:
            table.add_column(_("each seed"))
        for (arm, *cells), strip, (ink, marker) in zip(rows, self._strips(), looks(), strict=False):
            dots = Text(strip, "faint")
            dots.highlight_words(["●"], ink)
            table.add_row(Text(f"{marker} {arm}", ink), *cells, *([dots] if roomy else []))
        return table

    def __rich_console__(
        self, console: Console, options: ConsoleOptions
    ) -> Iterator[RenderableType]:
        progress, status = self.progress, self.progress.status
        parts: list[RenderableType] = [
            Text(visible(self.design.claim), "bold"),
            Text(visible(self.conditions()), "muted"),
        ]
        if status.state.alive or (progress.cells and status.progress < 1):
            training = ", ".join(each.run.name.rpartition("-")[0] for each in progress.training)
            line = [progress_bar(status, 20), state_text(status), Text(visible(training), "muted")]
            parts.append(Text(" ", no_wrap=True, overflow="ellipsis").join(line))
        if status.message:
            parts.append(Text(visible(status.message), "bad"))
        if progress.cells:
            parts += ["", self._table(options.max_width), ""]
            parts.append(Text(_("Verdict: ")) + verdict_text(progress.outcome.verdict))
            parts += [
                Text.assemble(verdict_text(each.verdict, words=False), " ", self.finding_line(each))
                for each in progress.outcome.findings
            ]
        if self.design.about:
            parts += ["", Text(visible(self.design.about), "muted")]
        yield from parts
        if (curve := self.curve()).series:
            used = sum(len(console.render_lines(part, options.reset_height())) for part in parts)
            yield Text(f"\n{curve.y_name}")
            yield replace(curve, height=max(7, min(28, options.max_height - used - 3)))
